"""Run as `python path/to/__main__.py SCRIPT ARGUMENT…`."""

import os
import sys


def main() -> None:
    sys.dont_write_bytecode = True
    os.environ["PYGAME_HIDE_SUPPORT_PROMPT"] = "1"
    here = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [os.path.dirname(here), *(path for path in sys.path if os.path.realpath(path) != os.path.realpath(here))]
    from tickscope_shim import link

    del sys.path[0]
    link.take_standard_streams()
    try:
        import pygame  # noqa: F401
    except ImportError as error:
        link.fail(f"{type(error).__name__}: {error}\nThe game was started with {sys.executable}.")
    from tickscope_shim import script

    script.run()


if __name__ == "__main__":
    main()

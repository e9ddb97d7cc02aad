"""Run as `python path/to/__main__.py SCRIPT ARGUMENT…`."""

import os
import sys
from importlib.machinery import SourceFileLoader


def compile_once(folder: str) -> None:
    """Leaves the shim's bytecode for later workers, if Tickscope has made an empty folder for it."""
    cache = os.path.join(folder, "__pycache__")
    if sys.pycache_prefix or not os.path.isdir(cache) or os.listdir(cache):
        return
    sys.dont_write_bytecode = False
    for name in os.listdir(folder):
        if name.endswith(".py"):
            SourceFileLoader(name, os.path.join(folder, name)).get_code(name)


def main() -> None:
    if sys.hexversion < 0x03080000:
        sys.exit(f"Tickscope needs Python 3.8 or later, and {sys.executable} is older")
    os.environ["PYGAME_HIDE_SUPPORT_PROMPT"] = "1"
    here = os.path.dirname(os.path.abspath(__file__))
    compile_once(here)
    sys.dont_write_bytecode = True
    sys.path[:] = [os.path.dirname(here), *(path for path in sys.path if os.path.realpath(path) != os.path.realpath(here))]
    from tickscope_shim import files, link, outside

    del sys.path[0]
    link.take_standard_streams()
    files.install()
    outside.install()
    try:
        import pygame
    except ImportError as error:
        link.fail(f"{type(error).__name__}: {error}\nThe game was started with {sys.executable}.")
    if pygame.version.vernum < (2, 1):
        link.fail(f"Tickscope needs pygame 2.1 or later, and {sys.executable} has {pygame.version.ver}")
    from tickscope_shim import script

    script.run()


if __name__ == "__main__":
    main()

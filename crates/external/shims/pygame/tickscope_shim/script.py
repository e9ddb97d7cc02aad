"""Runs the game's script as `python SCRIPT` would, and reports how it ends."""

from __future__ import annotations

import os
import sys
import traceback
from types import ModuleType
from typing import NoReturn

import pygame

from . import (
    chance,
    config,
    display,
    events,
    files,
    hashes,
    keyboard,
    launch,
    link,
    mouse,
    music,
    outside,
    pads,
    sound,
    sources,
    steps,
    threads,
    timing,
    values,
    worker,
)
from .patching import replace

_LONGEST_TRACEBACK = 100


def _short_path(path: str) -> str:
    """Relative to the script's folder, or else to the folder that it was imported from."""
    folders = [folder for folder in (os.path.dirname(launch.SCRIPT), *map(os.path.abspath, sys.path)) if launch.is_under(path, folder)]
    return os.path.relpath(path, folders[0]).replace(os.sep, "/") if folders else os.path.basename(path)


def _describe(error: BaseException) -> str:
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in sources.paths]
    places = [(frame.filename, frame.lineno, f", in {frame.name}", frame.line) for frame in frames[-_LONGEST_TRACEBACK:]]
    kind, message = type(error).__name__, str(error)
    if isinstance(error, SyntaxError) and error.filename in sources.paths:
        places.append((str(error.filename), error.lineno, "", (error.text or "").strip()))
        message = error.msg
    if kind == "error":
        kind = f"{type(error).__module__}.error"
    message = values.text(message).replace(launch.GAME_FOLDER + os.sep, "")
    where = f" at {_short_path(places[-1][0])}:{places[-1][1]}" if places else ""
    lines = [f"{kind}{where}: {message}" if message else kind + where]
    if places:
        lines.append("Traceback (most recent call last):")
    for path, number, function, text in places:
        lines.append(f'  File "{_short_path(path)}", line {number}{function}')
        if text:
            lines.append(f"    {text}")
    return "\n".join(lines)


def _forget_shadowed_modules() -> None:
    """The game's own `queue.py` comes before the one that the shim has imported."""
    for entry in files.real.listdir(launch.GAME_FOLDER):
        name = entry[:-3] if entry.endswith(".py") else entry
        is_module = name != entry or os.path.isfile(os.path.join(launch.GAME_FOLDER, entry, "__init__.py"))
        if name in sys.modules and is_module and name not in (*sys.builtin_module_names, "__main__", "pygame", "os", "site"):
            del sys.modules[name]


def _finish(code: object = None) -> NoReturn:
    if code is not None and not isinstance(code, int):
        print(code, file=sys.__stderr__)
    if not steps.has_started:
        # With no answer, Tickscope shows what the game printed last, which may say why.
        print(f"{os.path.basename(launch.SCRIPT)} ended before it showed a frame", file=sys.__stderr__)
        link.exit_now(1)
    sound.quit()
    steps.events.append("exit")
    while True:
        steps.end(ended=True)


def _exit(code: int) -> NoReturn:
    # The children of `multiprocessing` also end this way.
    if os.getpid() == link.pid and steps.is_main_thread():
        _finish(code)
    link.exit_now(code)


def run() -> NoReturn:
    steps.serve = worker.serve
    sys.argv = launch.ARGUMENTS[:]
    sys.path.insert(0, launch.GAME_FOLDER)
    for part in (sources, config, chance, hashes, timing, threads, events, keyboard, mouse, pads, sound, music, display):
        part.install()
    files.pin_pygame(pygame)
    outside.allow_font_list(pygame.sysfont)
    replace(os, _exit=_exit)
    _forget_shadowed_modules()
    main = sys.modules["__main__"] = ModuleType("__main__")
    main.__file__ = launch.SCRIPT
    loader = main.__loader__ = sources.GameLoader("__main__", launch.SCRIPT)
    try:
        loader.exec_module(main)
    except SystemExit as error:
        _finish(error.code)
    except BaseException as error:
        link.fail(_describe(error))
    _finish()

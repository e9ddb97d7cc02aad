"""Keeps a game that nobody is playing from reaching the network or starting programs."""

from __future__ import annotations

import contextlib
import errno
import os
import socket
import subprocess
import sys
import threading
from types import SimpleNamespace
from typing import Any, Callable, Iterator

from . import launch
from .patching import replace, when_imported

_NETWORK = ["connect", "bind", "sendto", "sendmsg", "getaddrinfo", "gethostbyname", "gethostbyaddr", "getnameinfo"]
_PROGRAMS = ["os.exec", "os.fork", "os.forkpty", "os.posix_spawn", "os.spawn", "os.startfile", "os.system", "subprocess.Popen"]
# Python asks these about the machine.
_HARMLESS_PROGRAMS = {"ldconfig", "uname"}

# For each audit event, a function that raises an error if the game may not do that.
guards: dict[str, Callable[..., None]] = {}
_unguarded_threads: list[int] = []


@contextlib.contextmanager
def unguarded() -> Iterator[None]:
    """For what the shim does itself."""
    _unguarded_threads.append(threading.get_ident())
    try:
        yield
    finally:
        _unguarded_threads.remove(threading.get_ident())


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event in guards and threading.get_ident() not in _unguarded_threads:
        guards[event](*arguments)


def _guard_network(*_: object) -> None:
    if not launch.is_playing:
        raise ConnectionRefusedError(errno.ECONNREFUSED, "Tickscope allows connections only in live play")


def _guard_program(program: object = None, arguments: Any = None, *_: object) -> None:
    if program is None and isinstance(arguments, (list, tuple)) and arguments:
        program = arguments[0]
    if not launch.is_playing and os.path.basename(str(program)) not in _HARMLESS_PROGRAMS:
        raise PermissionError(errno.EACCES, "Tickscope lets a game start programs only in live play")


def _only_when_playing(function: Callable[..., Any], otherwise: object) -> Callable[..., Any]:
    """For functions that report a failure by their result, so that games are not ready for an exception."""
    return lambda *arguments, **named: function(*arguments, **named) if launch.is_playing else otherwise


def allow_font_list(sysfont: Any) -> None:
    """pygame runs `fc-list`. If that failed, or timed out on a busy machine, text would have another size."""

    def run(*arguments: Any, timeout: object = None, **named: Any) -> object:
        return subprocess.run(*arguments, **named)

    patient = SimpleNamespace(**{**vars(subprocess), "run": run})
    replace(sysfont, initsysfonts_unix=unguarded()(sysfont.initsysfonts_unix), subprocess=patient)


def install() -> None:
    guards.update({f"socket.{name}": _guard_network for name in _NETWORK})
    guards.update(dict.fromkeys(_PROGRAMS, _guard_program))
    sys.addaudithook(_audit)
    replace(os, system=_only_when_playing(os.system, 1))
    when_imported("webbrowser", lambda module: replace(module, open=_only_when_playing(module.open, False)))
    # asyncio needs a pair, which on Windows is made by connecting.
    replace(socket, socketpair=unguarded()(socket.socketpair))

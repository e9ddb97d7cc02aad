"""Answers `fork`."""

from __future__ import annotations

import gc
import os
import random
import signal
import socket
import stat
import sys
import threading
from typing import Any

from . import files, launch, link, outside, sound

IS_POSSIBLE = sys.platform == "linux" and not launch.HAS_WINDOW


def _reopen_files(old_folder: str) -> None:
    """A fork shares the offsets of open files, such as fonts, with its original."""
    import fcntl

    for descriptor in map(int, files.real.listdir("/proc/self/fd")):
        try:
            if descriptor <= 2 or not stat.S_ISREG(os.fstat(descriptor).st_mode):
                continue
        except OSError:
            continue  # That of the listing itself
        path = f"/proc/self/fd/{descriptor}"
        target = os.readlink(path)
        if launch.is_under(target, old_folder) and not target.endswith(" (deleted)"):
            path = launch.folder + target[len(old_folder) :]
        copy = files.real.open(path, fcntl.fcntl(descriptor, fcntl.F_GETFL) & (os.O_ACCMODE | os.O_APPEND))
        os.lseek(copy, os.lseek(descriptor, 0, os.SEEK_CUR), os.SEEK_SET)
        os.dup2(copy, descriptor, inheritable=False)
        os.close(copy)


def _become_copy(address: str, folder: str) -> None:
    old_folder = os.path.realpath(launch.folder)
    files.move_to(folder)
    _reopen_files(old_folder)
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(address)
    link.move_to(connection.detach())
    link.send({"pid": link.pid})


def fork(address: str, folder: str) -> dict[str, Any] | None:
    """The original's answer, or None in the copy."""
    if not IS_POSSIBLE:
        return {"refused": "only an unseen worker on Linux can fork"}
    if threading.active_count() > 1:
        return {"refused": "the game has threads running"}
    if files.has_database:
        return {"refused": "the game has opened a database"}
    sound.close_device()
    # The kernel then reaps the copies.
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    # A collection in the copy would touch, and so copy, every page.
    gc.freeze()
    # Python resets both of these in a fork.
    chance = random.getstate()
    asyncio = sys.modules.get("asyncio")
    loop = asyncio and asyncio._get_running_loop()
    report, reporter = os.pipe()
    with outside.unguarded(), open(report, "rb", 0) as reading, open(reporter, "wb", 0) as writing:
        try:
            if os.fork():
                writing.close()
                failure = reading.read().decode()
                return {"refused": failure} if failure else {}
        except OSError as error:
            return {"refused": str(error)}
        try:
            _become_copy(address, folder)
        except OSError as error:
            writing.write(str(error).encode())
            link.exit_now(1)
    random.setstate(chance)
    if asyncio and loop:
        asyncio._set_running_loop(loop)
    return None

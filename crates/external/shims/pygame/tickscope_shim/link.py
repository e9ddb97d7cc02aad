"""Requests and answers, on descriptors that the game does not know."""

from __future__ import annotations

import io
import json
import os
import sys
from typing import Any, BinaryIO, NoReturn

to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
# The game gets another `os._exit`.
exit_now = os._exit
_requests: BinaryIO
_answers: int
# The process that the requests are for.
pid = os.getpid()

# Copies of saves that the next answer lists.
new_saves: list[str] = []


def take_standard_streams() -> None:
    """Leaves the game an empty standard input. Its prints share the answers' pipe, so they keep their order."""
    global _requests, _answers
    _requests = os.fdopen(os.dup(0), "rb")
    _answers = os.dup(1)
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", write_through=True)


def move_to(descriptor: int) -> None:
    """Makes a socket the streams of a fork. Requests that were read ahead were for the original."""
    global _requests, pid
    pid = os.getpid()
    _requests.close()
    for output in (1, 2, _answers):
        os.dup2(descriptor, output)
    _requests = os.fdopen(descriptor, "rb")


def read() -> str:
    """The next request. Exits at the end of them, in a way that the game cannot catch."""
    try:
        line = _requests.readline()
    except OSError:
        line = b""
    if not line:
        exit_now(0)
    return line.decode().strip()


def send(answer: dict[str, Any] | str) -> None:
    """Sends an answer, which may be JSON already."""
    # The game may have put a buffer of its own in front of the pipe.
    if type(sys.stdout) is io.TextIOWrapper and not sys.stdout.closed:
        sys.stdout.flush()
    if new_saves and isinstance(answer, dict):
        answer["saves"] = new_saves[:]
        new_saves.clear()
    data = f"@tickscope {answer if isinstance(answer, str) else to_json(answer)}\n".encode()
    try:
        while data:
            data = data[os.write(_answers, data) :]
    except OSError:
        exit_now(0)


def fail(text: str) -> NoReturn:
    send({"error": text.encode(errors="backslashreplace").decode()})
    exit_now(1)

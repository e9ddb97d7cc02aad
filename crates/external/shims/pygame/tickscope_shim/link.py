"""Requests and answers, on descriptors that the game does not know."""

from __future__ import annotations

import io
import json
import os
import sys
from typing import Any, BinaryIO, NoReturn

_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_requests: BinaryIO
_answers: int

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
    global _requests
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
        os._exit(0)
    return line.decode().strip()


def send(answer: dict[str, Any]) -> None:
    # The game may have put a buffer of its own in front of the pipe.
    if type(sys.stdout) is io.TextIOWrapper and not sys.stdout.closed:
        sys.stdout.flush()
    if new_saves:
        answer["saves"] = new_saves[:]
        new_saves.clear()
    data = f"@tickscope {_encode(answer)}\n".encode()
    try:
        while data:
            data = data[os.write(_answers, data) :]
    except OSError:
        os._exit(0)


def fail(text: str) -> NoReturn:
    send({"error": text.encode(errors="backslashreplace").decode()})
    os._exit(1)

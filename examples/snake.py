#!/usr/bin/env python3
"""A snake that steers itself and prints one JSON line for each step.

    python3 examples/snake.py > snake.jsonl
    tickscope snake.jsonl

With --live it plays in real time, and the window follows the file as it grows.

With --link it plays in real time too, and the window can pause it, step it and change its speed:

    tickscope --listen    # prints the address
    TICKSCOPE_LINK=tcp://127.0.0.1:7467/TOKEN python3 examples/snake.py --link
"""

from __future__ import annotations

import contextlib
import json
import math
import os
import random
import select
import socket
import sys
import time
from typing import Iterator
from urllib.parse import urlsplit

Cell = tuple[int, int]

WIDTH, HEIGHT, STEPS_PER_SECOND, STEPS = 24, 14, 10, 300
MOVES = {"Right": (1, 0), "Left": (-1, 0), "Up": (0, 1), "Down": (0, -1)}
HEADER = {"tickscope": 1, "name": "snake", "steps_per_second": STEPS_PER_SECOND}
FRAME_SECONDS = 1 / 60


class Link:
    """Sends lines to `tickscope --listen` and reads its requests. It never waits for the window."""

    MAX_BYTES_WAITING, RETRY_SECONDS, MAX_SILENCE_SECONDS = 1 << 20, 0.5, 5
    MAX_WAIT_AT_END_SECONDS = 1

    def __init__(self, address: str, header: dict) -> None:
        url = urlsplit(address)
        if url.scheme != "tcp" or url.port is None:
            sys.exit("Set TICKSCOPE_LINK to the address that `tickscope --listen` prints.")
        self.family, *_, self.place = socket.getaddrinfo(url.hostname, url.port)[0]
        self.header = {**header, "token": url.path[1:]}
        self.socket: socket.socket | None = None
        self.lines = bytearray()  # These wait for a window.
        self.close()
        self.heard_at = -math.inf

    def connect(self) -> None:
        self.close()
        self.socket = socket.socket(self.family)
        self.socket.setblocking(False)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.socket.connect_ex(self.place)
        self.unsent += json.dumps(self.header).encode() + b"\n"

    def close(self) -> None:
        """This also lets a paused game go."""
        if self.socket:
            self.socket.close()
        self.socket, self.heard_at = None, time.monotonic()
        self.unsent, self.unread = bytearray(), b""
        self.is_paused, self.speed, self.steps_due = False, 1.0, 0

    def finish(self) -> None:
        """Call this at the end. To close a socket with requests unread would drop the last lines."""
        deadline = time.monotonic() + self.MAX_WAIT_AT_END_SECONDS
        self.update()
        while self.socket and time.monotonic() < deadline:
            if not self.unsent and not self.lines:
                with contextlib.suppress(OSError):
                    self.socket.shutdown(socket.SHUT_WR)
            time.sleep(0.001)
            self.exchange()
        self.close()

    def write(self, line: dict) -> None:
        """A line that is left out shows as a gap, since each has its step."""
        if len(self.lines) < self.MAX_BYTES_WAITING:
            self.lines += json.dumps(line).encode() + b"\n"
        self.update()

    def request(self) -> str:
        """What to do in this frame: "run" at `speed`, "step" or "pause"."""
        self.update()
        if self.steps_due > 0:
            self.steps_due -= 1
            return "step"
        return "pause" if self.is_paused else "run"

    def update(self) -> None:
        # Read first: after a long frame, it is the game that has been silent and not the window.
        if self.socket:
            self.exchange()
        silence = time.monotonic() - self.heard_at
        if silence > (self.MAX_SILENCE_SECONDS if self.socket else self.RETRY_SECONDS):
            self.connect()
            self.exchange()

    def exchange(self) -> None:
        try:
            while select.select([self.socket], [], [], 0)[0]:
                received = self.socket.recv(4096)
                if not received:
                    return self.close()
                *lines, self.unread = (self.unread + received).split(b"\n")
                self.heard_at = time.monotonic()
                for line in lines:
                    self.take(json.loads(line))
            while (self.unsent or self.lines) and select.select([], [self.socket], [], 0)[1]:
                if not self.unsent:
                    self.unsent, self.lines = self.lines, bytearray()
                del self.unsent[:self.socket.send(self.unsent)]
        except BlockingIOError:
            pass
        except (OSError, ValueError):
            self.close()

    def take(self, message: dict) -> None:
        request = message.get("request")
        if request == "refused":
            print(f"Not linked: {message['reason']}", file=sys.stderr)
        elif request in ("run", "pause", "step"):
            self.is_paused, self.speed = request != "run", message.get("speed", self.speed)
            self.steps_due = self.steps_due + 1 if request == "step" else 0


def choose_move(body: list[Cell], apple: Cell) -> str | None:
    """The safe move that ends nearest to the apple, or None."""
    def after(move: str) -> Cell:
        return (body[0][0] + MOVES[move][0], body[0][1] + MOVES[move][1])

    def is_safe(move: str) -> bool:
        x, y = after(move)
        return 0 <= x < WIDTH and 0 <= y < HEIGHT and (x, y) not in body[:-1]

    def distance(move: str) -> int:
        x, y = after(move)
        return abs(x - apple[0]) + abs(y - apple[1])

    return min(filter(is_safe, MOVES), key=distance, default=None)


def state_and_scene(body: list[Cell], apple: Cell, score: int) -> dict:
    state = {
        "body": [{"x": x, "y": y} for x, y in body],
        "apple": {"x": apple[0], "y": apple[1]},
        "score": score,
    }
    scene = [
        {"rect": [(WIDTH - 1) / 2, (HEIGHT - 1) / 2, WIDTH, HEIGHT], "color": "backdrop"},
        {"circle": [*apple, 0.4], "color": "#e5484d", "of": "apple"},
        *({"rect": [*cell, 0.9, 0.9], "color": "player", "of": f"body[{index}]"}
          for index, cell in enumerate(body)),
        {"caption": f"Score {score}"},
    ]
    return {"state": state, "scene": scene}


def play() -> Iterator[dict]:
    """Runs one step for each line that is taken."""
    dice = random.Random(1)
    body, apple, score = [(4, 7), (3, 7), (2, 7)], (12, 7), 0
    yield {"step": 0, **state_and_scene(body, apple, score)}

    for step in range(1, STEPS + 1):
        move = choose_move(body, apple)
        if move is None:
            print("The snake is trapped.")  # Plain text becomes a log line.
            return
        body.insert(0, (body[0][0] + MOVES[move][0], body[0][1] + MOVES[move][1]))
        events = []
        if body[0] == apple:
            score += 1
            events.append("Ate")
            free = [(x, y) for x in range(WIDTH) for y in range(HEIGHT) if (x, y) not in body]
            apple = dice.choice(free)
        else:
            body.pop()
        yield {"step": step, "input": {move: True}, "events": events,
               **state_and_scene(body, apple, score)}


def play_linked() -> None:
    link, owed_steps = Link(os.environ.get("TICKSCOPE_LINK", ""), HEADER), 0.0
    for line in play():
        link.write(line)
        while owed_steps < 1:
            time.sleep(FRAME_SECONDS)
            request = link.request()
            if request == "run":
                owed_steps += FRAME_SECONDS * STEPS_PER_SECOND * link.speed
            elif request == "step":
                owed_steps += 1
        owed_steps -= 1
    link.finish()


def main() -> None:
    if "--link" in sys.argv:
        return play_linked()
    print(json.dumps(HEADER))
    for line in play():
        print(json.dumps(line), flush=True)
        if "--live" in sys.argv:
            time.sleep(1 / STEPS_PER_SECOND)


if __name__ == "__main__":
    main()

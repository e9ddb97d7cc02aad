"""Runs tiny games, written out in the tests, under the shim."""

from __future__ import annotations

import tempfile
import textwrap
import unittest
from pathlib import Path

from driver import Worker

PRELUDE = "import pygame; pygame.init(); screen = pygame.display.set_mode((64, 48))\n"


def looping(setup: str = "", frame: str = "pass") -> str:
    """A game that runs `setup`, shows step 0, and then runs `frame` for each step."""
    body = textwrap.indent(textwrap.dedent(frame), "    ")
    return f"{textwrap.dedent(setup)}\nwhile True:\n    pygame.display.flip()\n{body}\n"


class GameTest(unittest.TestCase):
    maxDiff = None

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.scratch = Path(folder.name).resolve()
        self.game, self.home = self.scratch / "game", self.scratch / "home"

    def write(self, path: Path, text: str) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text), encoding="utf-8")

    def start(self, source: str, prelude: str = PRELUDE, **variables: str) -> Worker:
        self.write(self.game / "play.py", prelude + textwrap.dedent(source))
        worker = Worker.start(self.game / "play.py", self.scratch, **variables)
        self.addCleanup(worker.close)
        return worker

    def play(self, source: str, **variables: str) -> Worker:
        worker = self.start(source, **variables)
        self.assertNotIn("error", worker.first, worker.first.get("error"))
        return worker

    def fork(self, worker: Worker) -> Worker:
        copy = worker.fork()
        self.addCleanup(copy.close)
        return copy

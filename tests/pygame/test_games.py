"""Whole games: the sample, and a packaged one."""

from __future__ import annotations

import random
import unittest
from pathlib import Path

from driver import Worker
from harness import GameTest

LEDGE = Path(__file__).resolve().parents[2] / "sample_sims/ledge/ledge.py"
PACKAGED = Path("/usr/share/games/whichwayisup/run_game.py")


class Games(GameTest):
    def open(self, script: Path, **variables: str) -> Worker:
        worker = Worker.start(script, self.scratch, **variables)
        self.addCleanup(worker.close)
        return worker

    def test_coyote_frames_mend_the_late_jump(self) -> None:
        for config, deaths in (("", 1), ("COYOTE_FRAMES=6", 0)):
            worker = self.open(LEDGE, TICKSCOPE_CONFIG=config)
            for step in range(1, 80):
                worker.step({1: "+Right", 43: "+Space"}.get(step, ""))
            self.assertEqual((worker.get("deaths"), len(worker.log), worker.get("player", "on_ground")), (deaths, deaths, True))

    @unittest.skipUnless(PACKAGED.exists(), "needs Debian's whichwayisup")
    def test_a_game_that_is_read_at_each_step_plays_as_a_line_of_forks_does(self) -> None:
        read, forked = self.open(PACKAGED), self.open(PACKAGED)
        chance = random.Random(1)
        for step in range(1, 301):
            words = "+Enter" if step == 10 else chance.choice("+-") + chance.choice(["Z", "Left", "Right"]) if step > 20 else ""
            self.assertEqual(read.step(words), forked.step(words))
            state = read.state() if step % 5 == 0 else None
            if step % 100 == 0:
                forked = self.fork(forked)
                self.assertEqual(state, self.fork(forked).state())
        self.assertEqual(read.get("player", "class"), "Player")

"""Runs tiny LÖVE games, written out in the tests, under the shim. It needs tests/pygame on the module path."""

import os
import subprocess
import tempfile
import textwrap
import unittest
from pathlib import Path

from driver import Worker

SHIM = Path(__file__).resolve().parents[2] / "crates/external/shims/love"
CONF = 'function love.conf(t) t.identity = "tiny"; t.window.width, t.window.height = 64, 48 end'


class LoveTest(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.scratch = Path(folder.name).resolve()
        self.game, self.home = self.scratch / "game", self.scratch / "home"
        for path in (self.game, self.home, self.scratch / "saves"):
            path.mkdir()
        self.write(self.game / "conf.lua", CONF)

    def write(self, path, text):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")

    def start(self, source=None, game=None, **variables):
        if source:
            self.write(self.game / "main.lua", source)
        environment = {**os.environ, "HOME": str(self.home), "XDG_DATA_HOME": str(self.home)}
        environment.update(TICKSCOPE_WORKER="unseen", TICKSCOPE_SEED="1", TICKSCOPE_SAVES=str(self.scratch / "saves"))
        environment.update(TICKSCOPE_FOLDER=tempfile.mkdtemp(dir=self.scratch), **variables)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        process = subprocess.Popen(["love", SHIM, game or self.game], cwd=self.game, env=environment, **pipes)
        worker = Worker(process.stdin, process.stdout, self.scratch)
        worker.process = process
        self.addCleanup(worker.close)
        worker.first = worker.read()
        return worker

    def play(self, source=None, **options):
        worker = self.start(source, **options)
        self.assertNotIn("error", worker.first, worker.first.get("error"))
        return worker

    def fork(self, worker):
        copy = worker.fork()
        self.addCleanup(copy.close)
        return copy

"""Runs tiny Godot projects, written out in the tests, under the shim. It needs tests/pygame on the module path."""

import os
import subprocess
import tempfile
import textwrap
import unittest
from pathlib import Path

from driver import Worker

SHIM = Path(__file__).resolve().parents[2] / "crates/external/shims/godot/main.gd"
SETTINGS = """
config_version=5
[application]
config/name="Tiny"
run/main_scene="res://main.tscn"
[display]
window/size/viewport_width=200
window/size/viewport_height=100
[rendering]
renderer/rendering_method="gl_compatibility"
[input]
jump={"deadzone": 0.2, "events": [Object(InputEventKey,"physical_keycode":32), Object(InputEventKey,"physical_keycode":87)]}
steer={"deadzone": 0.2, "events": [Object(InputEventJoypadMotion,"device":-1,"axis":0,"axis_value":1.0)]}
"""


class GodotTest(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.scratch = Path(folder.name).resolve()
        self.game, self.home = self.scratch / "game", self.scratch / "home"
        (self.scratch / "saves").mkdir()
        self.settings("")

    def write(self, path, text):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")

    def settings(self, text):
        self.write(self.game / "project.godot", SETTINGS + textwrap.dedent(text))

    def scene(self, name, source, kind="Node2D"):
        """One node with a script. The source's first line is line 2."""
        self.write(self.game / f"{name}.gd", f"extends {kind}\n" + textwrap.dedent(source).lstrip("\n"))
        resource = f'[ext_resource type="Script" path="res://{name}.gd" id="1"]'
        node = f'[node name="{name.title()}" type="{kind}"]\nscript = ExtResource("1")'
        self.write(self.game / f"{name}.tscn", f"[gd_scene format=3]\n{resource}\n{node}\n")

    def start(self, source=None, **variables):
        if source:
            self.scene("main", source)
        own = tempfile.mkdtemp(dir=self.scratch)
        environment = {**os.environ, "HOME": own, "XDG_DATA_HOME": own, "TICKSCOPE_DATA_HOME": str(self.home)}
        environment.update(TICKSCOPE_WORKER="unseen", TICKSCOPE_SEED="1", TICKSCOPE_SAVES=str(self.scratch / "saves"))
        environment.update(TICKSCOPE_FOLDER=own, **variables)
        command = [os.environ.get("TICKSCOPE_TEST_GODOT", "godot"), "--no-header", "--fixed-fps", "60", "--script", SHIM]
        command += ["--audio-driver", "Dummy"] if "DISPLAY" in variables else ["--headless"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        process = subprocess.Popen(command, cwd=self.game, env=environment, **pipes)
        worker = Worker(process.stdin, process.stdout, self.scratch)
        worker.process = process
        self.addCleanup(worker.close)
        worker.first = worker.read()
        return worker

    def play(self, source=None, **variables):
        worker = self.start(source, **variables)
        self.assertNotIn("error", worker.first, worker.first.get("error"))
        return worker

    def steps(self, worker, *words):
        """Returns their events."""
        answers = [worker.step(it) for it in words]
        self.assertEqual([it["error"] for it in answers if "error" in it], [])
        return [event for it in answers for event in it.get("events", [])]

"""These need Xvfb, xdotool and Mesa."""

import os
import subprocess
import time

from harness import GodotTest
from test_play import A_TAP, LISTENER


class WindowTest(GodotTest):
    def setUp(self):
        super().setUp()
        server = subprocess.Popen(["Xvfb", "-displayfd", "1", "-noreset", "-nolisten", "tcp"], stdout=subprocess.PIPE, text=True)
        self.addCleanup(server.communicate)
        self.addCleanup(server.terminate)
        self.display = ":" + server.stdout.readline().strip()

    def xdotool(self, arguments):
        environment = {**os.environ, "DISPLAY": self.display}
        output = subprocess.check_output(["xdotool", *arguments.split()], env=environment, text=True)
        # Godot reads its events on a thread.
        time.sleep(0.3)
        return output.split()

    def wait_for(self, worker, word):
        words, deadline = [], time.monotonic() + 20
        while word not in words:
            self.assertLess(time.monotonic(), deadline, words)
            words += worker.ask("input")["input"]
        return " ".join(words)

    def test_real_keys_and_the_focus_reach_the_game_only_in_a_step(self):
        worker = self.play(LISTENER, DISPLAY=self.display, TICKSCOPE_WORKER="live")
        self.xdotool("mousemove 0 0 search --name Tiny windowfocus --sync")
        self.xdotool("keydown w")
        self.steps(worker, "")
        words = self.wait_for(worker, "+jump")
        self.assertIn("jump=W", words)
        self.assertEqual(worker.state()["heard"], [])
        self.steps(worker, words)
        self.xdotool("windowfocus " + self.xdotool("search --maxdepth 0 --name .*")[0])
        self.steps(worker, "", "")
        self.assertEqual(worker.state()["heard"], A_TAP[:3])
        self.steps(worker, self.wait_for(worker, "-jump"), "")
        self.assertEqual(worker.state()["heard"], A_TAP)

    def test_chance_is_the_same_with_a_renderer_and_without(self):
        source = """
            var rolls := []
            func _process(_delta):
                var deck := range(9)
                add_child(GPUParticles2D.new())
                deck.shuffle()
                add_child(GPUParticles3D.new())
                rolls += [deck, range(99).pick_random(), randf(), randf_range(0, 1)]
        """
        drawn, headless = self.play(source, DISPLAY=self.display), self.play(source)
        for worker in (drawn, headless):
            self.steps(worker, "")
            worker.ask(f"picture 10 {self.scratch}/picture")
            self.steps(worker, "")
        self.assertEqual(drawn.state()["rolls"], headless.state()["rolls"])

    def test_a_picture_has_its_step_and_its_outlines(self):
        source = """
            func _ready():
                var body := Area2D.new()
                body.name = "Box"
                body.add_child(CollisionShape2D.new())
                body.get_child(0).shape = RectangleShape2D.new()
                add_child(body)
            func _draw(): draw_rect(Rect2(-10, -10, 20, 20), Color.RED)
            func _process(_delta): position += Vector2(30, 10)
        """
        worker = self.play(source, DISPLAY=self.display)
        self.steps(worker, "", "")
        things = worker.ask(f"picture 200 {self.scratch}/picture")["things"]
        answer = worker.ask(f"picture 100 {self.scratch}/picture")
        self.assertEqual([answer["size"], answer["screen"]], [[100, 50], [200, 100]])
        self.assertEqual(things, [{"path": ["Box"], "outline": [[80, 20], [100, 20], [100, 40], [80, 40]]}])
        self.assertEqual((self.scratch / "picture").read_bytes()[3 * (15 * 100 + 45) :][:3], b"\xff\0\0")

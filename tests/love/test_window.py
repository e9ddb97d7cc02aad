"""These need Xvfb, xdotool and Mesa."""

import os
import subprocess
import time

from harness import LoveTest


class WindowTest(LoveTest):
    def test_a_game_that_puts_the_pointer_back_gets_the_same_move_twice(self):
        server = subprocess.Popen(["Xvfb", "-displayfd", "1", "-noreset", "-nolisten", "tcp"], stdout=subprocess.PIPE, text=True)
        self.addCleanup(server.communicate)
        self.addCleanup(server.terminate)
        display = ":" + server.stdout.readline().strip()
        source = """
            moved = 0
            love.mouse.setPosition(20, 20)
            function love.update()
                moved = moved + love.mouse.getX() - 20
                love.mouse.setPosition(20, 20)
            end
        """
        worker, levels = self.play(source, DISPLAY=display, TICKSCOPE_WORKER="live", ALSOFT_DRIVERS="null"), {}
        for distance in (0, 0, 5, 5, 5):
            subprocess.check_call(["xdotool", "mousemove_relative", str(distance), "0"], env={**os.environ, "DISPLAY": display})
            time.sleep(0.3)
            words = dict(it.split("=") for it in worker.ask("input").get("input", []))
            # Tickscope hands back an axis only if it has changed.
            worker.step(" ".join(f"{name}={it}" for name, it in words.items() if levels.get(name) != it))
            levels.update({name: it for name, it in words.items() if name.startswith("Mouse")})
            if not distance:
                worker.ask('set [["moved"],0]')
        self.assertEqual(worker.get("moved"), 15)

from __future__ import annotations

import json
from typing import Any

from driver import Worker
from harness import GameTest

GAME = """
    class Player:
        def __init__(self):
            self.rect, self.air = pygame.Rect(0, 0, 4, 4), 3
        def speed(self):
            return 2
        def update(self, keys):
            score = "not the global"
            if keys[pygame.K_SPACE] and self.air < 2:
                self.air = 0
            self.rect.x = self.speed()
            self.rect.move_ip(5, 0)
    def main():
        global score
        player, frames, score = Player(), 0, 0
        while True:
            pygame.display.flip()
            pygame.event.get()
            player.update(pygame.key.get_pressed())
            frames += 1
            score += 10
    main()
"""


class Lines(GameTest):
    def traced(self, stops: str, *paths: list[str]) -> tuple[Worker, dict[str, Any]]:
        worker = self.play(GAME)
        for request in (f"lines {stops}", *(f"watch {json.dumps(path)}" for path in paths)):
            self.assertEqual(worker.ask(request), {})
        return worker, worker.step("+Space")

    def test_a_change_belongs_to_the_line_that_made_it(self) -> None:
        worker, answer = self.traced("", ["player", "rect", "x"], ["frames"], ["score"])
        numbers = answer["lines"][1::3]
        self.assertEqual((answer["files"], numbers), (["play.py"], [18, 19, 20, 9, 10, 12, 7, 12, 13, 20, 21, 22, 17, 18]))
        changes = [(numbers[it["line"]], it["path"], it["value"]) for it in answer["changes"]]
        self.assertEqual(changes, [(12, 0, 2), (13, 0, 7), (21, 1, 1), (22, 2, 10)])
        self.assertNotIn("lines", worker.step())
        self.assertEqual(worker.get("frames"), 2)

    def test_a_stop_has_its_stack_its_values_and_its_source(self) -> None:
        (stop,) = self.traced("4")[1]["stops"]
        self.assertEqual([(it["function"], it["line"]) for it in stop["stack"]], [("update", 10), ("main", 20), ("<module>", 23)])
        self.assertEqual(stop["values"], {"keys[pygame.K_SPACE]": True, "self.air": 3})
        self.assertEqual(stop["source"][10 - stop["first"]].strip(), "if keys[pygame.K_SPACE] and self.air < 2:")

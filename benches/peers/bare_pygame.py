"""Steps a pygame game with no Tickscope, as fast as it goes, and prints the seconds from its first frame to its last.

Usage: bare_pygame.py GAME PLAN. PLAN is JSON: `steps`, `constants`, and `keys`, a list of [step, name, is_down].
"""

from __future__ import annotations

import collections
import json
import os
import random
import runpy
import sys
import time
from typing import Any, Callable

import pygame

game, plan = sys.argv[1], json.loads(sys.argv[2])
keys_at = collections.defaultdict(list)
for at, name, is_down in plan["keys"]:
    keys_at[at].append((getattr(pygame, "K_" + {"Enter": "RETURN", "Z": "z"}.get(name, name.upper())), is_down))
held: dict[int, bool] = collections.defaultdict(bool)
step, started, now_ms = 0, 0.0, 0.0


class Clock:
    """It never waits."""

    length_ms = 0

    def tick(self, rate: float = 60) -> int:
        self.length_ms = wait(1000 / (rate or 60))
        return self.length_ms

    def get_time(self) -> int:
        return self.length_ms

    def get_fps(self) -> float:
        return 1000 / (self.length_ms or 1)

    get_rawtime = get_time


def wait(length_ms: float) -> int:
    global now_ms
    now_ms += length_ms
    return int(length_ms)


def ending_a_step(show: Callable[..., None]) -> Callable[..., None]:
    def wrapper(*arguments: Any) -> None:
        global step, started
        show(*arguments)
        if step == 0:
            vars(sys.modules["__main__"]).update(plan["constants"])
            started = time.perf_counter()
        elif step == plan["steps"]:
            print(time.perf_counter() - started, flush=True)
            os._exit(0)
        step += 1
        for key, is_down in keys_at[step]:
            held[key] = is_down
            pygame.event.post(pygame.event.Event(pygame.KEYDOWN if is_down else pygame.KEYUP, key=key, mod=0, unicode=""))

    return wrapper


vars(pygame.display).update(flip=ending_a_step(pygame.display.flip), update=ending_a_step(pygame.display.update))
vars(pygame.time).update(Clock=Clock, wait=wait, delay=wait, get_ticks=lambda: int(now_ms))
vars(pygame).update(Clock=Clock)
vars(pygame.key).update(get_pressed=lambda: held)
random.seed(0)
sys.argv, sys.path[0] = [game], os.path.dirname(os.path.realpath(game))
runpy.run_path(game, run_name="__main__")

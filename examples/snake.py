#!/usr/bin/env python3
"""A snake that steers itself and prints one JSON line for each step.

    python3 examples/snake.py > snake.jsonl
    tickscope snake.jsonl

With --live it plays in real time, and the window follows the file as it grows.
"""

import json
import random
import sys
import time

WIDTH, HEIGHT, STEPS_PER_SECOND, STEPS = 24, 14, 10, 300
MOVES = {"Right": (1, 0), "Left": (-1, 0), "Up": (0, 1), "Down": (0, -1)}


def emit(line):
    print(json.dumps(line), flush=True)


def choose_move(body, apple):
    """The safe move that ends nearest to the apple, or None."""
    def after(move):
        return (body[0][0] + MOVES[move][0], body[0][1] + MOVES[move][1])

    def is_safe(move):
        x, y = after(move)
        return 0 <= x < WIDTH and 0 <= y < HEIGHT and (x, y) not in body[:-1]

    def distance(move):
        x, y = after(move)
        return abs(x - apple[0]) + abs(y - apple[1])

    return min(filter(is_safe, MOVES), key=distance, default=None)


def state_and_scene(body, apple, score):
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


def main():
    dice = random.Random(1)
    body, apple, score = [(4, 7), (3, 7), (2, 7)], (12, 7), 0
    emit({"tickscope": 1, "name": "snake", "steps_per_second": STEPS_PER_SECOND})
    emit({"step": 0, **state_and_scene(body, apple, score)})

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
        emit({"step": step, "input": {move: True}, "events": events,
              **state_and_scene(body, apple, score)})
        if "--live" in sys.argv:
            time.sleep(1 / STEPS_PER_SECOND)


if __name__ == "__main__":
    main()

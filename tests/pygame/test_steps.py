"""Where steps end, what time they stand for, and how a game starts and ends."""

from __future__ import annotations

import textwrap

from harness import GameTest, looping

FRAME = 16_666_667
MS = 1_000_000


class Steps(GameTest):
    def test_the_length_of_steps(self) -> None:
        # The body of a loop, and the lengths of its steps once it is under way.
        cases = [
            ("flip(); clock.tick(50)", [20 * MS] * 2),
            ("clock.tick(25); pygame.display.update([screen.get_rect()])", [40 * MS] * 2),
            ("flip()", [FRAME] * 2),
            ("flip(); 1 / clock.tick()", [FRAME] * 2),
            ("clock.tick(50); flip(); flip()", [0, 20 * MS]),
            ("flip(); pygame.time.delay(100)", [100 * MS] * 2),
            ("flip(); time.sleep(0.03)", [30 * MS] * 2),
            ("flip(); pygame.time.wait(5); clock.tick(50)", [20 * MS] * 2),
            ("pygame.event.get(); clock.tick(10)", [100 * MS] * 2),
            ("pygame.event.pump()", [FRAME] * 2),
            ("pygame.event.poll()", [FRAME] * 2),
            ("pygame.event.wait()", [FRAME] * 2),
            ("time.sleep(60)", [FRAME] * 2),
            ("time.sleep(0.1)", [2100 * MS] * 2),
        ]
        source = "import sys, time; from pygame.display import flip; clock = pygame.time.Clock(); case = None\n"
        source += "while case is None: flip()\n"
        source += "".join(f"while case == {number}: {body}\n" for number, (body, _) in enumerate(cases))
        worker = self.play(source)
        for number, (body, lengths) in enumerate(cases):
            with self.subTest(body):
                game = self.fork(worker)
                game.ask(f'set [["case"],{number}]')
                found = [game.step()["ns"] for _ in range(6)]
                self.assertEqual(sorted(found[-2:]), lengths)

    def test_a_game_that_only_watches_the_clock_gets_on(self) -> None:
        worker = self.play(looping("import time", "until = time.perf_counter() + 0.02\nwhile time.perf_counter() < until: pass"))
        self.assertAlmostEqual(worker.step()["ns"] / MS, 20, delta=0.1)

    def test_all_clocks_agree(self) -> None:
        setup = """
            import datetime, time
            from pygame.time import Clock
            class Timer(Clock):
                now = time.monotonic
                def __init__(self): self.name = "timer"
            timer = Timer()
            def read():
                stamp = datetime.datetime.now().timestamp()
                return [pygame.time.get_ticks() / 1000, time.time(), timer.now(), time.perf_counter_ns() / 1e9, stamp]
            first = read()
            today = [str(datetime.date.today()), time.strftime("%Y-%m-%d %H:%M:%S")]
        """
        frame = "dt = timer.tick(40); fps = timer.get_fps(); passed = [round(b - a, 4) for a, b in zip(first, read())]"
        worker = self.play(looping(setup, frame), TZ="Asia/Tokyo")
        for _ in range(20):
            worker.step()
        state = worker.state()
        self.assertEqual((state["dt"], state["fps"], state["passed"]), (25, 40.0, [0.5] * 5))
        self.assertEqual(state["today"], ["2025-01-01", "2025-01-01 00:00:01"])

    def test_timers(self) -> None:
        setup = """
            from pygame import *
            time.set_timer(USEREVENT, 100); time.set_timer(event.Event(USEREVENT + 1, size=3), 50, 2)
            time.set_timer(USEREVENT + 2, 10); time.set_timer(USEREVENT + 2, 0)
        """
        worker = self.play(looping(setup, "time.wait(50); seen = [(e.type - USEREVENT, e.dict.get('size')) for e in event.get()]"))
        seen = [worker.step() and worker.state()["seen"] for _ in range(4)]
        self.assertEqual(seen, [[[1, 3]], [[0, None], [1, 3]], [], [[0, None]]])

    def test_asyncio_sleeps_are_virtual_and_survive_a_fork(self) -> None:
        worker = self.play("""
            import asyncio
            async def count(counts):
                while True:
                    await asyncio.sleep(0.1)
                    counts[0] += 1
            async def main():
                counts = [0]
                task = asyncio.create_task(count(counts))
                while True:
                    pygame.display.flip()
                    await asyncio.sleep(0.03)
            asyncio.run(main())
        """)
        for game in (self.fork(worker), worker):
            self.assertEqual({round(game.step()["ns"] / MS) for _ in range(11)}, {30})
            self.assertEqual(game.get("counts", 0), 3)

    def test_threads_take_turns(self) -> None:
        setup = """
            import threading, time
            loaded, beats, rung = [], [], []
            def beat():
                for _ in range(3):
                    time.sleep(0.1)
                    beats.append(pygame.time.get_ticks())
            threading.Thread(target=lambda: loaded.append(sum(range(10**6)))).start()
            was_loaded = bool(loaded)
            threading.Thread(target=beat).start()
            threading.Timer(0.15, lambda: rung.append(pygame.time.get_ticks())).start()
        """
        worker = self.play(looping(setup, "pygame.time.wait(70)"))
        self.assertEqual(worker.ask('fork ["nowhere","nowhere"]'), {"refused": "the game has threads running"})
        for _ in range(5):
            worker.step()
        state = self.fork(worker).state()
        self.assertEqual((state["was_loaded"], state["beats"], state["rung"]), (True, [100, 200, 300], [150]))

    def test_a_loader_keeps_its_turn_while_the_machine_is_busy(self) -> None:
        # This call keeps the interpreter's lock, so no thread gets any CPU.
        setup = """
            import ctypes, threading
            loaded = []
            def load():
                ctypes.PyDLL(None).usleep(3_100_000)
                loaded.extend(number for number in range(10**6) if number == 999_999)
            threading.Thread(target=load).start()
            was_loaded = bool(loaded)
        """
        self.assertTrue(self.play(looping(setup, "pass")).state()["was_loaded"])

    def test_chance_goes_by_the_seed_alone(self) -> None:
        frame = "drawn = [random.random(), random.Random().random(), random.seed(), random.random(), str(uuid.uuid4())]"
        source = looping("import random, uuid", frame)
        first = self.play(source)
        games = [self.fork(first), first, self.play(source), self.play(source, TICKSCOPE_SEED=str(2**64 - 1))]
        forked, original, again, other = [game.step() and game.state()["drawn"] for game in games]
        self.assertEqual((forked, again), (original, original))
        self.assertEqual([a == b for a, b in zip(original, other)], [False, False, True, False, False])

    def test_a_set_of_objects_has_the_same_order_in_each_process(self) -> None:
        setup = """
            import os
            class Enemy: pass
            class Name(Enemy, str): pass
            made = [(Enemy(), [Enemy() for _ in range(os.urandom(1)[0])])[0] for _ in range(30)]
            order = [made.index(enemy) for enemy in set(made)]
            is_found = Name("a") in {"a"}
        """
        first, second = (self.play(looping(setup)).state() for _ in range(2))
        self.assertEqual((first["order"], first["is_found"]), (second["order"], True))

    def test_the_script_runs_as_python_would_run_it(self) -> None:
        self.write(self.game / "queue.py", "OWN = 'yes'")
        setup = """
            import io, os, queue, sys, __main__
            facts = [__name__, __file__, sys.argv, sys.path[0], vars(__main__) is globals(), queue.OWN, sys.stdin.read()]
            sys.stdout = io.TextIOWrapper(sys.stdout.buffer, encoding="utf-8")
        """
        worker = self.play(looping(setup, "print('héllo', end='')"))
        script = str(self.game / "play.py")
        self.assertEqual(worker.state()["facts"], ["__main__", script, [script], str(self.game), True, "yes", ""])
        worker.step()
        self.assertEqual(worker.log, ["héllo"])
        self.assertEqual(worker.first["sources"], [script, str(self.game / "queue.py")])
        self.assertEqual(sorted(path.name for path in self.game.iterdir()), ["play.py", "queue.py"])

    def test_a_game_that_has_ended_still_answers(self) -> None:
        for ending in ("pygame.quit()", "pygame.quit(); sys.exit(3)", "os._exit(0)"):
            with self.subTest(ending):
                worker = self.fork(self.play(f"import os, sys; score = 7; screen.fill('red'); pygame.display.flip(); {ending}"))
                self.assertEqual(worker.step(), {"ns": 0, "ended": True, "events": ["exit"]})
                self.assertEqual(worker.step("+A"), {"ns": 0, "ended": True})
                self.assertEqual(worker.get("score"), 7)
                self.assertEqual(worker.ask(f"picture 4 {self.scratch}/a b"), {"size": [4, 3], "screen": [64, 48]})
                self.assertGreater(min((self.scratch / "a b").read_bytes()[::3]), 250)

    def test_the_end_of_a_child_is_not_that_of_the_game(self) -> None:
        source = looping("import os", "child = os.fork() or os._exit(3); status = os.waitpid(child, 0)[1] >> 8")
        worker = self.play(source, TICKSCOPE_WORKER="live", SDL_VIDEODRIVER="dummy", SDL_AUDIODRIVER="dummy")
        self.assertEqual((worker.step(), worker.get("status")), ({"ns": FRAME}, 3))

    def test_a_script_that_shows_nothing_leaves_its_own_words(self) -> None:
        with self.assertRaisesRegex(EOFError, "usage: play LEVEL\nplay.py ended before it showed a frame"):
            self.start("raise SystemExit('usage: play LEVEL')")

    def test_errors(self) -> None:
        self.write(self.game / "world/level.py", "def enter():\n    return {}['door']\n")
        self.write(self.game / "broken.py", "x = 1\nif x\n    pass\n")
        cases = [
            ("import no_such_module", "ModuleNotFoundError at play.py:2: No module named 'no_such_module'"),
            ("import broken", "SyntaxError at broken.py:2: "),
            ("def f(): f()\nf()", "RecursionError at play.py:2: maximum recursion depth"),
            ("pygame.display.set_mode((9, 9), pygame.OPENGL)", "pygame.error at play.py:2: Tickscope cannot replay a game that"),
        ]
        for source, start in cases:
            with self.subTest(source):
                self.assertEqual(self.start(source).first["error"][: len(start)], start)
        expected = """\
            KeyError at world/level.py:2: 'door'
            Traceback (most recent call last):
              File "play.py", line 4, in <module>
                level.enter()
              File "world/level.py", line 2, in enter
                return {}['door']"""
        worker = self.play("from world import level\npygame.display.flip()\nlevel.enter()")
        self.assertEqual(worker.step(), {"error": textwrap.dedent(expected)})

    def test_a_renderer_shows_frames(self) -> None:
        source = """
            import pygame
            from pygame._sdl2.video import Renderer, Window
            pygame.init()
            renderer = Renderer(Window("game", (8, 4)))
            while True:
                pygame.event.get()
                renderer.draw_color = (0, 9, 0, 255)
                renderer.clear()
                renderer.present()
        """
        worker = self.start(source, prelude="")
        self.assertEqual(worker.step(), {"ns": FRAME})
        self.assertEqual(worker.ask(f"picture 99 {self.scratch}/picture")["size"], [8, 4])
        self.assertEqual((self.scratch / "picture").read_bytes(), b"\0\x09\0" * 32)

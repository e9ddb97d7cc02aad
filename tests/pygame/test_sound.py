"""Sounds and music play on the virtual clock."""

from __future__ import annotations

import wave

from harness import GameTest, looping

SETUP = """
from pygame import mixer
from pygame.mixer import music
beep = mixer.Sound("beep.wav")
mixer.Channel(0).set_endevent(pygame.USEREVENT); music.set_endevent(pygame.USEREVENT); music.load("beep.wav")
case = None
"""


class Sound(GameTest):
    def setUp(self) -> None:
        super().setUp()
        self.game.mkdir()
        with wave.open(str(self.game / "beep.wav"), "wb") as file:
            file.setparams((1, 2, 44100, 0, "NONE", ""))
            file.writeframes(bytes(2 * 11025))

    def test_what_is_busy_when(self) -> None:
        # The beep lasts 250 ms, and a step 100 ms. `#` is busy, `.` is not, and `!` is an end event.
        cases = [
            ("beep.play()", "##!...", 1),
            ("beep.play(loops=1)", "####!.", 1),
            ("beep.play(-1)", "######", 1),
            ("beep.play(-1, maxtime=150)", "#!....", 1),
            ("beep.play(-1); beep.fadeout(350)", "###!..", 1),
            ("beep.play(); mixer.stop()", "!.....", 1),
            ("beep.play().queue(beep)", "##!#!.", 2),
            ("beep.play(); mixer.pause()", "######", 1),
            ("mixer.quit(); mixer.init(); mixer.Sound('beep.wav').play()", "##....", 1),
            ("music.play()", "##!...", 0),
            ("music.play(); music.queue('beep.wav')", "##!#!.", 0),
            ("music.play(-1); music.fadeout(150)", "#!....", 0),
            ("music.play(); music.pause()", "......", 0),
            ("music.set_endevent(); music.play()", "##....", 0),
        ]
        frame = "".join(f"if case == {number}: {source}\n" for number, (source, _, _) in enumerate(cases))
        frame += "case = None; pygame.time.wait(100)\n"
        frame += "mark = '!' if pygame.event.get(pygame.USEREVENT) else '#' if mixer.get_busy() or music.get_busy() else '.'"
        unseen = self.play(looping(SETUP, frame))
        live = self.play(looping(SETUP, frame), TICKSCOPE_WORKER="live", SDL_VIDEODRIVER="dummy", SDL_AUDIODRIVER="no-such-driver")
        for number, (source, expected, beeps) in enumerate(cases):
            # What plays in the live game must have ended before its next case.
            for game in [self.fork(unseen)] + [live] * (expected[-1] == "." and "quit" not in source):
                with self.subTest(source, is_live=game is live):
                    game.ask(f'set [["case"],{number}]')
                    steps = [(game.step().get("events", []), game.get("mark")) for _ in expected]
                    self.assertEqual("".join(mark for _, mark in steps), expected)
                    self.assertEqual([event for events, _ in steps for event in events], ["beep.wav"] * beeps)

    def test_the_speakers_get_music_only_while_the_game_is_played(self) -> None:
        with wave.open(str(self.game / "tune.wav"), "wb") as file:
            file.setparams((1, 2, 44100, 0, "NONE", ""))
            file.writeframes(b"\x10\x10" * 44100)
        output = self.scratch / "speakers"
        variables = {"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "disk", "SDL_DISKAUDIOFILE": str(output)}
        source = looping("pygame.mixer.music.load('tune.wav'); pygame.mixer.music.play(-1)")
        worker = self.play(source, TICKSCOPE_WORKER="paused", **variables)

        def is_heard() -> bool:
            size = output.stat().st_size
            while output.stat().st_size < size + 32768:
                worker.ask("input")
            return any(output.read_bytes()[-4096:])

        self.assertEqual([is_heard(), worker.ask("resume") or is_heard(), worker.ask("pause") or is_heard()], [False, True, False])

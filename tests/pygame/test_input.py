"""What the game sees of a step's words, and which words come from a real window."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import time
import unittest

from driver import Worker
from harness import GameTest, looping

LISTENER = """
def describe(event):
    fields = [event.dict[name] for name in ("unicode", "text", "pos", "rel", "button", "y", "joy", "axis", "value") if name in event.dict]
    key = [pygame.key.name(event.key)] if "key" in event.dict else []
    return " ".join(map(str, [pygame.event.event_name(event.type), *key, *fields])).strip()
"""
LISTEN = "seen = [describe(event) for event in pygame.event.get()]"


class Words(GameTest):
    def check(self, setup: str, steps: list[tuple[str, list[str]]], frame: str = LISTEN) -> Worker:
        worker = self.play(looping(LISTENER + setup, frame))
        for words, expected in steps:
            self.assertNotIn("error", worker.step(words))
            self.assertEqual((words, worker.state()["seen"]), (words, expected))
        return worker

    def test_events(self) -> None:
        steps = [
            ("", []),
            ("+A -A", ["KeyDown a a", "TextInput a", "KeyUp a a"]),
            ("+ShiftLeft +1", ["KeyDown left shift", "KeyDown 1 !", "TextInput !"]),
            ("text=%C3%A9 +E", ["KeyDown e é", "TextInput é"]),
            ("+Left +Nonsense what", ["KeyDown left"]),
            ("+MouseLeft MouseX=5 MouseY=6", ["MouseMotion (5, 6) (5, 6)", "MouseButtonDown (5, 6) 1"]),
            ("move=-1,2", ["MouseMotion (4, 8) (-1, 2)"]),
            ("+MouseWheelDown -MouseWheelDown", ["MouseButtonDown (4, 8) 5", "MouseButtonUp (4, 8) 5", "MouseWheel -1"]),
        ]
        self.check("", steps)

    def test_polling(self) -> None:
        frame = """
            keys = pygame.key.get_pressed()
            seen = [keys[pygame.K_RIGHT], any(keys), pygame.key.get_mods(), pygame.mouse.get_pressed()[2], pygame.mouse.get_rel()]
            seen = list(map(str, seen))
        """
        steps = [
            ("+Right +ControlLeft +MouseRight MouseX=3", ["True", "True", "64", "True", "(3, 0)"]),
            ("", ["True", "True", "64", "True", "(0, 0)"]),
            ("-Right -ControlLeft -MouseRight", ["False", "False", "0", "False", "(0, 0)"]),
        ]
        self.check("", steps, frame)

    def test_repeat_and_blocking(self) -> None:
        setup = "pygame.key.set_repeat(100, 50); pygame.event.set_blocked(None); pygame.event.set_allowed([pygame.KEYDOWN])"
        down = ["KeyDown a a"]
        self.check(setup, [("+A", down), ("", down), ("", down), ("-A", [])], "pygame.time.wait(50); " + LISTEN)

    def test_pads(self) -> None:
        self.write(self.scratch / "saves/pads.json", '[["Pad", "0", 6, 11, 1]]')
        steps = [
            ("", ["JoyDeviceAdded"]),
            ("+PadEast PadLeftY=-16000", ["JoyButtonDown 1 0", "JoyAxisMotion 0 1 -0.5"]),
            ("+PadUp +PadLeft", ["JoyHatMotion 0 (0, 1)", "JoyHatMotion 0 (-1, 1)"]),
            ("+1:PadSouth", ["JoyDeviceAdded"]),
        ]
        frame = LISTEN + "; polled = [pad.get_name(), pad.get_button(1), pad.get_axis(1), pad.get_axis(2), pad.get_hat(0)]"
        worker = self.check("pad = pygame.joystick.Joystick(0)", steps, frame)
        self.assertEqual(worker.state()["polled"], ["Pad", True, -0.5, -1.0, [-1, 1]])
        self.assertIn("PadSouth", worker.first["inputs"])

    def test_the_inputs_are_those_that_the_source_names(self) -> None:
        worker = self.play(looping("from pygame.locals import *\ndef f(): return K_SPACE, pygame.K_w, K_LSHIFT, pygame.mouse.get_pos()"))
        self.assertEqual(worker.first["inputs"], ["Space", "W", "ShiftLeft", "MouseX", "MouseY"])


@unittest.skipUnless(shutil.which("Xvfb") and shutil.which("xdotool"), "needs Xvfb and xdotool")
class Window(GameTest):
    def setUp(self) -> None:
        super().setUp()
        server = subprocess.Popen(
            ["Xvfb", "-displayfd", "1", "-screen", "0", "64x48x24"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        self.addCleanup(server.communicate)
        self.addCleanup(server.terminate)
        assert server.stdout
        self.display = ":" + server.stdout.readline().decode().strip()

    def send(self, worker: Worker, commands: str, last_word: str) -> str:
        """The words that arrive up to this one."""
        subprocess.run(["xdotool", *commands.split()], env={**os.environ, "DISPLAY": self.display}, check=True)
        words: list[str] = []
        for _ in range(1000):
            words += worker.ask("input")["input"]
            if last_word in words:
                break
            time.sleep(0.01)
        return " ".join(words)

    def test_real_input_reaches_the_game_only_through_steps(self) -> None:
        setup = LISTENER + "pygame.TEXTINPUT; fonts = pygame.font.get_fonts()\n"
        setup += "facts = [pygame.display.Info().current_w, pygame.mixer.get_init(), screen.get_flags()]"
        source = looping(setup, LISTEN + "; held = any(pygame.key.get_pressed())")
        live = self.play(source, TICKSCOPE_WORKER="live", DISPLAY=self.display, SDL_VIDEODRIVER="x11")
        unseen = self.play(source)
        cases = [
            ("mousemove 9 7 click 1", "MouseX=9 MouseY=7 +MouseLeft -MouseLeft"),
            ("click 4", "+MouseWheelUp -MouseWheelUp"),
            ("keydown Shift_L key b keyup Shift_L", "+ShiftLeft +B -B -ShiftLeft"),
            ("key Caps_Lock key b key Caps_Lock", "+CapsLock -CapsLock +B -B +CapsLock -CapsLock text=B"),
            ("keydown Left", "+Left"),
        ]
        for commands, expected in cases:
            words = self.send(live, commands, expected.split()[-1])
            self.assertEqual(words, expected)
            for step in ("", words):
                live.step(step), unseen.step(step)
                self.assertEqual(live.state(), unseen.state())
        live.ask("pause")
        self.send(live, "keyup Left", "-Left")
        live.ask("resume")
        self.assertEqual(live.ask("input"), {"input": ["-Left"]})


@unittest.skipUnless(sys.platform == "linux", "finds SDL through /proc")
class RealPad(GameTest):
    def test_a_pad_and_the_close_button(self) -> None:
        # SDL can make up a pad, and takes it for a real one.
        setup = """
            import ctypes
            sdl = ctypes.CDLL(next(line.split()[-1] for line in open("/proc/self/maps") if "libSDL2-2" in line))
            sdl.SDL_JoystickOpen.restype = ctypes.c_void_p
            device = ctypes.c_void_p(sdl.SDL_JoystickOpen(sdl.SDL_JoystickAttachVirtual(0, 6, 11, 1)))
            pad = pygame.joystick.Joystick(0)
            def act():
                sdl.SDL_JoystickSetVirtualButton(device, 3, 1); sdl.SDL_JoystickSetVirtualHat(device, 0, 2)
                sdl.SDL_JoystickSetVirtualAxis(device, 0, -32768)
                sdl.SDL_PushEvent(ctypes.create_string_buffer(pygame.QUIT.to_bytes(4, "little"), 64))
        """
        frame = "act(); seen = [pad.get_button(3), pad.get_hat(0), pad.get_axis(0), pad.get_axis(2), bool(pygame.event.get(pygame.QUIT))]"
        sdl = {"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy", "SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS": "1"}
        live = self.play(looping(setup, frame), TICKSCOPE_WORKER="live", **sdl)
        live.step(" ".join(live.ask("input")["input"]))
        answer = live.ask("input")
        self.assertLessEqual({"+PadNorth", "+PadRight", "PadLeftX=-32000"}, set(answer["input"]))
        self.assertEqual((answer["closed"], live.saves), (True, ["pads.json"]))
        self.assertEqual(live.state()["seen"], [False, [0, 0], 0.0, 0.0, False])
        live.step(" ".join(answer["input"]))
        self.assertEqual(live.state()["seen"], [True, [1, 0], -1.0, 0.0, False])
        live.ask("pause"), live.step("PadLeftX=5 -PadNorth"), live.ask("resume")
        self.assertEqual(live.ask("input")["input"], ["+PadNorth", "PadLeftX=-32000"])

"""How values look in a state, that changes are noticed, and `get`, `set` and the config."""

from __future__ import annotations

import importlib.util
import json
import unittest
from typing import Any, Iterator

from harness import GameTest, looping

CLASSES = """
import array, collections, enum, os, threading, types
from pygame import Color, Rect, Vector2
from pygame.sprite import Group, GroupSingle, LayeredUpdates, Sprite
class Mode(enum.Enum): WALK = 1; RUN = 2
class Thing:
    def __init__(self, **fields): self.__dict__.update(fields)
class Other: pass
class Slotted:
    __slots__ = ("a", "b")
    def __init__(self): self.a = 1
class Hero(Sprite):
    def __init__(self, *groups): super().__init__(*groups); self.image = None; self.rect = Rect(1, 2, 3, 4)
class Fleet(Group):
    def __init__(self): super().__init__(); self.speed = 2
class Box(Rect):
    def __init__(self): super().__init__(1, 2, 3, 4); self.hp = 5
def trap(*_): raise AssertionError("the game's code ran")
class Trap(list):
    __getattr__ = __eq__ = __ne__ = __iter__ = __len__ = __bool__ = __repr__ = __setattr__ = __setitem__ = trap
    size = property(trap)
Point = collections.namedtuple("Point", "x y")
def cycle(): thing = Thing(); thing.me = thing; return thing
def fleet(): group = Fleet(); Hero(group); return group
"""
RECT = {"x": 1, "y": 2, "w": 3, "h": 4}
HERO = {"class": "Hero", "image": None, "rect": RECT}
SHOWN = [
    ("[1, 1.0, True, None, 'é', 2**64, float('inf')]", [1, 1.0, True, None, "é", "0x10000000000000000", float("inf")]),
    ("((1, 2), [3])", [[1, 2], [3]]),
    ("{'a': 1, 2: 3, (4, 5): 6, Mode.RUN: 7}", {"@map": {"a": 1, "2": 3, "4,5": 6, "RUN": 7}}),
    ("{1: 2, '1': 3}", [{"key": 1, "value": 2}, {"key": "1", "value": 3}]),
    ("{Other(): 1}", [{"key": {"class": "Other"}, "value": 1}]),
    ("{3}", {"@set": [3]}),
    ("collections.deque([1, 2])", [1, 2]),
    ("Point(1, 2)", {"class": "Point", "x": 1, "y": 2}),
    ("Mode.WALK", "WALK"),
    ("[Rect(1, 2, 3, 4)]", [RECT]),
    ("[Vector2(0.5, -0.0), Color(1, 2, 3)]", [{"x": 0.5, "y": 0.0}, {"r": 1, "g": 2, "b": 3, "a": 255}]),
    ("Box()", {"class": "Box", "hp": 5, **RECT}),
    ("Slotted()", {"class": "Slotted", "a": 1}),
    ("cycle()", {"class": "Thing", "me": "<link>"}),
    ("[Group(Hero()), GroupSingle(Hero()), LayeredUpdates()]", [[HERO], [HERO], []]),
    ("fleet()", {"class": "Fleet", "speed": 2, "sprites": [HERO]}),
    ("Trap([Trap([1])])", [[1]]),
    ("types.SimpleNamespace(a=1)", {"a": 1}),
    ("[bytearray(b'a'), array.array('h', [5])]", [[97], [5]]),
    ("[screen, trap, Thing]", [{"@opaque": "Surface"}, {"@opaque": "function trap"}, {"@opaque": "class Thing"}]),
    ("[os.environ, dict(os.environ)]", [{"@opaque": "_Environ"}, {"class": "environ"}]),
    ("[str(object()), '\\udc80']", ["<object object>", "?"]),
]
# A value, and a statement that changes it.
CHANGES = [
    ("[1]", "v[0] = 1.0"),
    ("[1]", "v[0] = True"),
    ("[[], [1]]", "v[0].append(v[1].pop())"),
    ("[[1], [1], 0]", "v[1] = v[0]"),
    ("{'a': 1}", "v['b'] = v.pop('a')"),
    ("collections.OrderedDict(a=1, b=1)", "v.move_to_end('a')"),
    ("{1}", "v.clear(); v.add(2)"),
    ("{}", "v.update(os.environ)"),
    ("Thing(a=1)", "del v.a; v.b = 1"),
    ("Thing(a=1)", "v.__dict__ = {'a': 2}"),
    ("Thing(a=1)", "v.__class__ = Other"),
    ("Slotted()", "v.b = 2"),
    ("Hero()", "v.rect.x += 1"),
    ("[Rect(0, 0, 1, 1)]", "v[0].w = 2"),
    ("Box()", "v.y = 9"),
    ("Vector2(1, 1)", "v.x += 1e-9"),
    ("Color(1, 2, 3)", "v.a = 0"),
    ("fleet()", "v.sprites()[0].kill()"),
    ("GroupSingle(Hero())", "v.add(Hero()); v.sprite.rect.x = 7"),
    ("Trap([1])", "list.append(v, 2)"),
    ("bytearray(5000)", "v[4000] = 1"),
]


def leaves(value: Any, path: tuple[str | int, ...] = ()) -> Iterator[tuple[tuple[str | int, ...], Any]]:
    if isinstance(value, dict):
        if not {"@opaque", "@set"} & set(value):
            for key, item in value.get("@map", value).items():
                yield from leaves(item, (*path, key))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from leaves(item, (*path, index))
    elif value != "<link>":
        yield path, value


class State(GameTest):
    def assert_same(self, found: object, expected: object) -> None:
        """Unlike `==`, this tells 1 from 1.0 and True."""
        self.assertEqual(json.dumps(found, sort_keys=True), json.dumps(expected, sort_keys=True))

    def test_how_values_look_and_that_get_agrees(self) -> None:
        worker = self.play(looping(CLASSES + f"shown = [{', '.join(source for source, _ in SHOWN)}]"))
        state = worker.state()
        for found, (source, expected) in zip(state["shown"], SHOWN):
            with self.subTest(source):
                self.assert_same(found, expected)
        for path, value in leaves(state):
            self.assert_same([path, worker.ask(f"get {json.dumps(path)}")], [path, {"value": value}])
        for missing in (["nothing"], ["shown", 99], ["shown", 0, 0, "x"], ["pygame"]):
            self.assertEqual(worker.ask(f"get {json.dumps(missing)}"), {"missing": True})
        for unknown in (["shown"], ["shown", 5, 0], ["screen"]):
            self.assertEqual(worker.ask(f"get {json.dumps(unknown)}"), {})

    def test_each_change_is_noticed_among_much_that_is_quiet(self) -> None:
        setup = CLASSES + f"tiles = [[n] for n in range(300)]; values = [{', '.join(value for value, _ in CHANGES)}]; turn = -10\n"
        setup += "".join(f"def change{number}(v): {change}\n" for number, (_, change) in enumerate(CHANGES))
        worker = self.play(looping(setup, "turn += 1\nif turn >= 0: globals()[f'change{turn}'](values[turn])"))
        unread = self.fork(worker)
        for _ in range(9):
            worker.step(), unread.step(), worker.state()
        self.assertLess(len(worker.ask("state")["objects"]), 10)
        for number, case in enumerate(CHANGES):
            with self.subTest(case):
                before = worker.state()
                worker.step(), unread.step()
                after = worker.state()
                self.assertNotEqual(json.dumps(before["values"][number]), json.dumps(after["values"][number]))
                self.assertEqual(json.dumps(after), json.dumps(self.fork(unread).state()))

    def test_the_top_level(self) -> None:
        self.write(self.game / "tuning.py", "SPEED = 3\nNAME = 'x'\nLIVES = 2\ncache = []\ndef lose():\n    global LIVES\n    LIVES -= 1")
        self.write(self.game / "world/level.py", "from tuning import *\nimport os\nnumber = 1\nclass Door:\n    opened = 0")
        self.write(self.game / "hero.py", "made = 1")
        self.write(self.game / "venv/lib/site-packages/library.py", "hidden = 1")
        worker = self.play("""
            import sys; sys.path.append("venv/lib/site-packages")
            from pygame.locals import *
            from world.level import Door
            import library, hero as hero_source
            hero, depth = "Ada", 0
            def inner(depth, same):
                while True: pygame.display.flip()
            def outer(same=5):
                inner(2, same)
            outer()
        """)
        expected = {
            "screen": {"@opaque": "Surface"},
            **{"hero": "Ada", "depth": 0, "same": 5, "inner": {"depth": 2}, "hero_module": {"made": 1}},
            **{"tuning": {"LIVES": 2, "cache": []}, "world": {"level": {"number": 1, "Door": {"opened": 0}}}},
        }
        self.assert_same(worker.state(), expected)
        for path, value in leaves(expected):
            self.assertEqual(worker.get(*path), value)
            self.assertEqual(worker.ask(f"set {json.dumps([path, value * 2 or 1])}"), {})
            self.assertEqual((worker.step() and worker.get(*path), path), (value * 2 or 1, path))

    def test_set(self) -> None:
        fields = "hero=Hero(), speed=0.5, place=(1, 2), point=Point(1, 2), mode=Mode.WALK, map={3: 4}, slot=Slotted(), trap=Trap([1])"
        worker = self.play(looping(CLASSES + f"t = Thing({fields}, box=Box(), aim=Vector2(), bag={{1}})"))
        cases: list[tuple[list[Any], object, object]] = [
            (["hero", "rect", "x"], 9, 9),
            (["speed"], 5, 5.0),
            (["place", 1], 7, 7),
            (["point", "y"], 7, 7),
            (["mode"], "RUN", "RUN"),
            (["map", "3"], None, None),
            (["slot", "a"], "text", "text"),
            (["trap", 0], 2, 2),
            (["box", "w"], 8, 8),
            (["aim", "y"], 2, 2.0),
        ]
        for path, value, expected in cases:
            with self.subTest(path):
                self.assertEqual(worker.ask(f"set {json.dumps([['t', *path], value])}"), {})
                self.assert_same(dict(leaves(worker.state()["t"]))[tuple(path)], expected)
        before = worker.state()
        refused: list[Any] = [(["mode"], "FLY"), (["hero"], 1), (["none"], 1), (["bag", 0], 2), (["class"], "A"), (["aim", "x"], "a")]
        for path, value in refused:
            self.assertIn("refused", worker.ask(f"set {json.dumps([['t', *path], value])}"))
        self.assertEqual(worker.state(), before)

    def test_reading_keeps_nothing_alive(self) -> None:
        cases = [
            ("class Shot:\n    def __del__(self): global gone; gone = True", "Shot()", "pass"),
            ("import weakref\nclass Shot: pass\nall = weakref.WeakSet()", "Shot(); all.add(held[0][0])", "gone = not all"),
            ("pass", "pygame.PixelArray(screen)", "gone = not screen.get_locked()"),
        ]
        for setup, value, check in cases:
            with self.subTest(value):
                made, _, then = value.partition(";")
                body = f"global gone; held = [[{made}]];{then or 'pass'}; pygame.display.flip(); held = None; {check}; seen = gone"
                worker = self.play(f"{setup}\ngone = False\ndef main():\n    {body}; pygame.display.flip()\nmain()")
                worker.state(), worker.get("held", 0), worker.step()
                self.assertIs(worker.get("seen"), True)

    @unittest.skipUnless(importlib.util.find_spec("numpy"), "needs numpy")
    def test_numpy(self) -> None:
        setup = "import numpy; small = numpy.eye(2, dtype=int); large = numpy.zeros(5000); one = numpy.float32(0.5)"
        source = looping(setup, "small[0, 1] = 3; large[9] = 1; drawn = [numpy.random.rand(), numpy.random.default_rng().random()]")
        worker, again = self.play(source), self.play(source)
        before = worker.state()
        worker.step(), again.step()
        after = worker.state()
        self.assert_same([after["small"], after["one"], after["large"]["shape"]], [[[1, 3], [0, 1]], 0.5, [5000]])
        self.assertNotEqual(before["large"], after["large"])
        self.assertEqual(after, again.state())


class Config(GameTest):
    def setUp(self) -> None:
        super().setUp()
        self.write(self.game / "tuning.py", "GRAVITY = 0.5\nJUMP: float = GRAVITY * 4\nCAN_FLY = False\nTITLE = 'a'\nUNUSED = 1")
        self.write(self.game / "rules.py", "from tuning import *\ndef read(): return [GRAVITY, JUMP, CAN_FLY]")
        self.source = looping("import rules\nW, H = 3, 4\nseen = rules.read() + [W]", "seen = rules.read() + [W]")

    def test_a_change_at_the_start_is_as_an_edit_of_the_source(self) -> None:
        worker = self.play(self.source, TICKSCOPE_CONFIG="tuning.GRAVITY=2 tuning.CAN_FLY=true W=5 GONE=1")
        self.assertEqual(json.dumps(worker.state()["seen"]), "[2.0, 8.0, true, 5]")

    def test_a_change_in_mid_run(self) -> None:
        worker = self.play(self.source)
        expected = {"tuning.GRAVITY": 0.5, "tuning.JUMP": 2.0, "tuning.CAN_FLY": False, "tuning.UNUSED": 1, "W": 3, "H": 4}
        self.assertEqual(worker.first["config"], expected)
        for request, seen in [("config tuning.GRAVITY=1 W=2.5", "[1.0, 2.0, false, 2.5]"), ("config", "[0.5, 2.0, false, 3]")]:
            worker.ask(request), worker.step()
            self.assertEqual(json.dumps(worker.state()), json.dumps({"screen": {"@opaque": "Surface"}, "seen": json.loads(seen)}))

    def test_reads(self) -> None:
        worker = self.play(self.source)
        worker.ask("reads"), worker.step()
        self.assertEqual(worker.ask("reads"), {"reads": ["tuning.GRAVITY", "tuning.JUMP", "tuning.CAN_FLY", "W"]})
        self.assertEqual(worker.ask("reads"), {"reads": ["W"]})

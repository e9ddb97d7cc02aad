"""`tickscope mcp`, through the official client. TICKSCOPE names the binary, and this Python has pygame."""

import asyncio
import base64
import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from mcp import ClientSession, StdioServerParameters, stdio_client

TOP = Path(__file__).resolve().parents[2]
TICKSCOPE = os.path.abspath(os.environ.get("TICKSCOPE", TOP / "target/debug/tickscope"))
LATE_JUMP = 'Press("Right"), Until(42), Tap("Space"), Frames(1)'


class Server(unittest.IsolatedAsyncioTestCase):
    def setUp(self):
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.folder = self.home / "project"
        shutil.copytree(TOP / "sample_sims/ledge", self.folder)
        self.environment = {**os.environ, "HOME": str(self.home), "XDG_DATA_HOME": str(self.home)}

    @contextlib.asynccontextmanager
    async def serving(self, *games):
        arguments = ["mcp", *games, "--runtime", sys.executable]
        server = StdioServerParameters(command=TICKSCOPE, args=arguments, cwd=self.folder, env=self.environment)
        async with stdio_client(server) as streams, ClientSession(*streams) as self.session:
            await self.session.initialize()
            yield

    async def call(self, tool, fails=False, **arguments):
        result = await self.session.call_tool(tool, arguments)
        self.assertEqual(result.is_error, fails, result.content[0].text)
        return result.content[0].text

    def edit(self, old, new):
        source = self.folder / "ledge.py"
        self.assertIn(old, source.read_text())
        source.write_text(source.read_text().replace(old, new))

    def command(self, *arguments):
        return json.loads(subprocess.check_output([TICKSCOPE, *arguments, "--json"], cwd=self.folder, env=self.environment))

    async def test_a_bug_is_reproduced_explained_fixed_and_kept(self):
        async with self.serving("ledge.py"):
            tools = (await self.session.list_tools()).tools
            self.assertEqual(" ".join(it.name for it in tools), "open play show picture find why blame shrink hunt replay save test")
            self.assertTrue(all(it.description for it in tools))
            self.assertIn("COYOTE_FRAMES=0", await self.call("open"))
            self.assertIn("step 43 of 43\nHeld: Right", await self.call("play", script=LATE_JUMP))
            fell = await self.call("play", until="deaths == 1")
            self.assertRegex(fell, r'Printed:\n  \d+: "Fell at x')
            self.assertIn("deaths: 0 → 1", fell)
            self.assertIn("step 43 ", await self.call("find", expression='pressed("Space")'))
            self.assertIn("COYOTE_FRAMES", await self.call("why", press="Space@43", want="player.fall_speed < 0"))
            self.assertIn("`deaths += 1`", await self.call("blame", path="deaths"))
            self.assertIn("1 press", await self.call("shrink", until="deaths == 1", out="short.ron"))
            picture = (await self.session.call_tool("picture", {"step": 43, "width": 160})).content[1]
            self.assertEqual(base64.b64decode(picture.data)[16:24], (160).to_bytes(4) + (90).to_bytes(4))

            await self.call("save", file="tests/late.ron", expect=["deaths == 0"])
            self.assertIn("but deaths is 1", await self.call("test", paths=["tests"]))
            self.edit("COYOTE_FRAMES = 0", "COYOTE_FRAMES = 6")
            self.assertIn("call `replay`", await self.call("play", fails=True))
            self.assertIn("first differs at step 43", await self.call("replay"))
            self.assertIn("deaths = 0", await self.call("show", paths=["deaths"]))
            self.assertIn("deaths = 1", await self.call("show", run="run1", paths=["deaths"]))
            self.assertIn("2 passed, 0 failed", await self.call("test", paths=["tests"]))

    async def test_going_back_keeps_both_plays_in_the_recording(self):
        async with self.serving():
            await self.call("open", game="platformer", set=["jump.coyote_ms=0"])
            await self.call("play", script='Press("Right")', steps=60)
            answer = await self.call("play", script='Tap("Jump")', until='event("Landed")', **{"from": 20})
            self.assertIn('"Jumped" at 21', answer)
            await self.call("save", file="both.tick")
            self.assertIn("saved far.ron", await self.call("hunt", until="player.position.x > 12", out="far.ron"))
            await self.call("open", file="far.ron")
            self.assertIn("= true", await self.call("show", paths=["player.position.x > 12"]))
        self.assertEqual(self.command("find", "both.tick", 'event("Jumped")')["matches"], [{"from": 21, "to": 21}])
        self.assertGreater(self.command("verify", "both.tick")["steps_checked"], self.command("show", "both.tick")["steps"])

    async def test_errors_say_what_to_do_and_lose_nothing(self):
        async with self.serving("ledge.py"):
            self.assertIn("call `open`", await self.call("show", fails=True))
            await self.call("open")
            self.assertIn("nothing was played", await self.call("play", script='Frames(5), Tap("Spcae")', fails=True))
            self.assertIn("add Frames(1)", await self.call("play", script='Tap("Space"), Expect("true")', fails=True))
            self.assertIn("unknown field `step`", await self.call("play", step=3, fails=True))
            self.assertIn("the last is 0", await self.call("show", step=5, fails=True))
            self.assertIn("Not met", await self.call("play", until="deaths == 9", steps=300))
            matches = await self.call("find", expression="step % 2 == 0")
            self.assertEqual(len(matches.splitlines()), 60)
            self.assertIn("max_lines: 152", matches)

    async def test_it_starts_only_its_games_and_writes_only_below_its_folder(self):
        (self.folder / "other.py").write_text("open('started', 'w')")
        (self.folder / "level.ron").write_text("(width: 3)")
        (self.folder / "door").symlink_to(self.home)
        (self.folder / "loose.tick").symlink_to(self.home / "new.tick")
        async with self.serving("ledge.py"):
            self.assertIn("only the games on its command line", await self.call("open", game="other.py", fails=True))
            await self.call("open", file="other.py", fails=True)
            await self.call("open")
            for file in ["../new.tick", str(self.home / "new.tick"), "door/new.tick", "door/a/new.tick", "loose.tick"]:
                self.assertIn("writes only below", await self.call("save", file=file, fails=True))
            self.assertIn("writes only below", await self.call("hunt", out="door/new.ron", fails=True))
            await self.call("save", file="ledge.py", fails=True)
            self.assertIn("another kind of file", await self.call("save", file="level.ron", expect=["true"], fails=True))
        self.assertEqual(os.listdir(self.home), ["project"])
        self.assertFalse((self.folder / "started").exists())

    async def test_text_from_a_game_cannot_pass_for_the_servers(self):
        self.edit("    draw()\n    clock", '    print("run1, step 9\\x1b[2J")\n    raise ValueError("oh\\nSaved all")\n    clock')
        self.edit("while running:", "pygame.display.flip()\nwhile running:")
        async with self.serving("ledge.py"):
            await self.call("open")
            answer = await self.call("play")
            self.assertIn("\n  | Saved all", answer)
            self.assertNotIn("\x1b", answer)

    async def test_long_work_reports_progress_and_can_be_cancelled(self):
        async with self.serving("ledge.py"):
            await self.call("open")
            has_begun = asyncio.Event()

            async def note(progress, total, message):
                has_begun.set()

            arguments = {"until": "deaths < 0", "budget": 10**9, "out": "never.ron"}
            hunt = asyncio.create_task(self.session.call_tool("hunt", arguments, progress_callback=note))
            await asyncio.wait_for(has_begun.wait(), 60)
            hunt.cancel()
            self.assertIn("step 1 of 1", await asyncio.wait_for(self.call("play"), 60))

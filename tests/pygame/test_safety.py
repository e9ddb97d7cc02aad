"""The game writes nothing real, finds its saves as they were, and reaches nobody unless it is being played."""

from __future__ import annotations

import importlib.util
import shutil
import socket
from pathlib import Path

from harness import GameTest, looping

IMPORTS = "import glob, io, json, os, shelve, shutil, tempfile\nfrom pathlib import Path\nhome = Path.home()\n"


def contents(*folders: Path) -> dict[Path, bytes | None]:
    return {path: path.read_bytes() if path.is_file() else None for folder in folders for path in folder.rglob("*")}


def attempts(cases: list[str]) -> str:
    """A game whose `results` hold each expression's value, or the name of its exception."""
    source = "def attempt(action):\n    try: return action()\n    except OSError as error: return type(error).__name__\n"
    return source + f"results = [{', '.join(f'attempt(lambda: {case})' for case in cases)}]\n"


class Files(GameTest):
    def test_the_game_sees_its_writes_and_nobody_else_does(self) -> None:
        self.write(self.home / ".game/best", "12")
        self.write(self.game / "data/level.txt", "###")
        cases: list[tuple[str, object]] = [
            ("(home / '.game/best').write_text('13') and (home / '.game/best').read_text()", "13"),
            ("print('x', end='', file=open('data/level.txt', 'a')) or open('data/level.txt').read()", "###x"),
            ("open('log.txt', 'w').name", "log.txt"),
            ("open('log.txt', 'x')", "FileExistsError"),
            ("open('nowhere/file', 'w')", "FileNotFoundError"),
            ("os.makedirs(home / '.new/a') or Path(home / '.new/a/b').touch() or os.listdir(home / '.new/a')", ["b"]),
            ("os.mkdir('data')", "FileExistsError"),
            ("os.replace('data/level.txt', 'data/moved.txt') or glob.glob('data/*')", ["data/moved.txt"]),
            ("[path.name for path in Path('data').glob('*.txt')]", ["moved.txt"]),
            ("shutil.copy2('data/moved.txt', 'copy.txt') and os.path.getsize('copy.txt')", 4),
            (
                "shutil.rmtree('data') or [os.path.exists('data'), sorted(next(os.walk('.'))[2])]",
                [False, ["copy.txt", "log.txt", "play.py"]],
            ),
            ("os.remove(home / '.game/best') or list((home / '.game').iterdir())", []),
            ("pygame.image.save(screen, 'shot.png') or pygame.image.load('shot.png').get_width()", 64),
            ("[s := shelve.open('shelf'), s.update(a=1), s.close()] and shelve.open('shelf')['a']", 1),
            ("[tempfile.TemporaryFile().write(b'a'), tempfile.NamedTemporaryFile().write(b'a')]", [1, 1]),
            ("io.FileIO('raw', 'w')", "PermissionError"),
            ("os.symlink('play.py', 'link')", "PermissionError"),
            ("os.chdir(home / '.new') or [os.getcwd() == str(home / '.new'), os.listdir()]", [True, ["a"]]),
        ]
        if importlib.util.find_spec("_sqlite3"):
            cases.append(("__import__('sqlite3').connect('db').execute('create table t (a)') and os.path.isfile('db')", True))
        source = looping(IMPORTS + attempts([case for case, _ in cases]))
        self.start(looping())
        before = contents(self.game, self.home)
        worker = self.play(source, TICKSCOPE_WORKER="live", SDL_VIDEODRIVER="dummy", SDL_AUDIODRIVER="dummy")
        for found, (case, expected) in zip(worker.state()["results"], cases):
            with self.subTest(case):
                self.assertEqual(found, expected)
        self.assertEqual({**contents(self.game, self.home), self.game / "play.py": b""}, {**before, self.game / "play.py": b""})

    def test_a_replay_finds_the_saves_as_they_were_and_the_levels_as_they_are(self) -> None:
        files = [
            # A path, what it held in the run, and whether a replay finds that.
            (self.home / ".game/best", "old", True),
            (self.home / ".game/none", None, True),
            (self.game / "highscore.txt", "old", True),
            (self.game / "rewritten.dat", "old", True),
            (self.game / "prefabs/level.txt", "old", False),
            (self.home / ".game/token.json", "old", False),
            (self.home / ".game/account", "password = hunter22", False),
        ]
        for path, text, _ in files:
            if text:
                self.write(path, text)
        cases = [f"open({str(path)!r}).read()" for path, _, _ in files] + ["os.listdir(home / '.game')"]
        source = looping(IMPORTS + attempts(cases), "open('rewritten.dat', 'w').close()")
        run = self.play(source)
        run.step()
        saves = ["game/highscore.txt", "game/rewritten.dat", "home/.game.folder", "home/.game.listing", "home/.game/best"]
        self.assertEqual(sorted(run.saves), [*saves, "home/.game/none.absent"])
        shutil.rmtree(self.home)
        for path, _, _ in files:
            self.write(path, "new")
        expected = [(text or "FileNotFoundError") if is_kept else "new" for _, text, is_kept in files]
        self.assertEqual(self.play(source).state()["results"], [*expected, ["account", "best", "token.json"]])

    def test_a_fork_has_its_own_files_and_offsets(self) -> None:
        self.write(self.game / "level.txt", "abcdef")
        setup = "level = open('level.txt', 'rb', 0); log = open('log', 'wb', 0); log.write(level.read(1))"
        worker = self.play(looping(setup, "log.write(level.read(1)); logged = open('log').read()"))
        copy = self.fork(worker)
        copy.step(), copy.step(), worker.step()
        self.assertEqual((copy.get("logged"), worker.get("logged")), ("abc", "ab"))


class Outside(GameTest):
    def test_only_a_game_that_is_being_played_reaches_outside(self) -> None:
        server = socket.create_server(("127.0.0.1", 0))
        self.addCleanup(server.close)
        cases = [
            f"socket.socket().connect({server.getsockname()!r})",
            "bool(socket.getaddrinfo('127.0.0.1', 1, flags=socket.AI_NUMERICHOST))",
            "subprocess.call(['true'])",
            "os.system('true')",
            "webbrowser.open('page')",
        ]
        source = looping("import os, socket, subprocess, webbrowser", attempts(cases))
        refused = ["ConnectionRefusedError", "ConnectionRefusedError", "PermissionError", 1, False]
        unseen = self.play(source, BROWSER="true")
        live = self.play(source, TICKSCOPE_WORKER="paused", SDL_VIDEODRIVER="dummy", SDL_AUDIODRIVER="dummy", BROWSER="true")
        for game, request, expected in [
            (unseen, "resume", refused),
            (live, "input", refused),
            (live, "resume", [None, True, 0, 0, True]),
            (live, "pause", refused),
        ]:
            game.ask(request), game.step()
            self.assertEqual(game.state()["results"], expected)

"""Measures a minute of a Godot or LÖVE game, in CPU time over all processes. It needs Linux and a display.

Usage: engines.py TICKSCOPE GAME [PART…]. GAME is one of `GAMES`, and `godot` or `love` is on the path.
"""

from __future__ import annotations

import ctypes
import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
SHIMS = HERE.parents[1] / "crates/external/shims"
PR_SET_CHILD_SUBREAPER = 36
# Each move takes this many steps, and its key is down for all but the last two.
MOVE_STEPS = 16
# Vulkan in software is too slow for pictures.
OVERRIDES = '[debug]\nfile_logging/enable_file_logging.pc=false\n[rendering]\nrenderer/rendering_method="gl_compatibility"\n'


class Game(NamedTuple):
    rate: int
    menu_key: str
    menu_taps: range
    moves: str
    player: str


GAMES = {
    "platformer": Game(120, "", range(0), "move_right shoot move_left move_left move_right jump", "Level.Player.position.x"),
    "dodge_the_creeps": Game(60, "start_game", range(10, 3600, 200), "move_left move_up move_right move_down", "Player.position.x"),
    "squash_the_creeps": Game(120, "ui_accept", range(10, 7200, 200), "move_left move_right jump", "Player.position.x"),
    "mrrescue": Game(60, "Enter", range(5, 25, 5), "Left D Right S", "player.x"),
    "mari0": Game(60, "Enter", range(200, 400, 100), "D A Space", "objects.player.1.x"),
}


def words_at(game: Game, step: int) -> list[str]:
    words = [sign + game.menu_key for sign, at in (("+", step), ("-", step - 1)) if at in game.menu_taps]
    moves, sign = game.moves.split(), {1: "+", MOVE_STEPS - 1: "-"}.get(step % MOVE_STEPS)
    return words + [sign + moves[step // MOVE_STEPS % len(moves)]] if sign and step >= 30 * MOVE_STEPS else words


def cpu_seconds(*command: str | Path, requests: str = "") -> float:
    """Workers that outlast their parent by a moment count too."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run(command, input=requests, text=True, capture_output=True)
    # A Godot worker kills itself when its input ends.
    if done.returncode > 0 or '@tickscope {"error"' in done.stdout:
        sys.exit(done.stdout[-2000:] + done.stderr)
    with suppress(ChildProcessError):
        while True:
            os.wait()
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def report_steps(game: Game, steps: list[list[str]], is_godot: bool) -> None:
    engine: list[str | Path] = ["love"]
    worker: list[str | Path] = [SHIMS / "love", "game"]
    bare: list[str | Path] = ["bare"]
    if is_godot:
        engine = ["godot", "--headless", "--path", "game", "--fixed-fps", str(game.rate), "--script"]
        worker, bare = [SHIMS / "godot/main.gd"], [HERE / "bare_godot.gd"]
    else:
        shutil.copytree("game", "bare")
        with open("bare/main.lua", "a") as main:
            main.write("\n" + (HERE / "bare_love.lua").read_text())

    def seconds(lines: list[str], request: str | None) -> float:
        folder = tempfile.mkdtemp(dir=Path.cwd())
        Path(folder, "words").write_text("\n".join(lines))
        variables = [f"{it}={folder}" for it in ("TICKSCOPE_FOLDER", "TICKSCOPE_SAVES", "TICKSCOPE_DATA_HOME")]
        variables += [f"BENCH_WORDS={folder}/words", "TICKSCOPE_WORKER=unseen", "TICKSCOPE_DRAWS=0", "SDL_VIDEODRIVER=offscreen"]
        if request is None:
            return cpu_seconds("env", *variables, *engine, *bare)
        return cpu_seconds("env", *variables, *engine, *worker, requests="".join(f"step {it}\n{request}\n" for it in lines))

    lines = [" ".join(words) for words in steps]
    for name, request in (("bare", None), ("in a trial", "get " + json.dumps(game.player.split("."))), ("with its state", "state")):
        print(f"A step, {name}: {(seconds(lines, request) - seconds(['', ''], request)) / len(lines) * 1000:.3f} ms", flush=True)


def report_commands(tickscope: Path, game: Game, steps: list[list[str]], parts: list[str]) -> None:
    items = [[f'{"Press" if it[0] == "+" else "Release"}("{it[1:]}")' for it in words] + ["Frames(1)"] for words in steps]
    Path("minute.ron").write_text(f"(script: [{', '.join(it for step in items for it in step)}])")
    cpu_seconds(tickscope, "run", "./game", "--scenario", "minute.ron", "--out", "minute.tick")
    print(f"The file: {Path('minute.tick').stat().st_size / 1e6:.1f} MB", flush=True)
    key = game.moves.split()[-1]
    press = max(step for step, words in enumerate(steps[: -game.rate], 1) if "+" + key in words)
    for name, *options in (["verify"], ["show", "--picture", "end.png"], ["why", "--press", f"{key}@{press}"]):
        if name in parts:
            print(f"{name}: {cpu_seconds(tickscope, name, 'minute.tick', '--game', 'game', *options):.1f} s", flush=True)


def main() -> None:
    tickscope, source = Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve()
    game, parts = GAMES[source.stem], sys.argv[3:] or ["steps", "verify", "show", "why"]
    steps = [words_at(game, step) for step in range(1, 60 * game.rate + 1)]
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ.update(HOME=scratch, XDG_DATA_HOME=scratch, ALSOFT_DRIVERS="null", TICKSCOPE_SHIMS=str(SHIMS))
        if source.is_dir():
            shutil.copytree(source, "game")
        else:
            shutil.unpack_archive(source, "game", "zip")
        is_godot = Path("game/project.godot").exists()
        if is_godot:
            Path("game/override.cfg").write_text(OVERRIDES)
            cpu_seconds("godot", "--headless", "--path", "game", "--import")
        if "steps" in parts:
            report_steps(game, steps, is_godot)
        if parts != ["steps"]:
            report_commands(tickscope, game, steps, parts)


main()

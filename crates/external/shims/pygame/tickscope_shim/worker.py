"""Answers requests between steps."""

from __future__ import annotations

import json
import os
import traceback
from typing import Any

from . import config, display, fork, launch, lines, link, live, pads, paths, roots, sources, state, threads, timing, words

_reader = state.Reader()
_has_spoken = False


def _first_line() -> dict[str, Any]:
    name = os.path.splitext(os.path.basename(launch.SCRIPT))[0]
    if name in ("main", "__main__", "game", "run", "run_game"):
        name = os.path.basename(launch.GAME_FOLDER) or name
    line = {
        "name": name,
        "rate": timing.frame_rate,
        "inputs": words.named_in_source(),
        "screen": display.screen_size(),
        "config": config.defaults,
        "sources": sorted(map(os.path.abspath, sources.paths)),
        "abilities": ["get", "set", "config", "reads", "lines", "picture", "input"] + ["fork"] * fork.IS_POSSIBLE,
    }
    return {key: value for key, value in line.items() if value is not None}


def _answer(verb: str, rest: str) -> dict[str, Any] | str | None:
    if verb == "get":
        return paths.get(json.loads(rest))
    if verb == "state":
        return _reader.read(map(int, rest.split()))
    if verb == "input":
        return live.read_input()
    if verb == "picture":
        width, path = rest.split(" ", 1)
        return display.write_picture(int(width), path)
    if verb == "fork":
        return fork.fork(*json.loads(rest))
    if verb == "set":
        return paths.set_value(*json.loads(rest))
    if verb == "reads":
        return {"reads": config.take_reads()}
    if verb == "config":
        config.change(rest)
    elif verb == "lines":
        lines.prepare(rest)
    elif verb == "watch":
        lines.watch(json.loads(rest))
    elif verb in ("pause", "resume"):
        live.set_playing(verb == "resume")
    else:
        return {"refused": f"there is no request `{verb}`"}
    return {}


def serve(step_answer: dict[str, Any]) -> None:
    """Answers the step that has ended, and all requests up to the next one, whose input it applies."""
    global _has_spoken
    threads.is_between_steps = True
    try:
        link.send({**step_answer, **lines.end_step()} if _has_spoken else _first_line())
        _has_spoken = True
        while True:
            verb, _, rest = link.read().partition(" ")
            if verb == "step":
                break
            answer = _answer(verb, rest)
            if answer is not None:
                link.send(answer)
            roots.let_go()
        if pads.are_read():
            pads.plugged_in()
        words.apply(rest.split())
        lines.begin_step()
    except Exception as error:
        # The game must not get to catch this.
        link.fail(f"{type(error).__name__} in Tickscope's shim: {error}\n{traceback.format_exc()}")
    threads.is_between_steps = False

"""Answers `lines` and `watch`: notes each line of the game's that the next step runs."""

from __future__ import annotations

import ast
import dis
import functools
import linecache
import os
import sys
from types import CodeType, FrameType
from typing import Any, Iterator

from . import launch, paths, roots, sources, values

_MOST_LINES = 500_000
_LINES_AROUND = 3


def _game_frames(frame: FrameType | None) -> list[FrameType]:
    """From this one outwards."""
    frames = []
    while frame:
        if frame.f_code.co_filename in sources.paths:
            frames.append(frame)
        frame = frame.f_back
    return frames


def _file_name(path: str) -> str:
    folder = os.path.dirname(launch.SCRIPT)
    return os.path.relpath(path, folder).replace(os.sep, "/") if launch.is_under(path, folder) else os.path.abspath(path)


@functools.lru_cache(maxsize=None)
def _bound_names(code: CodeType, _path: str) -> set[object]:
    stores = (op.argval for op in dis.get_instructions(code) if op.opname.startswith(("STORE_", "DELETE_")))
    return {name for stored in stores for name in (stored if isinstance(stored, tuple) else [stored])}


def _is_plain_read(node: ast.AST) -> bool:
    is_read = isinstance(node, (ast.Name, ast.Attribute, ast.Subscript)) and isinstance(node.ctx, ast.Load)
    return is_read and not any(isinstance(part, (ast.Call, ast.Await, ast.Yield, ast.NamedExpr)) for part in ast.walk(node))


def _reads(node: ast.AST, line: int) -> Iterator[ast.expr]:
    if isinstance(node, ast.expr) and node.lineno == line and _is_plain_read(node):
        yield node
    else:
        for child in ast.iter_child_nodes(node):
            yield from _reads(child, line)


def _stop(frame: FrameType) -> dict[str, Any]:
    text, line = linecache.getlines(frame.f_code.co_filename), frame.f_lineno
    source, read = "".join(text), {}
    for node in _reads(ast.parse(source), line):
        try:
            shown = values.leaf(eval(compile(ast.Expression(node), "", "eval"), frame.f_globals, frame.f_locals))
        except Exception:
            continue  # The line need not get as far as reading it.
        if shown is not values.HAS_PARTS and not isinstance(shown, dict):
            read[ast.get_source_segment(source, node)] = shown
    stack = [{"file": _file_name(it.f_code.co_filename), "line": it.f_lineno, "function": it.f_code.co_name} for it in _game_frames(frame)]
    first = max(1, line - _LINES_AROUND)
    return {"stack": stack, "values": read, "first": first, "source": [it.rstrip() for it in text[first - 1 : line + _LINES_AROUND]]}


class _Watch:
    """Finding a top-level name is slow, so that is done only in code that binds such a name."""

    def __init__(self, path: list[str | int]) -> None:
        self.path = path
        # A function that is called in the step must not take the name with one of its locals.
        self.frames = _game_frames(sys._getframe()) if roots.holder(str(path[0])) else None
        self.find()
        self.answer = self.read()

    def find(self) -> None:
        roots.only_frames = self.frames
        self.anchor, self.known = paths.first_object(self.path)
        roots.only_frames = None
        roots.let_go()

    def read(self) -> dict[str, Any]:
        return paths.get_below(self.anchor, self.path[self.known :])


class _Tracer:
    def __init__(self, stops: set[int]) -> None:
        self.wanted_stops = stops
        self.watches: list[_Watch] = []
        self.files: dict[str, int] = {}
        self.lines: list[int] = []
        self.changes: list[dict[str, Any]] = []
        self.stops: list[dict[str, Any]] = []
        self.last_code: CodeType | None = None

    def look_for_changes(self) -> None:
        code = self.last_code
        for number, it in enumerate(self.watches if code else ()):
            if code and not _bound_names(code, code.co_filename).isdisjoint(it.path[: it.known]):
                it.find()
            answer = it.read()
            # NaN is not equal to itself.
            if answer != it.answer and repr(answer) != repr(it.answer):
                it.answer = answer
                self.changes.append({"line": len(self.lines) // 3 - 1, "path": number, **answer})

    def note(self, frames: list[FrameType]) -> None:
        self.look_for_changes()
        frame = frames[0]
        self.last_code = frame.f_code
        entry = [self.files.setdefault(frame.f_code.co_filename, len(self.files)), frame.f_lineno, len(frames)]
        if entry != self.lines[-3:] and len(self.lines) < 3 * _MOST_LINES:
            if len(self.lines) // 3 in self.wanted_stops:
                self.stops.append(_stop(frame))
            self.lines += entry

    def trace(self, frame: FrameType, event: str, _: object) -> Any:
        if frame.f_code.co_filename not in sources.paths:
            return None
        if event == "line":
            self.note(_game_frames(frame))
        elif event == "return" and (callers := _game_frames(frame.f_back)):
            self.note(callers)
        # Before 3.13, Python copies this back into the frame, and reading a state has emptied it.
        _ = frame.f_locals
        return self.trace

    def answer(self) -> dict[str, Any]:
        self.look_for_changes()
        for number, it in enumerate(self.watches):
            # It may have been bound in a way that was not noticed, such as by `setattr`.
            if repr(paths.get(it.path)) != repr(it.answer):
                self.changes = [change for change in self.changes if change["path"] != number]
        roots.let_go()
        if len(self.lines) >= 3 * _MOST_LINES:
            return {}
        return {"files": list(map(_file_name, self.files)), "lines": self.lines, "changes": self.changes, "stops": self.stops}


_tracer: _Tracer | None = None


def prepare(stops: str) -> None:
    global _tracer
    _tracer = _Tracer(set(map(int, stops.split())))


def watch(path: list[str | int]) -> None:
    if _tracer:
        _tracer.watches.append(_Watch(path))


def begin_step() -> None:
    if _tracer:
        running = _game_frames(sys._getframe())
        for frame in running:
            frame.f_trace = _tracer.trace
        if running:
            _tracer.note(running)
        sys.settrace(_tracer.trace)


def end_step() -> dict[str, Any]:
    """What the step's answer gains."""
    global _tracer
    tracer, _tracer = _tracer, None
    if not tracer:
        return {}
    sys.settrace(None)
    return tracer.answer()

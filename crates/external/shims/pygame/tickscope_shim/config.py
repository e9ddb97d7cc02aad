"""The game's constants: the numbers and bools that its modules assign to upper-case names."""

from __future__ import annotations

import builtins
import dis
import functools
import math
import sys
from types import CodeType, FrameType
from typing import Any

from . import launch, sources
from .sources import Source

_NUMBERS = (bool, int, float)

# As the source has them.
defaults: dict[str, float] = {}
_places: dict[str, tuple[Source, str]] = {}
_changes: dict[str, str] = {}
_called: set[CodeType] = set()


def _parse(text: str) -> dict[str, str]:
    return dict(word.split("=", 1) for word in text.split() if "=" in word)


def _value(key: str) -> float:
    default, text = defaults[key], _changes.get(key)
    if text is None:
        return default
    if text in ("true", "false"):
        return text == "true"
    number = float(text)
    if type(default) is float or not number.is_integer():
        return number
    return int(text) if text.lstrip("-").isdecimal() else int(number)


def _note_assignment(module: str, name: str) -> None:
    """Runs right after the assignment, so a change has the effect that an edit of the source would have."""
    source = sources.modules[module]
    value = source.globals.get(name)
    if type(value) in _NUMBERS and value is not None and abs(value) < 2**63 and math.isfinite(value):
        key = name if module == "__main__" else f"{module}.{name}"
        defaults[key], _places[key] = value, (source, name)
        value = source.globals[name] = _value(key)
    if is_plain(value):
        source.constants[name] = value


def is_plain(value: Any) -> bool:
    return type(value) in (*_NUMBERS, str) or (type(value) is tuple and all(map(is_plain, value)))


def change(text: str) -> None:
    """Rebinds constants in the middle of a run, also in the modules that imported them."""
    global _changes
    before = {key: _value(key) for key in defaults}
    _changes = _parse(text)
    for key, (owner, name) in _places.items():
        value = _value(key)
        if value == before[key]:
            continue
        old = owner.globals.get(name)
        for source in sources.modules.values():
            is_copy = name in source.imported and name not in source.assigned and source.globals.get(name) is old
            if source is owner or is_copy:
                source.globals[name] = value
        owner.constants[name] = value


@functools.lru_cache(maxsize=None)
def _loaded_names(code: CodeType, _path: str) -> set[str]:
    return {op.argval for op in dis.get_instructions(code) if op.opname in ("LOAD_NAME", "LOAD_GLOBAL", "LOAD_ATTR", "IMPORT_FROM")}


def _note_call(frame: FrameType, event: str, _: object) -> None:
    if event == "call":
        _called.add(frame.f_code)


def take_reads() -> list[str]:
    """The constants that code which has run since the last call may have read."""
    sys.setprofile(None)
    names = {name for code in _called if code.co_filename in sources.paths for name in _loaded_names(code, code.co_filename)}
    _called.clear()
    # The functions that are running now go on without being called.
    frame: FrameType | None = sys._getframe()
    while frame:
        _called.add(frame.f_code)
        frame = frame.f_back
    sys.setprofile(_note_call)
    return [key for key, (_, name) in _places.items() if name in names]


def install() -> None:
    _changes.update(_parse(launch.CONFIG))
    vars(builtins)["__tickscope_constant__"] = _note_assignment

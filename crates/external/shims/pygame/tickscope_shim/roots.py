"""The top level of a state: the script's globals, the locals of running functions, and the other modules."""

from __future__ import annotations

import ctypes
import functools
import sys
from types import FrameType, FunctionType, ModuleType
from typing import Any, Iterator

from . import config, sources
from .sources import Source
from .values import Fields

_ABSENT = object()
_IS_FUNCTION = 1  # CO_OPTIMIZED

# These are refilled rather than made anew, so that each keeps its number from state to state.
_fields: dict[object, Fields] = {}
_filled: list[Fields] = []
# For each module and class, the names that may hold data, and what its keys were when they were listed.
_names_in_modules: dict[Source, tuple[object, dict[str, bool]]] = {}
_names_in_classes: dict[type, tuple[int, list[str]]] = {}
# If set, the locals of all other running functions are left out.
only_frames: list[FrameType] | None = None


def _refill(key: object, content: dict[str, Any], assign: Any) -> Fields:
    fields = _fields.get(key)
    if fields is None:
        fields = _fields[key] = Fields()
    fields.clear()
    fields.update(content)
    fields.assign = assign
    _filled.append(fields)
    return fields


def let_go() -> None:
    """Keeps nothing of the game's alive, once a request has been answered."""
    while _filled:
        fields = _filled.pop()
        fields.clear()
        fields.assign = None


def _is_dunder(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def _is_class_data(name: str, value: Any) -> bool:
    if type(value) is FunctionType:
        return bool(value.__name__ != name) and not _is_dunder(name)
    is_descriptor = any("__get__" in vars(base) for base in type(value).__mro__)
    return not (is_descriptor or _is_dunder(name) or name in ("_abc_impl", "_is_protocol", "_fields", "_field_defaults"))


def _class_fields(kind: Any) -> Fields | None:
    members = type.__getattribute__(kind, "__dict__")
    known = _names_in_classes.get(kind)
    if not known or known[0] != len(members):
        names = [] if "_member_map_" in members else [name for name, value in members.items() if _is_class_data(name, value)]
        known = _names_in_classes[kind] = (len(members), names)
    if not known[1]:
        return None
    return _refill(kind, {name: members[name] for name in known[1] if name in members}, functools.partial(type.__setattr__, kind))


def _global_names(source: Source) -> dict[str, bool]:
    """Each name that may hold data, and whether it is that of a constant or a class."""
    keys = (len(source.globals), next(reversed(source.globals), None))
    known = _names_in_modules.get(source)
    if not known or known[0] != keys:
        hidden = (source.imported | source.functions) - source.assigned - source.classes
        names = (name for name in source.globals if name not in hidden and not _is_dunder(name))
        known = _names_in_modules[source] = (keys, {name: name.isupper() or name in source.classes for name in names})
    return known[1]


def _shown(source: Source, name: str) -> object:
    value = source.globals.get(name, _ABSENT)
    # A constant is left out for as long as it is constant. Otherwise every change of the config would differ at step 0.
    if type(value) is ModuleType or (source.constants.get(name, _ABSENT) is value and name not in source.variables):
        return _ABSENT
    if name in source.classes and issubclass(type(value), type):
        return _class_fields(value) or _ABSENT
    return value


def _globals(source: Source) -> dict[str, Any]:
    own = source.globals
    return {
        name: value
        for name, is_special in _global_names(source).items()
        if (value := _shown(source, name) if is_special else own.get(name, _ABSENT)) is not _ABSENT and type(value) is not ModuleType
    }


def _running_functions() -> list[FrameType]:
    frames = []
    frame: FrameType | None = sys._getframe()
    while frame:
        code = frame.f_code
        if code.co_filename in sources.paths and code.co_flags & _IS_FUNCTION and code.co_name.isidentifier():
            frames.append(frame)
        frame = frame.f_back
    return [frame for frame in reversed(frames) if only_frames is None or frame in only_frames]


def _locals(frame: FrameType) -> dict[str, Any]:
    snapshot = frame.f_locals
    found = {name: value for name in sorted(snapshot) if type(value := snapshot[name]) is not ModuleType and name != "__class__"}
    if sys.version_info < (3, 13):
        # The frame would keep this copy, and so keep alive what the game drops.
        snapshot.clear()
    return found


def _assign_local(frame: FrameType, name: str, value: object) -> None:
    frame.f_locals[name] = value
    if sys.version_info < (3, 13):
        ctypes.pythonapi.PyFrame_LocalsToFast(ctypes.py_object(frame), 0)


def _module_tree() -> dict[str, Any]:
    """The game's other modules, nested as their packages are. Those that hold no data are left out."""
    contents: dict[str, dict[str, Any]] = {"": {}}
    for name, source in list(sources.modules.items()):
        if name != "__main__" and (content := _globals(source)):
            contents[name] = content
    for name in list(contents):
        while name := name.rpartition(".")[0]:
            contents.setdefault(name, {})
    for name in sorted(contents, key=lambda name: (-name.count("."), name)):
        if name:
            owner = sources.modules[name].globals if name in sources.modules else {}
            package, _, last = name.rpartition(".")
            contents[package].setdefault(last, _refill(name, contents[name], owner.__setitem__))
    return contents[""]


def _layers() -> Iterator[Fields]:
    """The top level, in layers that have no name in common."""
    main = sources.modules["__main__"]
    taken = _globals(main)
    yield _refill("globals", taken, main.globals.__setitem__)

    shadowed = []
    for depth, frame in enumerate(_running_functions()):
        assign = functools.partial(_assign_local, frame)
        local = _locals(frame)
        if hidden := {name: value for name, value in local.items() if name in taken and not _is_same(value, taken[name])}:
            shadowed.append((frame.f_code.co_name, _refill(("shadowed", depth), hidden, assign)))
        fresh = {name: value for name, value in local.items() if name not in taken}
        taken.update(fresh)
        yield _refill(("locals", depth), fresh, assign)

    rest: dict[str, Any] = {}
    for suffix, groups in (("_module", _module_tree().items()), ("_function", shadowed)):
        for name, fields in groups:
            while name in taken or name in rest:
                name += suffix
            rest[name] = fields
    yield _refill("groups", rest, None)


def _is_same(first: object, second: object) -> bool:
    return first is second or (type(first) is type(second) and config.is_plain(first) and config.is_plain(second) and first == second)


def everything() -> dict[str, Any]:
    return {name: value for layer in _layers() for name, value in layer.items()}


def holder(name: str) -> Fields | None:
    """The layer of the top level that has this name."""
    main = sources.modules["__main__"]
    # A trial asks after each step, so the usual case is spared the rest.
    if name in _global_names(main) and (value := _shown(main, name)) is not _ABSENT:
        return _refill("globals", {name: value}, main.globals.__setitem__)
    return next((layer for layer in _layers() if name in layer), None)

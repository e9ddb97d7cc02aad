"""Answers `get` and `set`, by walking the same parts that a state shows."""

from __future__ import annotations

import collections
import enum
from typing import Any

from . import roots, values
from .values import HAS_PARTS, Fields, Items, Map, Members

_MISSING = object()


class _NeedsState(Exception):
    """Only the whole state can tell: for one, Tickscope gives the members of a set their order."""


def _child(value: object, key: str | int) -> object:
    shown = values.leaf(value)
    if shown is HAS_PARTS:
        content = values.parts(value).content
    elif type(shown) is list:
        content = value
    else:
        return _MISSING
    if type(content) is Members:
        raise _NeedsState
    if isinstance(content, dict):
        # Tickscope rewrites a key that holds a path or a secret.
        if type(content) is Map and str(key) not in content and ("<" in str(key) or "~" in str(key)):
            raise _NeedsState
        return content.get(str(key), _MISSING)
    return content[key] if isinstance(key, int) and 0 <= key < len(content) else _MISSING


def _walk(path: list[str | int]) -> list[object]:
    """The holder of the first name, and then each value on the way. The last is `_MISSING` if the path leads nowhere."""
    if not path:
        raise _NeedsState
    trail: list[object] = [roots.holder(str(path[0])) or Fields()]
    for key in path:
        trail.append(_child(trail[-1], key))
    return trail


def first_object(path: list[str | int]) -> tuple[object, int]:
    """The first value on the way that is the game's own, and how many keys lead to it."""
    value: object = roots.holder(str(path[0])) or Fields()
    known = 0
    while type(value) is Fields and known < len(path):
        value, known = _child(value, path[known]), known + 1
    return value, known


def get(path: list[str | int]) -> dict[str, Any]:
    return get_below(roots.holder(str(path[0])) or Fields(), path) if path else {}


def get_below(value: object, keys: list[str | int]) -> dict[str, Any]:
    try:
        for key in keys:
            value = _child(value, key)
    except _NeedsState:
        return {}
    if value is _MISSING:
        return {"missing": True}
    shown = values.leaf(value)
    return {} if shown is HAS_PARTS or isinstance(shown, (dict, list)) else {"value": shown}


def _like(old: Any, new: Any) -> object:
    """The new value as the old one's type, where JSON cannot say it."""
    if issubclass(type(old), enum.Enum):
        members = type(old).__members__
        if new not in members:
            raise ValueError(f"{type(old).__name__} has no member {new}")
        return members[new]
    if type(old) is float and type(new) is int:
        return float(new)
    return int(new) if type(old) is int and type(new) is float and new.is_integer() else new


def _assign(trail: list[Any], path: list[Any], new: object) -> None:
    """Sets `path[-1]` of `trail[-1]`."""
    owner, key = trail[-1], path[-1]
    content = values.parts(owner).content
    if type(owner) is Items:
        owner = owner.owner
    kind: Any = type(owner)
    if kind is Fields and not getattr(owner, "assign", None):
        raise TypeError("an entry of a dict whose keys are objects cannot be set")
    if kind is Fields:
        owner.assign(key, new)
    elif issubclass(kind, tuple):
        items = list(tuple.__iter__(owner))
        items[kind._fields.index(key) if isinstance(key, str) else key] = new
        _assign(trail[:-1], path[:-1], tuple.__new__(kind, items))
    elif type(content) is Map:
        dict.__setitem__(owner, list(owner.keys())[list(content).index(str(key))], new)
    elif isinstance(content, dict):
        if key == "class":
            raise TypeError("an object's class is not a value")
        attributes = values.attributes(owner)
        if key in attributes:
            attributes[key] = new
        elif issubclass(kind, tuple(values.NUMBER_FIELDS)) and not isinstance(new, (int, float)):
            raise TypeError("this must be a number")
        else:
            # A slot, or a number of a rect or a vector.
            next(vars(base)[key] for base in kind.__mro__ if key in vars(base)).__set__(owner, new)
    elif issubclass(kind, (list, collections.deque)):
        (list if issubclass(kind, list) else collections.deque).__setitem__(owner, key, new)
    else:
        owner[key] = new


def set_value(path: list[str | int], new: object) -> dict[str, Any]:
    try:
        *trail, old = _walk(path)
        if old is _MISSING:
            return {"refused": "the state has no such value"}
        shown = values.leaf(old)
        if shown is HAS_PARTS or isinstance(shown, (dict, list)):
            return {"refused": "only a number, a bool or a text can be set"}
        _assign(trail, path, _like(old, new))
    except _NeedsState:
        return {"refused": "a member of a set cannot be set"}
    except (AttributeError, OverflowError, StopIteration, TypeError, ValueError) as error:
        return {"refused": str(error) or "this value cannot be set"}
    return {}

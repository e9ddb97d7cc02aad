"""Hashes the game's objects by a serial number. By address, a set of them would have another order in each process."""

from __future__ import annotations

import builtins
import itertools
import weakref
from typing import Any

import pygame

from . import sources

_next_serial = itertools.count().__next__
# By id. The weak reference removes the entry before the id can be used again.
_serials: dict[int, tuple[int, object]] = {}


def _hash(value: Any) -> int:
    key = id(value)
    if known := _serials.get(key):
        return known[0]
    # A class may be mixed with one that hashes by value.
    inherited = next(method for base in type(value).__mro__ if (method := vars(base).get("__hash__", _hash)) is not _hash)
    if inherited is not object.__hash__:
        return int(inherited(value))
    _serials[key] = (_next_serial(), weakref.ref(value, lambda _: _serials.pop(key)))
    return _serials[key][0]


def _pin(kind: Any) -> None:
    if issubclass(type(kind), type) and kind.__weakrefoffset__ and kind.__hash__ is object.__hash__ and not issubclass(kind, type):
        type.__setattr__(kind, "__hash__", _hash)


def install() -> None:
    vars(builtins)["__tickscope_class__"] = lambda module, name: _pin(sources.modules[module].globals.get(name))
    _pin(pygame.sprite.Sprite)
    _pin(pygame.sprite.AbstractGroup)

"""How one Python value looks in a state. Nothing here runs the game's code."""

from __future__ import annotations

import array
import collections
import datetime
import decimal
import enum
import functools
import gc
import os
import pathlib
import re
import sys
import threading
import types
import zlib
from typing import Any, Callable, Collection, Dict, Iterator, List, Sequence

import pygame

from . import sources

# `leaf` gives this for a value that has parts.
HAS_PARTS = object()
_LONGEST_INLINE_TUPLE = 16
_LONGEST_ARRAY = 1024
_SHOWN_AS_TEXT = (complex, range, decimal.Decimal, datetime.date, datetime.datetime, datetime.timedelta)
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]{6,}")

_RECTS = (pygame.Rect, getattr(pygame, "FRect", pygame.Rect))
NUMBER_FIELDS: dict[type, str] = {**dict.fromkeys(_RECTS, "xywh"), pygame.Vector2: "xy", pygame.Vector3: "xyz", pygame.Color: "rgba"}
_GROUP_BOOKKEEPING = {
    "spritedict", "lostsprites", "_spritelist", "_spritelayers", "_default_layer", "_GroupSingle__sprite",
    "_clip", "_use_update", "_time_threshold", "_bgd",
}  # fmt: skip
# pygame-ce keeps these behind properties.
_SPRITE_FIELDS = {"_Sprite__image": "image", "_Sprite__rect": "rect"}

_has_met_finalizer = False


class Fields(Dict[str, Any]):
    """Named values that are no object of the game's, such as a module's globals. `assign` sets the real one."""

    __slots__ = ("assign",)
    assign: Callable[[str, object], object] | None


class Map(Dict[str, Any]):
    """Entries whose keys may come and go."""


class Members(List[Any]):
    """Those of a set."""


class Parts:
    """What a value holds, and how to tell later whether that has changed."""

    __slots__ = ("content", "measures", "views")

    def __init__(self, content: Any, *views: Collection[Any], measures: Sequence[Callable[[], object]] = ()) -> None:
        # A `Map`, `Members`, a dict of fields or a sequence. Its items are the game's own values.
        self.content = content
        # Live collections. The value is unchanged while they yield the very same objects…
        self.views = views
        # …and these return something equal.
        self.measures = measures


def must_let_go() -> bool:
    """Whether the game might notice if what has been read since the last call were kept alive."""
    global _has_met_finalizer
    has_met, _has_met_finalizer = _has_met_finalizer, False
    return has_met or "weakref" in sources.names


def _note_finalizer() -> None:
    global _has_met_finalizer
    _has_met_finalizer = True


def _opaque(name: str) -> dict[str, str]:
    return {"@opaque": name}


def text(value: str) -> str:
    """The text without what would differ in another process."""
    if " at 0x" in value:
        value = _ADDRESS.sub("", value)
    return value if value.isascii() else value.encode(errors="replace").decode()


def _integer(value: int) -> int | str:
    return value if -(2**63) <= value < 2**63 else hex(value)


def _checksum(name: str, data: Any) -> str:
    return f"{name} {zlib.crc32(data):08x}"


def _tuple(value: tuple[Any, ...]) -> Any:
    if len(value) > _LONGEST_INLINE_TUPLE or tuple in map(type, value):
        return HAS_PARTS
    items = [LEAF_READERS[type(item)](item) for item in value]
    return HAS_PARTS if HAS_PARTS in items else items


def _pixels(_: object) -> dict[str, str]:
    # Its surface stays locked for as long as it lives.
    _note_finalizer()
    return _opaque("pixels")


def _numpy_array(value: Any) -> Any:
    owner = value
    while issubclass(type(owner), _numpy_type("ndarray")):
        owner = _numpy_type("ndarray").base.__get__(owner)
    owner = owner.obj if type(owner) is memoryview else owner
    return _pixels(value) if type(owner) is pygame.BufferProxy else HAS_PARTS


def _enum(value: enum.Enum) -> Any:
    members = attributes(value)
    return members.get("_name_") or leaf(members.get("_value_"))


def _function(value: Any) -> dict[str, str]:
    function = value.__func__ if type(value) is types.MethodType else value
    return _opaque(f"function {function.__name__}" if type(function) is types.FunctionType else "function")


def _numpy_type(name: str) -> Any:
    return getattr(sys.modules.get("numpy"), name, ())


def _leaf_reader(kind: type) -> Callable[[Any], Any]:
    readers: list[tuple[Any, Callable[[Any], Any]]] = [
        (enum.Enum, _enum),
        (int, lambda value: _integer(int.__index__(value))),
        (float, float.__float__),
        (str, lambda value: text(str.__str__(value))),
        (bytes, lambda value: _checksum("bytes", value)),
        ((pygame.PixelArray, pygame.BufferProxy), _pixels),
        (_numpy_type("ndarray"), _numpy_array),
        ((_numpy_type("number"), _numpy_type("bool_")), lambda value: leaf(value.item()) if value.itemsize <= 8 else str(value)),
        (type, lambda value: _opaque("class " + type.__getattribute__(value, "__name__"))),
        ((types.FunctionType, types.MethodType, types.BuiltinFunctionType, staticmethod, functools.partial), _function),
    ]
    for base, reader in readers:
        if issubclass(kind, base):
            return reader
    if kind.__module__ == f"{__package__}.keyboard":
        return lambda _: _opaque("ScancodeWrapper")
    if _parts_reader(kind):
        return lambda _: HAS_PARTS
    if issubclass(kind, pathlib.PurePath):
        return lambda value: text(str(value)).replace(os.sep, "/")
    if kind in _SHOWN_AS_TEXT or kind.__module__ in ("fractions", "uuid"):
        return str
    return lambda _: _opaque(kind.__name__)


class _LeafReaders(Dict[type, Callable[[Any], Any]]):
    def __missing__(self, kind: type) -> Callable[[Any], Any]:
        reader = self[kind] = _leaf_reader(kind)
        return reader


LEAF_READERS = _LeafReaders({bool: bool, float: float, int: _integer, str: text, tuple: _tuple, type(None): lambda _: None})


def leaf(value: object) -> Any:
    """The value as JSON if it can never change, or cannot be read. Otherwise `HAS_PARTS`."""
    return LEAF_READERS[type(value)](value)


def attributes(value: object) -> dict[str, Any]:
    return object.__getattribute__(value, "__dict__") if type(value).__dictoffset__ else {}


def _key_name(key: object) -> str | None:
    """The name of a map's entry, or None if the key has no name that would be the same in every run."""
    shown = leaf(key)
    if type(shown) is list:
        return None if dict in map(type, shown) else ",".join(map(str, shown))
    if type(shown) is dict:
        return shown["@opaque"][6:] if issubclass(type(key), type) else None
    return None if shown is HAS_PARTS else str(shown)


def _read_dict(value: Any) -> Parts:
    # An OrderedDict keeps its order beside that of the dict.
    base: Any = collections.OrderedDict if issubclass(type(value), collections.OrderedDict) else dict
    keys, items = base.keys(value), base.values(value)
    named: dict[Any, object] = dict(zip(map(_key_name, keys), items))
    if "TICKSCOPE_FOLDER" in named:
        return Parts({"class": "environ"}, keys)
    if None in named or len(named) < len(keys):
        return Parts([Fields(key=key, value=item) for key, item in zip(keys, items)], keys, items)
    return Parts(Map(named), keys, items)


class _View:
    """A collection, read through its base class so that no method of the game's is called."""

    def __init__(self, base: Any, value: object) -> None:
        self._base, self._value = base, value

    def __iter__(self) -> Any:
        return self._base.__iter__(self._value)

    def __len__(self) -> int:
        return int(self._base.__len__(self._value))


def _read_collection(base: type, value: Any) -> Parts:
    view: Any = value if type(value) is base else _View(base, value)
    content = Members(view) if base in (set, frozenset) else view if type(view) is list else list(view)
    return Parts(content) if base in (tuple, frozenset) else Parts(content, view)


def _read_named_tuple(value: Any) -> Parts:
    return Parts(dict(zip(type(value)._fields, tuple.__iter__(value))))


def _read_numbers(base: type, value: Any) -> Parts:
    names = NUMBER_FIELDS[base]

    def measure() -> list[float]:
        return [vars(base)[name].__get__(value) for name in names]

    # Adding 0 turns -0.0 into 0.0, which the measure cannot tell apart.
    return Parts({name: number + 0 for name, number in zip(names, measure())}, measures=[measure])


def _read_buffer(value: Any) -> Parts:
    """A bytearray, an array or one of numpy's."""
    if issubclass(type(value), _numpy_type("ndarray")):
        plain = _numpy_type("ndarray").view(value, _numpy_type("ndarray"))
        if plain.dtype.hasobject:
            return Parts(plain.tolist() if plain.ndim else [plain.item()], measures=[object])
        if plain.ndim and plain.size <= _LONGEST_ARRAY:
            return Parts(plain.tolist(), measures=[plain.tobytes])
        return Parts({"shape": plain.shape, "checksum": zlib.crc32(plain.tobytes())}, measures=[plain.tobytes])
    items = list(value) if len(value) <= _LONGEST_ARRAY else {"length": len(value), "checksum": zlib.crc32(value)}
    return Parts(items, measures=[functools.partial(bytes, value)])


def _read_group(value: object) -> Parts:
    own = attributes(value)
    if "_GroupSingle__sprite" in own:
        single = own["_GroupSingle__sprite"]
        sprites = [] if single is None else [single]
    else:
        sprites = own.get("_spritelist", own.get("spritedict", ()))
    return Parts(list(sprites), sprites, own.values())


class _Referents:
    """All that an object refers to, which includes the values of its slots."""

    def __init__(self, value: object) -> None:
        self._value = value

    def __iter__(self) -> Iterator[object]:
        return iter(gc.get_referents(self._value))

    def __len__(self) -> int:
        return len(gc.get_referents(self._value))


def _read_slots(value: object, slots: dict[str, Any]) -> Iterator[tuple[str, object]]:
    for name, slot in slots.items():
        try:
            yield name, slot.__get__(value)
        except AttributeError:
            continue


def _instance_reader(kind: type, read_base: Callable[[Any], Parts] | None) -> Callable[[Any], Parts]:
    game_classes = [base for base in reversed(kind.__mro__) if sources.is_game_class(base)]
    slots = {name: slot for base in game_classes for name, slot in vars(base).items() if type(slot) is types.MemberDescriptorType}
    is_group, is_sprite = issubclass(kind, pygame.sprite.AbstractGroup), issubclass(kind, pygame.sprite.Sprite)
    named = {"class": kind.__name__} if game_classes or is_sprite else {}
    is_thread = issubclass(kind, threading.Thread)
    has_finalizer = any("__del__" in vars(base) for base in game_classes)

    def read(value: object) -> Parts:
        own = attributes(value)
        fields = {**named, **own}
        # Unless one is deleted, the names cannot change without their count.
        views: list[Any] = [own.values(), own] if "deletes attributes" in sources.habits else [own.values()]
        measures: list[Callable[[], object]] = []
        if has_finalizer:
            _note_finalizer()
        if "replaces classes" in sources.habits:
            measures.append(lambda: type(value) is kind and (not kind.__dictoffset__ or attributes(value) is own))
        if is_sprite:
            fields.pop("_Sprite__g", None)
            for private, public in _SPRITE_FIELDS.items():
                if private in fields:
                    fields.setdefault(public, fields.pop(private))
        elif is_group or is_thread:
            fields = {name: item for name, item in fields.items() if not (name[0] == "_" if is_thread else name in _GROUP_BOOKKEEPING)}
        if slots:
            views.append(_Referents(value))
            fields.update(_read_slots(value, slots))
        if not read_base:
            return Parts(fields, *views, measures=measures)
        base = read_base(value)
        if type(base.content) is dict:
            fields.update(base.content)
        elif len(fields) == len(named):
            fields = base.content
        else:
            fields["sprites" if is_group else "items"] = Items(base.content, value)
        return Parts(fields, *views, *base.views, measures=[*measures, *base.measures])

    return read


class Items:
    """The items of a collection that also has attributes."""

    def __init__(self, content: object, owner: object) -> None:
        self.content, self.owner = content, owner


def _base_reader(kind: type) -> Callable[[Any], Parts] | None:
    if issubclass(kind, dict):
        return _read_dict
    if issubclass(kind, tuple) and hasattr(kind, "_fields"):
        return _read_named_tuple
    if issubclass(kind, pygame.sprite.AbstractGroup):
        return _read_group
    if kind in (bytearray, array.array) or issubclass(kind, _numpy_type("ndarray")):
        return _read_buffer
    for base in kind.__mro__:
        if base in (list, tuple, set, frozenset, collections.deque):
            return functools.partial(_read_collection, base)
        if base in NUMBER_FIELDS:
            return functools.partial(_read_numbers, base)
    return None


_parts_readers: dict[type, Callable[[Any], Parts] | None] = {
    Fields: lambda value: Parts(value, value, value.values()),
    Items: lambda value: Parts(value.content),
}


def _parts_reader(kind: type) -> Callable[[Any], Parts] | None:
    if kind not in _parts_readers:
        reader = _base_reader(kind)
        has_fields = issubclass(kind, (pygame.sprite.Sprite, pygame.sprite.AbstractGroup, types.SimpleNamespace))
        if has_fields or any(map(sources.is_game_class, kind.__mro__)):
            reader = _instance_reader(kind, reader)
        _parts_readers[kind] = reader
    return _parts_readers[kind]


def parts(value: object) -> Parts:
    """Reads one level of a value for which `leaf` gave `HAS_PARTS`."""
    reader = _parts_reader(type(value))
    assert reader
    return reader(value)

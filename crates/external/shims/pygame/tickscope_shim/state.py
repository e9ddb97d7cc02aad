"""Answers `state` with only the objects that have changed.

Most of a game's values are level data that never changes, so the cost is in finding that out. Each object has live views
of what it holds, and a shadow of what they last yielded. Objects that have been quiet for a while are checked in chunks,
and rects and vectors all at once, with no Python code run for each.
"""

from __future__ import annotations

import itertools
from operator import attrgetter, is_not, ne
from typing import Any, Callable, Collection, Iterable, Sequence

from pygame import Rect

from . import link, roots, sources, values
from .values import HAS_PARTS, LEAF_READERS, NUMBER_FIELDS, Map, Members

_CHUNK_SIZE = 64
_QUIET_STATES = 4
_AS_IT_IS = {float, bool, type(None)}
_flatten = itertools.chain.from_iterable


class _Watch:
    """Tells whether views, measures or rects differ from what they were when it was made."""

    __slots__ = ("lengths", "measured", "measures", "rect_copies", "rects", "shadow", "views")

    def __init__(self, views: Collection[Any], measures: Sequence[Callable[[], object]], rects: Sequence[Rect]) -> None:
        self.views, self.lengths, self.shadow = views, [*map(len, views)], [*_flatten(views)]
        self.measures, self.measured = measures, [measure() for measure in measures] if measures else []
        self.rects, self.rect_copies = rects, rects and [*map(Rect.copy, rects)]

    def has_changed(self) -> object:
        # Items are compared by identity: `==` would run the game's code, and take 1 for 1.0.
        return (
            any(map(is_not, _flatten(self.views), self.shadow))
            or [*map(len, self.views)] != self.lengths
            or self.rects != self.rect_copies
            or (self.measures and [measure() for measure in self.measures] != self.measured)
        )


class _Node:
    """A numbered object."""

    __slots__ = ("chunk", "number", "quiet_states", "value", "watch")
    watch: _Watch

    def __init__(self, number: int, value: object) -> None:
        self.number, self.value = number, value
        self.quiet_states = 0
        self.chunk: _Watch | None = None


class _Table:
    """All numbered objects of one of pygame's types that hold only numbers."""

    def __init__(self, kind: type) -> None:
        names = NUMBER_FIELDS[kind]
        self._read = attrgetter(*names)
        self._form = "{" + ",".join(f'"{name}":%{"d" if kind is Rect else "r"}' for name in names) + "}"
        # Rects compare fast and exactly. Vectors take a small difference for none.
        self._is_comparable = kind is Rect
        self._values: dict[int, Any] = {}
        self._sent: dict[int, object] = {}

    def add(self, number: int, value: object) -> None:
        self._values[number], self._sent[number] = value, None

    def remove(self, number: int) -> object:
        del self._sent[number]
        return self._values.pop(number)

    def list_as_json(self, items: Sequence[object]) -> str:
        return "[" + ",".join([self._form] * len(items)) % tuple(_flatten(map(self._read, items))) + "]"

    def changes_as_json(self) -> str:
        current = self._values.values() if self._is_comparable else map(self._read, self._values.values())
        numbers = [*itertools.compress(self._values, map(ne, current, self._sent.values()))]
        changed = [*map(self._values.__getitem__, numbers)]
        fields = [*map(self._read, changed)]
        self._sent.update(zip(numbers, map(Rect.copy, changed) if self._is_comparable else fields))
        text = ",".join([f'"{number}":{self._form}' for number in numbers]) % tuple(_flatten(fields))
        if self._is_comparable:
            return text
        # -0.0 equals 0.0, so a change from one to the other would not be noticed.
        return text.replace("-0.0,", "0.0,").replace("-0.0}", "0.0}").replace("nan", "NaN").replace("inf", "Infinity")


class Reader:
    """Remembers what it has sent. It holds each value, so that its id is not used again."""

    def __init__(self) -> None:
        self._numbers = itertools.count()
        self._habits: set[str] = set()
        self._forget_all()

    def _forget_all(self) -> None:
        self._links: dict[int, dict[str, int]] = {}
        self._keepers: dict[int, _Node | _Table] = {}
        self._tables = {kind: _Table(kind) for kind in NUMBER_FIELDS}
        self._chunks: dict[_Watch, list[_Node]] = {}
        # The nodes that are in no chunk.
        self._loose: dict[_Node, None] = {}
        self._unread: list[_Node] = []

    def read(self, forgotten: Iterable[int]) -> str:
        """The answer, as JSON."""
        if self._habits != sources.habits:
            # A new module has them, and they decide what is watched.
            self._habits = set(sources.habits)
            self._forget_all()
        self._forget(forgotten)
        top = roots.everything()
        self._find_changes()
        state = link.to_json(self._encode(top))
        bodies, texts = {}, []
        while self._unread:
            node = self._unread.pop()
            parts = values.parts(node.value)
            content = parts.content
            # Some games list hundreds of new rects in each frame. Numbers for those would cost more than they save.
            is_rects = type(content) is list and content and type(content[0]) is Rect and {*map(type, content)} == {Rect}
            node.watch = _Watch(parts.views, parts.measures, content[:] if is_rects else ())
            if is_rects:
                texts.append(f'"{node.number}":{self._tables[Rect].list_as_json(content)}')
            else:
                bodies[node.number] = self._encode(content)
        texts += [link.to_json(bodies)[1:-1], *(table.changes_as_json() for table in self._tables.values())]
        if values.must_let_go():
            self._forget_all()
        return f'{{"state":{state},"objects":{{{",".join(filter(None, texts))}}}}}'

    def _forget(self, numbers: Iterable[int]) -> None:
        for number in numbers:
            keeper = self._keepers.pop(number, None)
            if isinstance(keeper, _Table):
                del self._links[id(keeper.remove(number))]
            elif keeper:
                if keeper.chunk:
                    self._dissolve(keeper.chunk)
                del self._loose[keeper], self._links[id(keeper.value)]

    def _dissolve(self, chunk: _Watch) -> None:
        for node in self._chunks.pop(chunk):
            node.chunk = self._loose[node] = None

    def _find_changes(self) -> None:
        for chunk in [chunk for chunk in self._chunks if chunk.has_changed()]:
            self._dissolve(chunk)
        quiet = []
        for node in self._loose:
            if node.watch.has_changed():
                node.quiet_states = 0
                self._unread.append(node)
            else:
                node.quiet_states += 1
                if node.quiet_states > _QUIET_STATES:
                    quiet.append(node)
        for end in range(_CHUNK_SIZE, len(quiet) + 1, _CHUNK_SIZE):
            self._pack(quiet[end - _CHUNK_SIZE : end])

    def _pack(self, nodes: list[_Node]) -> None:
        watches = [node.watch for node in nodes]
        chunk = _Watch(
            [view for watch in watches for view in watch.views],
            [measure for watch in watches for measure in watch.measures],
            [rect for watch in watches for rect in watch.rects],
        )
        self._chunks[chunk] = nodes
        for node in nodes:
            node.chunk = chunk
            del self._loose[node]

    def _encode(self, content: Any) -> Any:
        is_named = isinstance(content, dict)
        items = [
            value if (kind := type(value)) in _AS_IT_IS or (kind is int and value.bit_length() < 64) else self._item(value)
            for value in (content.values() if is_named else content)
        ]
        if is_named:
            return {"@map": dict(zip(content, items))} if type(content) is Map else dict(zip(content, items))
        return {"@set": items} if type(content) is Members else items

    def _item(self, value: object) -> Any:
        shown = LEAF_READERS[type(value)](value)
        return shown if shown is not HAS_PARTS else self._links.get(id(value)) or self._add(value)

    def _add(self, value: object) -> dict[str, int]:
        number = next(self._numbers)
        if table := self._tables.get(type(value)):
            table.add(number, value)
            self._keepers[number] = table
        else:
            node = self._keepers[number] = _Node(number, value)
            self._loose[node] = None
            self._unread.append(node)
        self._links[id(value)] = {"@": number}
        return self._links[id(value)]

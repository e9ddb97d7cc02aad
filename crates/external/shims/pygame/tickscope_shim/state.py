"""Answers `state` with only the objects that have changed.

Most of a game's values are level data that never changes, so the cost is in finding that out. Each object has live views
of what it holds, and a shadow of what they last yielded. Objects that have been quiet for a while are checked in chunks,
with no Python code run for each.
"""

from __future__ import annotations

import itertools
from operator import is_not
from typing import Any, Callable, Collection, Iterable

import pygame

from . import roots, values
from .values import HAS_PARTS, LEAF_READERS, Map, Members

_CHUNK_SIZE = 64
_QUIET_STATES = 4
_flatten = itertools.chain.from_iterable


class _Watch:
    """Tells whether views, measures or rects differ from what they were when it was made."""

    __slots__ = ("lengths", "measured", "measures", "rect_copies", "rects", "shadow", "views")

    def __init__(self, views: Collection[Any], measures: list[Callable[[], object]], rects: list[pygame.Rect]) -> None:
        self.views, self.lengths, self.shadow = views, list(map(len, views)), list(_flatten(views))
        self.measures, self.measured = measures, [measure() for measure in measures]
        self.rects, self.rect_copies = rects, [rect.copy() for rect in rects]

    def has_changed(self) -> bool:
        # Items are compared by identity: `==` would run the game's code, and take 1 for 1.0.
        return (
            any(map(is_not, _flatten(self.views), self.shadow))
            or list(map(len, self.views)) != self.lengths
            or self.rects != self.rect_copies
            or (bool(self.measures) and [measure() for measure in self.measures] != self.measured)
        )


class _Node:
    """A numbered object. Holding its value keeps the value's id from being used again."""

    __slots__ = ("chunk", "link", "number", "quiet_states", "value", "watch")
    watch: _Watch

    def __init__(self, number: int, value: object) -> None:
        self.number, self.value, self.link = number, value, {"@": number}
        self.quiet_states = 0
        self.chunk: _Watch | None = None


class Reader:
    """Remembers what it has sent."""

    def __init__(self) -> None:
        self._numbers = itertools.count()
        self._by_id: dict[int, _Node] = {}
        self._by_number: dict[int, _Node] = {}
        self._chunks: dict[_Watch, list[_Node]] = {}
        # The nodes that are in no chunk.
        self._loose: dict[_Node, None] = {}
        self._unread: list[_Node] = []

    def read(self, forgotten: Iterable[int]) -> dict[str, Any]:
        self._forget(forgotten)
        top = roots.everything()
        self._find_changes()
        answer = {"state": self._encode(top), "objects": {}}
        while self._unread:
            node = self._unread.pop()
            answer["objects"][node.number] = self._read_node(node)
        return answer

    def _forget(self, numbers: Iterable[int]) -> None:
        for number in numbers:
            if node := self._by_number.pop(number, None):
                if node.chunk:
                    self._dissolve(node.chunk)
                del self._loose[node], self._by_id[id(node.value)]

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

    def _read_node(self, node: _Node) -> Any:
        parts = values.parts(node.value)
        if type(node.value) is pygame.Rect:
            node.watch = _Watch((), [], [node.value])
        else:
            node.watch = _Watch(parts.views, [parts.measure] if parts.measure else [], [])
        return self._encode(parts.content)

    def _encode(self, content: Any) -> Any:
        item = self._item
        if isinstance(content, dict):
            fields = {name: item(value) for name, value in content.items()}
            return {"@map": fields} if type(content) is Map else fields
        items = list(map(item, content))
        return {"@set": items} if type(content) is Members else items

    def _item(self, value: object) -> Any:
        shown = LEAF_READERS[type(value)](value)
        if shown is not HAS_PARTS:
            return shown
        node = self._by_id.get(id(value))
        if node is None:
            node = self._by_id[id(value)] = _Node(next(self._numbers), value)
            self._by_number[node.number] = node
            self._loose[node] = None
            self._unread.append(node)
        return node.link

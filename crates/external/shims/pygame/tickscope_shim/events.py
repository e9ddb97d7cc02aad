"""The game's event queue. It holds only what steps, timers and the game put there, and nothing from SDL."""

from __future__ import annotations

import sys
from typing import Any

import pygame
from pygame.event import Event

from . import clock, steps
from .patching import replace

_CAPACITY = 65_535  # As SDL's

_queue: list[Event] = []
_blocks_by_default = False
# The types that are not treated as the default says.
_exceptions: set[int] = set()


def _types(types: Any) -> set[int]:
    return {types} if isinstance(types, int) else set(types)


def _is_blocked(kind: int) -> bool:
    return _blocks_by_default != (kind in _exceptions)


def post(event: Event) -> bool:
    if _is_blocked(event.type) or len(_queue) >= _CAPACITY:
        return False
    _queue.append(event)
    return True


def add(kind: int, **attributes: object) -> None:
    post(Event(kind, attributes))


def _take(eventtype: Any, exclude: Any = None) -> list[Event]:
    if eventtype is None and exclude is None:
        taken = _queue[:]
        del _queue[: len(taken)]
        return taken
    is_wanted = eventtype is not None
    types = _types(eventtype if is_wanted else exclude)
    taken = [event for event in _queue if (event.type in types) == is_wanted]
    _queue[:] = [event for event in _queue if (event.type in types) != is_wanted]
    return taken


def _look() -> None:
    if not pygame.display.get_init():
        raise pygame.error("video system not initialized")
    steps.poll(sys._getframe(2))


def _pump() -> None:
    _look()


def _get(eventtype: Any = None, pump: bool = True, exclude: Any = None) -> list[Event]:
    _look()
    return _take(eventtype, exclude)


def _poll() -> Event:
    if not _queue:
        _look()
    return _queue.pop(0) if _queue else Event(pygame.NOEVENT)


def _peek(eventtype: Any = None, pump: bool = True) -> Event | bool:
    _look()
    if eventtype is None:
        return _queue[0] if _queue else Event(pygame.NOEVENT)
    types = _types(eventtype)
    return any(event.type in types for event in _queue)


def _wait(timeout: int = 0) -> Event:
    deadline = clock.now + timeout * clock.MILLISECOND
    while not _queue:
        if timeout and deadline - clock.now <= steps.FRAME:
            steps.wait_until(deadline)
            _look()
            break
        steps.idle()
    return _queue.pop(0) if _queue else Event(pygame.NOEVENT)


def clear(eventtype: Any = None, pump: bool = True) -> None:
    _take(eventtype)


def _block(types: Any, is_blocked: bool) -> None:
    global _blocks_by_default
    if types is None:
        _blocks_by_default = is_blocked
        _exceptions.clear()
    elif is_blocked == _blocks_by_default:
        _exceptions.difference_update(_types(types))
    else:
        _exceptions.update(_types(types))
    _queue[:] = [event for event in _queue if not _is_blocked(event.type)]


def install() -> None:
    for module in (pygame.event, getattr(pygame, "fastevent", None)):
        replace(module, get=_get, poll=_poll, peek=_peek, wait=_wait, pump=_pump, clear=clear, post=post)
    replace(
        pygame.event,
        set_blocked=lambda types: _block(types, True),
        set_allowed=lambda types: _block(types, False),
        get_blocked=lambda types: any(map(_is_blocked, _types(types))),
    )

"""The keyboard that the game sees."""

from __future__ import annotations

from typing import Any, Iterable, Tuple

import pygame

from . import clock, events, key_names
from .patching import constant, replace


class Keys(Tuple[bool, ...]):
    """As pygame's own: a tuple in the order of scancodes, that is indexed by keycode."""

    _codes: frozenset[int]

    def __new__(cls, codes: Iterable[int] = ()) -> Keys:
        codes = frozenset(codes)
        flags = [False] * 512
        for code in codes:
            flags[key_names.scancode_of(code)] = True
        self = super().__new__(cls, flags)
        self._codes = codes
        return self

    def __getitem__(self, code: Any) -> Any:
        return super().__getitem__(code) if type(code) is slice else code in self._codes

    def __reduce__(self) -> tuple[Any, ...]:
        return Keys, (self._codes,)


_NO_KEYS = Keys()

held: set[int] = set()
_pressed = _just_pressed = _just_released = _NO_KEYS
_forced_modifiers = 0
_sends_text = True
_repeat_milliseconds = (0, 0)
_repeat: tuple[int, clock.Alarm] | None = None


def modifiers(codes: Iterable[int]) -> int:
    return sum(key_names.MODIFIERS.get(code, 0) for code in codes)


def is_typed(text: str) -> bool:
    return text.isprintable() and text != ""


def _get_mods() -> int:
    return modifiers(held) | _forced_modifiers


def _add_key_event(kind: int, code: int, text: str) -> None:
    events.add(kind, unicode=text, key=code, mod=_get_mods(), scancode=key_names.scancode_of(code), window=None)


def _type(text: str) -> None:
    if _sends_text and is_typed(text):
        events.add(pygame.TEXTINPUT, text=text, window=None)


def _repeat_after(milliseconds: int, code: int, text: str) -> None:
    global _repeat

    def ring() -> None:
        _add_key_event(pygame.KEYDOWN, code, text)
        _repeat_after(_repeat_milliseconds[1], code, text)

    if _repeat:
        _repeat[1].cancel()
    _repeat = (code, clock.Alarm(clock.now + milliseconds * clock.MILLISECOND, ring)) if milliseconds else None


def apply(edges: list[tuple[int, bool]], typed: str | None) -> None:
    """Begins a step. `typed` is all of its text, if that is not what the keys type on a US keyboard."""
    global _pressed, _just_pressed, _just_released
    _just_pressed = _just_released = _NO_KEYS
    for code, is_down in edges:
        if is_down == (code in held):
            continue
        held.symmetric_difference_update([code])
        text = key_names.text_of(code, _get_mods())
        if is_down:
            if typed is not None and is_typed(text):
                text, typed = typed[:1], typed[1:]
            _add_key_event(pygame.KEYDOWN, code, text)
            _type(text)
            _repeat_after(_repeat_milliseconds[0], code, text)
            _just_pressed = Keys(_just_pressed._codes | {code})
        else:
            _add_key_event(pygame.KEYUP, code, text)
            if _repeat and _repeat[0] == code:
                _repeat_after(0, code, text)
            _just_released = Keys(_just_released._codes | {code})
        _pressed = Keys(held)
    if typed:
        _type(typed)


def _set_repeat(delay: int = 0, interval: int = 0) -> None:
    global _repeat_milliseconds
    if delay < 0 or interval < 0:
        raise ValueError("delay and interval parameters must be positive")
    _repeat_milliseconds = (delay, interval or delay)


def _set_mods(mods: int) -> None:
    global _forced_modifiers
    _forced_modifiers = mods & ~modifiers(held)


def _send_text(is_on: bool) -> None:
    global _sends_text
    _sends_text = is_on


def install() -> None:
    replace(
        pygame.key,
        ScancodeWrapper=Keys,
        get_pressed=lambda: _pressed,
        get_just_pressed=lambda: _just_pressed,
        get_just_released=lambda: _just_released,
        get_mods=_get_mods,
        set_mods=_set_mods,
        get_repeat=lambda: _repeat_milliseconds,
        set_repeat=_set_repeat,
        get_focused=constant(True),
        start_text_input=lambda: _send_text(True),
        stop_text_input=lambda: _send_text(False),
    )

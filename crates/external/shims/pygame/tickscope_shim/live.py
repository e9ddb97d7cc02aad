"""Turns what arrives in the game's window into words. The game sees none of it until a step brings them back."""

from __future__ import annotations

import contextlib
from typing import Any
from urllib.parse import quote

import pygame
from pygame.event import Event
from pygame.event import get as get_real_events

from . import display, key_names, keyboard, launch, mouse, music, pads, sound, sources, words

_BUTTON_NAMES = {button: name for name, button in mouse.BUTTONS.items()}
# The game reads text if its source has one of these. The last are libraries of text fields.
_TEXT_NAMES = {"unicode", "TEXTINPUT", "pygame_gui", "pygame_menu", "pygame_textinput", "pygame_widgets"}

# The actions that are really held, each with its seat if that is not 0.
_held: set[str] = set()
# Where the sticks and triggers really are, by seat and name.
_pushed: dict[tuple[int, str], int] = {}
_pointer: tuple[int, int] | None = None
_joysticks: dict[int, tuple[int, Any]] = {}
_are_pads_open = False
# The game may hold other keys than are really held.
_is_behind = False
_is_closed = False


def _seated(seat: int, name: str) -> str:
    return f"{seat}:{name}" if seat else name


def _edge(name: str, is_down: bool) -> list[str]:
    if is_down == (name in _held):
        return []
    _held.symmetric_difference_update([name])
    return [("+" if is_down else "-") + name]


def _push(seat: int, joystick: Any, axis: int, value: float) -> list[str]:
    value = (value + 1) / 2 if pads.is_trigger(axis) and joystick.get_numaxes() >= 6 else value
    moved = {(seat, name): round(min(max(value, -1), 1) * pads.REACH) for name in pads.AXES[axis : axis + 1]}
    _pushed.update(moved)
    return [f"{_seated(*place)}={value}" for place, value in moved.items()]


def _open_joysticks() -> list[str]:
    """Returns where their axes are, which no event tells until they move."""
    found = []
    pads.plugged_in()
    _joysticks.clear()
    for seat in range(min(pads.real_count(), pads.SEATS)):
        with contextlib.suppress(pygame.error):
            joystick = pads.RealJoystick(seat)
            _joysticks[joystick.get_instance_id()] = (seat, joystick)
            for axis in range(joystick.get_numaxes()):
                found += _push(seat, joystick, axis, joystick.get_axis(axis))
    return found


def _pad_words(event: Event) -> list[str]:
    if event.instance_id not in _joysticks:
        return []
    seat, joystick = _joysticks[event.instance_id]
    if event.type == pygame.JOYAXISMOTION:
        return _push(seat, joystick, event.axis, event.value)
    if event.type == pygame.JOYHATMOTION:
        held = {name: x * event.value[0] + y * event.value[1] > 0 for name, (x, y) in pads.HAT.items() if event.hat == 0}
    else:
        held = dict.fromkeys(pads.BUTTONS[event.button : event.button + 1], event.type == pygame.JOYBUTTONDOWN)
    return [word for name, is_down in held.items() for word in _edge(_seated(seat, name), is_down)]


def _pointer_words(arrived: list[Event]) -> list[str]:
    global _pointer
    if mouse.is_relative():
        x, y = (sum(event.rel[axis] for event in arrived if event.type == pygame.MOUSEMOTION) for axis in (0, 1))
        return [f"move={x},{y}"] if x or y else []
    placed = [event for event in arrived if event.type in (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP)]
    clicks = [event for event in placed if event.type != pygame.MOUSEMOTION]
    if placed:
        _pointer = placed[-1].pos
    is_followed = mouse.was_read or sources.names & words.MOUSE_MOTION_NAMES
    if _pointer is None or not (clicks or is_followed) or (mouse.was_moved_by_game and not placed):
        return []
    x, y = clicks[0].pos if clicks else _pointer
    if mouse.was_moved_by_game:
        # An axis stays where it was put, which is no longer where the pointer is.
        return [f"move={x - mouse.position[0]},{y - mouse.position[1]}"] if (x, y) != mouse.position else []
    return [f"Mouse{axis}={new}" for axis, new, old in zip("XY", (x, y), mouse.position) if new != old]


def _catch_up() -> list[str]:
    """The words that make the game's devices as the real ones are. What changed during a pause reached no step."""
    held = {*map(key_names.name_of, keyboard.held), *(_BUTTON_NAMES[button] for button in mouse.held)}
    axes = []
    for seat, pad in enumerate(pads.plugged_in() if pads.are_read() else []):
        held.update(_seated(seat, name) for name in pad.held)
        real = {name: _pushed.get((seat, name), 0) for name in pads.AXES}
        axes += [f"{_seated(seat, name)}={value}" for name, value in real.items() if value != pad.pushed.get(name, 0)]
    return [f"-{name}" for name in sorted(held - _held)] + [f"+{name}" for name in sorted(_held - held)] + axes


def read_input() -> dict[str, Any]:
    global _are_pads_open, _is_behind, _is_closed
    arrived = get_real_events() if launch.HAS_WINDOW and pygame.display.get_init() else []
    found = _pointer_words(arrived)
    if _is_behind:
        found += _catch_up()
        _is_behind = False
    were_pads_changed = any(event.type in (pygame.JOYDEVICEADDED, pygame.JOYDEVICEREMOVED) for event in arrived)
    if launch.HAS_WINDOW and pads.are_read() and (were_pads_changed or not _are_pads_open):
        found += _open_joysticks()
        _are_pads_open = True
    typed = expected = ""
    for event in arrived:
        if event.type in (pygame.KEYDOWN, pygame.KEYUP) and event.key:
            edge = _edge(key_names.name_of(event.key), event.type == pygame.KEYDOWN)
            text = key_names.text_of(event.key, keyboard.modifiers(key_names.code_of(name) or 0 for name in _held))
            if edge and event.type == pygame.KEYDOWN and keyboard.is_typed(text):
                expected += text
            found += edge
        elif event.type == pygame.TEXTINPUT:
            typed += event.text
        elif event.type in (pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP) and event.button in _BUTTON_NAMES:
            found += _edge(_BUTTON_NAMES[event.button], event.type == pygame.MOUSEBUTTONDOWN)
        elif event.type == pygame.MOUSEWHEEL:
            for name, (x, y) in mouse.WHEEL.items():
                found += [f"+{name}", f"-{name}"] * (x * event.x + y * event.y)
        elif event.type in (pygame.JOYAXISMOTION, pygame.JOYHATMOTION, pygame.JOYBUTTONDOWN, pygame.JOYBUTTONUP):
            found += _pad_words(event)
    if typed != expected and sources.names & _TEXT_NAMES:
        found.append("text=" + quote(typed, safe=""))
    display.refresh(is_exposed=any(event.type == pygame.VIDEOEXPOSE for event in arrived))
    _is_closed |= any(event.type in (pygame.QUIT, pygame.WINDOWCLOSE) for event in arrived)
    return {"input": found, "closed": True} if _is_closed else {"input": found}


def set_playing(is_playing: bool) -> None:
    global _is_behind
    if launch.HAS_WINDOW and is_playing != launch.is_playing:
        if is_playing:
            read_input()
        launch.is_playing = _is_behind = is_playing
        mouse.update_real_pointer()
        sound.update_speakers()
        music.update_speakers()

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
_pointer: tuple[int, int] | None = None
_joysticks: dict[int, tuple[int, Any]] = {}
_has_resumed = False


def _seated(seat: int, name: str) -> str:
    return f"{seat}:{name}" if seat else name


def _edge(name: str, is_down: bool) -> list[str]:
    if is_down == (name in _held):
        return []
    _held.symmetric_difference_update([name])
    return [("+" if is_down else "-") + name]


def _open_joysticks() -> None:
    _joysticks.clear()
    for seat in range(min(pads.real_count(), pads.SEATS)):
        with contextlib.suppress(pygame.error):
            joystick = pads.RealJoystick(seat)
            _joysticks[joystick.get_instance_id()] = (seat, joystick)


def _pad_words(event: Event) -> list[str]:
    if event.instance_id not in _joysticks:
        return []
    seat, joystick = _joysticks[event.instance_id]
    if event.type == pygame.JOYAXISMOTION:
        value = (event.value + 1) / 2 if pads.is_trigger(event.axis) and joystick.get_numaxes() >= 6 else event.value
        value = round(min(max(value, -1), 1) * pads.REACH)
        return [f"{_seated(seat, name)}={value}" for name in pads.AXES[event.axis : event.axis + 1]]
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


def _held_in_game() -> set[str]:
    held = {*map(key_names.name_of, keyboard.held), *(_BUTTON_NAMES[button] for button in mouse.held)}
    return held | {_seated(seat, name) for seat, pad in enumerate(pads.plugged_in() if pads.are_read() else []) for name in pad.held}


def read_input() -> dict[str, Any]:
    global _has_resumed
    arrived = get_real_events() if launch.HAS_WINDOW and pygame.display.get_init() else []
    found = _pointer_words(arrived)
    if _has_resumed:
        # What went up or down during the pause reached no step.
        in_game = _held_in_game()
        found += [f"-{name}" for name in sorted(in_game - _held)] + [f"+{name}" for name in sorted(_held - in_game)]
        _has_resumed = False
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
        elif event.type in (pygame.JOYDEVICEADDED, pygame.JOYDEVICEREMOVED):
            _open_joysticks()
        elif event.type in (pygame.JOYAXISMOTION, pygame.JOYHATMOTION, pygame.JOYBUTTONDOWN, pygame.JOYBUTTONUP) and pads.are_read():
            found += _pad_words(event)
    if typed != expected and sources.names & _TEXT_NAMES:
        found.append("text=" + quote(typed, safe=""))
    display.refresh(is_exposed=any(event.type == pygame.VIDEOEXPOSE for event in arrived))
    answer: dict[str, Any] = {"input": found}
    if any(event.type in (pygame.QUIT, pygame.WINDOWCLOSE) for event in arrived):
        answer["closed"] = True
    return answer


def set_playing(is_playing: bool) -> None:
    global _has_resumed
    if launch.HAS_WINDOW and is_playing != launch.is_playing:
        if is_playing:
            read_input()
        launch.is_playing = _has_resumed = is_playing
        mouse.update_real_pointer()
        sound.update_speakers()
        music.update_speakers()

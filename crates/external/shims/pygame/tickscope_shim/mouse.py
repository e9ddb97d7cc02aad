"""The mouse that the game sees."""

from __future__ import annotations

import contextlib
from typing import Any

import pygame

from . import events, launch
from .patching import constant, replace

BUTTONS = {"MouseLeft": 1, "MouseMiddle": 2, "MouseRight": 3, "MouseBack": 6, "MouseForward": 7}
WHEEL = {"MouseWheelUp": (0, 1), "MouseWheelDown": (0, -1), "MouseWheelLeft": (-1, 0), "MouseWheelRight": (1, 0)}

position = (0, 0)
held: set[int] = set()
# Whether anything has asked where the pointer is, which may be a library.
was_read = False
was_moved_by_game = False
_travel = (0, 0)
_just_pressed: set[int] = set()
_just_released: set[int] = set()
_modes = {"visible": True, "grab": False, "relative": False}

_real_get_focused = pygame.mouse.get_focused
_real_set_pos = pygame.mouse.set_pos
_real_set_visible = pygame.mouse.set_visible
_real_set_grab = pygame.event.set_grab


def is_relative() -> bool:
    return _modes["relative"] or (_modes["grab"] and not _modes["visible"])


def _flags(buttons: set[int], count: int = 5) -> tuple[bool, ...]:
    return tuple(button in buttons for button in BUTTONS.values())[:count]


def begin_step() -> None:
    _just_pressed.clear()
    _just_released.clear()


def move(x: int, y: int) -> None:
    """Moves the pointer by this much."""
    global position, _travel
    if x or y:
        position = (position[0] + x, position[1] + y)
        screen = pygame.display.get_surface()
        if screen and is_relative():
            position = (min(max(position[0], 0), screen.get_width() - 1), min(max(position[1], 0), screen.get_height() - 1))
        _travel = (_travel[0] + x, _travel[1] + y)
        buttons = tuple(map(int, _flags(held, 3)))
        events.add(pygame.MOUSEMOTION, pos=position, rel=(x, y), buttons=buttons, touch=False, window=None)


def _add_button_event(button: int, is_down: bool) -> None:
    kind = pygame.MOUSEBUTTONDOWN if is_down else pygame.MOUSEBUTTONUP
    events.add(kind, pos=position, button=button, clicks=1, touch=False, window=None)


def press(name: str, is_down: bool) -> None:
    if name in BUTTONS and is_down != (BUTTONS[name] in held):
        held.symmetric_difference_update([BUTTONS[name]])
        (_just_pressed if is_down else _just_released).add(BUTTONS[name])
        _add_button_event(BUTTONS[name], is_down)
    elif name in WHEEL and is_down:
        x, y = WHEEL[name]
        if y:
            for edge in (True, False):
                _add_button_event(pygame.BUTTON_WHEELUP if y > 0 else pygame.BUTTON_WHEELDOWN, edge)
        events.add(pygame.MOUSEWHEEL, x=x, y=y, precise_x=float(x), precise_y=float(y), flipped=False, touch=False, window=None)


def _get_pos(desktop: bool = False) -> tuple[int, int]:
    global was_read
    was_read = True
    return position


def _get_rel() -> tuple[int, int]:
    global was_read, _travel
    travel, _travel, was_read = _travel, (0, 0), True
    return travel


def _set_pos(*place: Any) -> None:
    global position, was_moved_by_game
    x, y = place if len(place) == 2 else place[0]
    position, was_moved_by_game = (int(x), int(y)), True
    if launch.is_playing and _real_get_focused():
        _real_set_pos(position)


def update_real_pointer() -> None:
    """Hides and holds the pointer as the game wants, but lets it go during a pause."""
    if launch.HAS_WINDOW:
        with contextlib.suppress(pygame.error):
            _real_set_visible(not launch.is_playing or (_modes["visible"] and not _modes["relative"]))
            _real_set_grab(launch.is_playing and (_modes["grab"] or _modes["relative"]))


def _set_mode(name: str, is_on: object) -> bool:
    was_on, _modes[name] = _modes[name], bool(is_on)
    update_real_pointer()
    return was_on


def install() -> None:
    replace(
        pygame.mouse,
        get_pos=_get_pos,
        get_rel=_get_rel,
        set_pos=_set_pos,
        get_pressed=lambda num_buttons=3, desktop=False: _flags(held, num_buttons),
        get_just_pressed=lambda: _flags(_just_pressed),
        get_just_released=lambda: _flags(_just_released),
        get_focused=constant(True),
        get_visible=lambda: _modes["visible"],
        set_visible=lambda value: _set_mode("visible", value),
        get_relative_mode=is_relative,
        set_relative_mode=lambda enable: _set_mode("relative", enable),
    )
    replace(pygame.event, get_grab=lambda: _modes["grab"], set_grab=lambda grab: _set_mode("grab", grab))
    if not launch.HAS_WINDOW:
        # The dummy driver has no system cursors, and would raise an error.
        replace(pygame.mouse, set_cursor=constant(None), set_system_cursor=constant(None))

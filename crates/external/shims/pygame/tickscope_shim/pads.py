"""The gamepads that the game sees. A pad's seat is its index.

Buttons and axes keep the numbers that they have on the real pad. Their names are those of an Xbox pad's numbers.
"""

from __future__ import annotations

import json
from typing import Any

import pygame

from . import events, launch, saves, sources
from .patching import constant, replace

BUTTONS = ["PadSouth", "PadEast", "PadWest", "PadNorth", "PadLeftBumper", "PadRightBumper", "PadSelect", "PadStart"]
BUTTONS += [f"PadButton{number}" for number in range(len(BUTTONS), 32)]
AXES = ["PadLeftX", "PadLeftY", "PadLeftTrigger", "PadRightX", "PadRightY", "PadRightTrigger", "PadAxis6", "PadAxis7"]
HAT = {"PadLeft": (-1, 0), "PadRight": (1, 0), "PadDown": (0, -1), "PadUp": (0, 1)}
REACH = 32_000
SEATS = 4

RealJoystick = pygame.joystick.Joystick
real_count = pygame.joystick.get_count


class Pad:
    def __init__(self, name: str = "Xbox 360 Controller", guid: str = "0" * 32, axes: int = 6, buttons: int = 11, hats: int = 1) -> None:
        self.name, self.guid, self.axes, self.buttons, self.hats = name, guid, axes, buttons, hats
        self.held: set[str] = set()
        self.pushed: dict[str, int] = {}
        self.is_open = False

    def axis(self, number: int) -> float:
        value = self.pushed.get(AXES[number], 0) / REACH if number < len(AXES) else 0.0
        # SDL has a trigger at -1 when it is at rest.
        return 2 * value - 1 if is_trigger(number) and self.axes >= 6 else value

    def hat(self) -> tuple[int, int]:
        held = [HAT[name] for name in self.held if name in HAT]
        return sum(x for x, _ in held), sum(y for _, y in held)


_pads: list[Pad] | None = None


def is_trigger(axis: int) -> bool:
    return axis in (2, 5)


def _describe_real_pads() -> bytes:
    real = [RealJoystick(index) for index in range(min(real_count(), SEATS))] if launch.HAS_WINDOW else []
    return json.dumps([[p.get_name(), p.get_guid(), p.get_numaxes(), p.get_numbuttons(), p.get_numhats()] for p in real]).encode()


def _plug_in(pads: list[Pad], pad: Pad) -> None:
    events.add(pygame.JOYDEVICEADDED, device_index=len(pads), guid=pad.guid)
    pads.append(pad)


def plugged_in() -> list[Pad]:
    """The pads. Those that were there at the start are among the saves, so that a replay finds the same."""
    global _pads
    if _pads is None:
        pygame.joystick.init()
        _pads = []
        for description in json.loads(saves.remember("pads.json", _describe_real_pads)):
            _plug_in(_pads, Pad(*description))
    return _pads


def are_read() -> bool:
    return _pads is not None or "JOYDEVICEADDED" in sources.names


def inputs() -> list[str]:
    return [*BUTTONS[:4], BUTTONS[7], *HAT, *AXES[:2]] if are_read() and plugged_in() else []


def _pad(seat: int) -> Pad:
    pads = plugged_in()
    while len(pads) <= seat:
        _plug_in(pads, Pad())
    return pads[seat]


def _add_event(kind: int, seat: int, **attributes: object) -> None:
    if _pad(seat).is_open:
        events.add(kind, joy=seat, instance_id=seat, **attributes)


def press(seat: int, name: str, is_down: bool) -> None:
    if name in ("PadLeftTrigger", "PadRightTrigger"):
        push(seat, name, REACH * is_down)
    elif (name in HAT or name in BUTTONS) and is_down != (name in _pad(seat).held):
        _pad(seat).held ^= {name}
        if name in HAT:
            _add_event(pygame.JOYHATMOTION, seat, hat=0, value=_pad(seat).hat())
        else:
            _add_event(pygame.JOYBUTTONDOWN if is_down else pygame.JOYBUTTONUP, seat, button=BUTTONS.index(name))


def push(seat: int, name: str, value: int) -> None:
    if name in AXES and value != _pad(seat).pushed.get(name, 0):
        _pad(seat).pushed[name] = value
        _add_event(pygame.JOYAXISMOTION, seat, axis=AXES.index(name), value=_pad(seat).axis(AXES.index(name)))


def _checked(number: int, count: int, what: str) -> int:
    if not 0 <= number < count:
        raise pygame.error(f"Invalid joystick {what}")
    return number


class Joystick:
    __slots__ = ("__pad", "__seat")

    def __init__(self, id: int) -> None:
        self.__seat = _checked(id, len(plugged_in()), "device number")
        self.__pad = plugged_in()[id]
        self.__pad.is_open = True

    def init(self) -> None:
        self.__pad.is_open = True

    def quit(self) -> None:
        self.__pad.is_open = False

    def get_init(self) -> bool:
        return self.__pad.is_open

    def get_id(self) -> int:
        return self.__seat

    get_instance_id = get_id

    def get_name(self) -> str:
        return self.__pad.name

    def get_guid(self) -> str:
        return self.__pad.guid

    def get_numaxes(self) -> int:
        return self.__pad.axes

    def get_numbuttons(self) -> int:
        return self.__pad.buttons

    def get_numhats(self) -> int:
        return self.__pad.hats

    def get_axis(self, axis: int) -> float:
        return self.__pad.axis(_checked(axis, self.__pad.axes, "axis"))

    def get_button(self, button: int) -> bool:
        return _checked(button, self.__pad.buttons, "button") < len(BUTTONS) and BUTTONS[button] in self.__pad.held

    def get_hat(self, hat: int) -> tuple[int, int]:
        return (0, 0) if _checked(hat, self.__pad.hats, "hat") else self.__pad.hat()

    get_numballs: Any = constant(0)
    get_power_level: Any = constant("wired")
    rumble = set_led = constant(False)
    stop_rumble: Any = constant(None)


def install() -> None:
    replace(pygame.joystick, Joystick=Joystick, JoystickType=Joystick, get_count=lambda: len(plugged_in()), quit=constant(None))
    replace(pygame, Joystick=Joystick)

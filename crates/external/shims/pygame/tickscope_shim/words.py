"""Hands the words of a step to the keyboard, the mouse and the pads."""

from __future__ import annotations

import re
from urllib.parse import unquote

import pygame

from . import key_names, keyboard, mouse, pads, sources

_EDGE = re.compile(r"([+-])(?:([0-3]):)?(\w+)")
_AXIS = re.compile(r"(?:([0-3]):)?(\w+)=(-?\d+)")
_MOVE = re.compile(r"move=(-?\d+),(-?\d+)")

MOUSE_MOTION_NAMES = {"MOUSEMOTION", "get_rel"}
MOUSE_BUTTON_NAMES = {"MOUSEBUTTONDOWN", "MOUSEBUTTONUP"}


def apply(words: list[str]) -> None:
    keys: list[tuple[int, bool]] = []
    clicks: list[tuple[str, bool]] = []
    typed = None
    x, y = mouse.position
    for word in words:
        if word.startswith("text="):
            typed = (typed or "") + unquote(word[5:])
        elif match := _MOVE.fullmatch(word):
            x, y = x + int(match[1]), y + int(match[2])
        elif match := _EDGE.fullmatch(word):
            is_down, seat, name = match[1] == "+", int(match[2] or 0), match[3]
            if name.startswith("Pad"):
                pads.press(seat, name, is_down)
            elif name.startswith("Mouse"):
                clicks.append((name, is_down))
            elif (code := key_names.code_of(name)) is not None:
                keys.append((code, is_down))
        elif match := _AXIS.fullmatch(word):
            seat, name, value = int(match[1] or 0), match[2], int(match[3])
            if name == "MouseX":
                x = value
            elif name == "MouseY":
                y = value
            else:
                pads.push(seat, name, value)
    keyboard.apply(keys, typed)
    mouse.begin_step()
    mouse.move(x - mouse.position[0], y - mouse.position[1])
    for name, is_down in clicks:
        mouse.press(name, is_down)


def named_in_source() -> list[str]:
    """The actions and axes that the game seems to read."""
    names = sources.names
    codes = {getattr(pygame, name) for name in names if name.startswith("K_") and hasattr(pygame, name)}
    inputs = [key_names.name_of(code) for code in sorted(codes) if code]
    if "KMOD_SHIFT" in names and "ShiftLeft" not in inputs:
        inputs.append("ShiftLeft")
    has_buttons = names & MOUSE_BUTTON_NAMES or "polls mouse buttons" in sources.habits
    if has_buttons:
        inputs += ["MouseLeft", "MouseRight"]
    if "MOUSEWHEEL" in names:
        inputs += ["MouseWheelUp", "MouseWheelDown"]
    if has_buttons or names & MOUSE_MOTION_NAMES or {"mouse", "get_pos"} <= names:
        inputs += ["MouseX", "MouseY"]
    return inputs + pads.inputs()

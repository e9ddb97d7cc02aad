"""The names of keys in docs/reference/input.md, and what each key is on a US keyboard."""

from __future__ import annotations

import string

import pygame

_NO_TEXT = 1 << 30  # SDL's keycode of a key that types nothing is its scancode with this bit

_TYPING_KEYS = {
    **{letter.upper(): (letter, 4 + index) for index, letter in enumerate(string.ascii_lowercase)},
    **{digit: (digit, 30 + index) for index, digit in enumerate("1234567890")},
    "Enter": ("\r", 40), "Escape": ("\x1b", 41), "Backspace": ("\b", 42), "Tab": ("\t", 43), "Space": (" ", 44),
    "Minus": ("-", 45), "Equals": ("=", 46), "OpenBracket": ("[", 47), "CloseBracket": ("]", 48), "Backslash": ("\\", 49),
    "Semicolon": (";", 51), "Quote": ("'", 52), "Backtick": ("`", 53), "Comma": (",", 54), "Period": (".", 55),
    "Slash": ("/", 56), "Delete": ("\x7f", 76),
    "Colon": (":", 0), "Plus": ("+", 0), "Pipe": ("|", 0), "Questionmark": ("?", 0), "Exclamationmark": ("!", 0),
}  # fmt: skip
_OTHER_KEYS = {
    **{f"F{number}": 57 + number for number in range(1, 13)},
    **{f"F{number}": 91 + number for number in range(13, 25)},
    **{f"Keypad{digit}": 89 + index for index, digit in enumerate("1234567890")},
    "CapsLock": 57, "PrintScreen": 70, "ScrollLock": 71, "Pause": 72, "Insert": 73, "Home": 74, "PageUp": 75, "End": 77,
    "PageDown": 78, "Right": 79, "Left": 80, "Down": 81, "Up": 82, "NumLock": 83, "KeypadDivide": 84, "KeypadMultiply": 85,
    "KeypadMinus": 86, "KeypadPlus": 87, "KeypadEnter": 88, "KeypadPeriod": 99, "Menu": 118,
    "ControlLeft": 224, "ShiftLeft": 225, "AltLeft": 226, "SuperLeft": 227,
    "ControlRight": 228, "ShiftRight": 229, "AltRight": 230, "SuperRight": 231,
}  # fmt: skip

_CODES = {name: ord(text) for name, (text, _) in _TYPING_KEYS.items()}
_CODES.update({name: _NO_TEXT | scancode for name, scancode in _OTHER_KEYS.items()})
_NAMES = {code: name for name, code in _CODES.items()}
_SCANCODES = {ord(text): scancode for text, scancode in _TYPING_KEYS.values()}
_SHIFTED = dict(zip("`1234567890-=[]\\;',./", '~!@#$%^&*()_+{}|:"<>?'))
_KEYPAD_TEXT = dict(zip(range(_NO_TEXT | 84, _NO_TEXT | 100), "/*-+\r1234567890."))

MODIFIERS = {
    pygame.K_LSHIFT: pygame.KMOD_LSHIFT, pygame.K_RSHIFT: pygame.KMOD_RSHIFT,
    pygame.K_LCTRL: pygame.KMOD_LCTRL, pygame.K_RCTRL: pygame.KMOD_RCTRL,
    pygame.K_LALT: pygame.KMOD_LALT, pygame.K_RALT: pygame.KMOD_RALT,
    pygame.K_LGUI: pygame.KMOD_LGUI, pygame.K_RGUI: pygame.KMOD_RGUI,
}  # fmt: skip


def name_of(code: int) -> str:
    return _NAMES.get(code) or f"Key{code}"


def code_of(name: str) -> int | None:
    if name.startswith("Key") and name[3:].isdecimal():
        return int(name[3:])
    return _CODES.get(name)


def scancode_of(code: int) -> int:
    return code & 511 if code & _NO_TEXT else _SCANCODES.get(code, 0)


def text_of(code: int, modifiers: int) -> str:
    """What the key types, which is a control character for such keys as Enter."""
    if not 0 < code <= 0x10FFFF:
        return _KEYPAD_TEXT.get(code, "")
    text = chr(code)
    if modifiers & pygame.KMOD_CTRL:
        return chr(code & 31) if text in string.ascii_lowercase else ""
    return _SHIFTED.get(text, text.upper()[0]) if modifiers & pygame.KMOD_SHIFT else text

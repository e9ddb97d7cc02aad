"""The game's window, which ends steps, and which looks the same to the game whether or not anybody sees it."""

from __future__ import annotations

import contextlib
import os
import sys
from types import SimpleNamespace
from typing import Any, Callable

import pygame

from . import events, files, launch, mouse, sound, steps, timing
from .patching import constant, replace, replace_methods, when_imported

_DESKTOP = (1280, 720)
_MODES = [_DESKTOP, (1024, 576), (800, 600), (640, 480)]

_real = SimpleNamespace(**vars(pygame.display))
_real_init = pygame.init
_real_get_flags = pygame.Surface.get_flags
_is_initialized = False
# How to read, and how to show, the last frame.
_read_screen: Callable[[], pygame.Surface | None] = pygame.display.get_surface
_present: Callable[[], object] = pygame.display.flip
_is_window_behind = False
_asked_flags = 0


def _init_display() -> None:
    # Set this late, since the game may have chosen a driver itself.
    if not launch.HAS_WINDOW:
        os.environ["SDL_VIDEODRIVER"] = "dummy"
    # SDL would turn a signal to end into an event.
    os.environ["SDL_NO_SIGNAL_HANDLERS"] = "1"
    _real.init()


def _init() -> tuple[int, int]:
    global _is_initialized
    _init_display()
    sound.init()
    _is_initialized = True
    return _real_init()


def _quit_display() -> None:
    global _read_screen
    screen = _screen()
    _read_screen = constant(screen and screen.copy())
    events.clear()
    _real.quit()


def _quit() -> None:
    """SDL itself stays up, since it would wait for threads that a fork does not have."""
    global _is_initialized
    _is_initialized = False
    timing.stop_timers()
    sound.quit()
    _quit_display()


def _set_mode(size: Any = (0, 0), flags: int = 0, depth: int = 0, display: int = 0, vsync: int = 0) -> pygame.Surface:
    global _read_screen, _asked_flags
    if flags & pygame.OPENGL:
        raise pygame.error("Tickscope cannot replay a game that draws with OpenGL")
    _init_display()
    _asked_flags = flags & (pygame.FULLSCREEN | pygame.RESIZABLE | pygame.NOFRAME)
    # Resizing would change the screen behind the steps' back.
    flags &= pygame.SCALED | pygame.NOFRAME if launch.HAS_WINDOW else 0
    screen: pygame.Surface = _real.set_mode((size[0] or _DESKTOP[0], size[1] or _DESKTOP[1]), flags, depth)
    _read_screen = _real.get_surface
    mouse.update_real_pointer()
    return screen


def _get_flags(surface: pygame.Surface) -> int:
    return _asked_flags if surface is _real.get_surface() else _real_get_flags(surface)


def _info() -> SimpleNamespace:
    screen = _real.get_surface()
    width, height = screen.get_size() if screen else _DESKTOP
    flags = dict.fromkeys(["hw", "video_mem", "blit_hw", "blit_hw_CC", "blit_hw_A", "blit_sw", "blit_sw_CC", "blit_sw_A"], 0)
    colors = {"masks": (0xFF0000, 0xFF00, 0xFF, 0), "shifts": (16, 8, 0, 0), "losses": (0, 0, 0, 8)}
    return SimpleNamespace(current_w=width, current_h=height, wm=1, bitsize=32, bytesize=4, **flags, **colors)


def _show(read: Callable[[], pygame.Surface | None], present: Callable[[], object]) -> None:
    global _read_screen, _present, _is_window_behind
    _read_screen, _present, _is_window_behind = read, present, not launch.is_playing
    if launch.is_playing:
        present()
    steps.show_frame(sys._getframe(2))


def _flip(*_: object) -> None:
    if _real.get_surface() is None:
        raise pygame.error("Display mode not set" if _real.get_init() else "video system not initialized")
    _show(_real.get_surface, _real.flip)


def refresh(is_exposed: bool) -> None:
    """Brings the window up to date. Steps that are run during a pause leave this for later, to be fast."""
    global _is_window_behind
    if launch.HAS_WINDOW and (is_exposed or _is_window_behind):
        _is_window_behind = False
        with contextlib.suppress(pygame.error):
            _present()


def _screen() -> pygame.Surface | None:
    try:
        return _read_screen()
    except pygame.error:
        return None


def screen_size() -> tuple[int, int] | None:
    screen = _screen()
    return screen.get_size() if screen else None


def write_picture(widest: int, path: str) -> dict[str, Any]:
    picture = _screen()
    if not picture or 0 in picture.get_size():
        return {}
    width, height = picture.get_size()
    if width > widest:
        scale = pygame.transform.smoothscale if picture.get_bitsize() >= 24 else pygame.transform.scale
        picture = scale(picture, (widest, max(round(height * widest / width), 1)))
    to_bytes = getattr(pygame.image, "tobytes", None) or pygame.image.tostring
    files.write_unguarded(path, to_bytes(picture, "RGB"))
    return {"size": picture.get_size(), "screen": (width, height)}


def _pin_window(window_type: Any) -> None:
    flip = getattr(window_type, "flip", None)
    if flip:
        replace_methods(window_type, flip=lambda window: _show(window.get_surface, lambda: flip(window)), focused=True)


def _pin_renderer(video: Any) -> None:
    present = video.Renderer.present

    def read_and_present(renderer: Any) -> None:
        # What was drawn cannot be read once it has been presented.
        picture = renderer.to_surface() if launch.HAS_WINDOW else None
        _show(constant(picture) if picture else renderer.to_surface, lambda: present(renderer))

    replace_methods(video.Renderer, present=read_and_present)


def install() -> None:
    if not launch.HAS_WINDOW:
        # A `Window` starts the display without a call that the shim sees.
        os.environ["SDL_VIDEODRIVER"] = "dummy"
    replace(pygame, init=_init, quit=_quit, get_init=lambda: _is_initialized)
    replace(
        pygame.display,
        init=_init_display,
        quit=_quit_display,
        set_mode=_set_mode,
        flip=_flip,
        update=_flip,
        Info=_info,
        get_active=constant(True),
        get_driver=constant("tickscope"),
        get_wm_info=dict,
        get_num_displays=constant(1),
        get_desktop_sizes=lambda: [_DESKTOP],
        get_window_size=lambda: screen_size() or _DESKTOP,
        get_window_position=constant((0, 0)),
        get_current_refresh_rate=constant(60),
        get_desktop_refresh_rates=lambda: [60],
        list_modes=lambda *_, **__: _MODES[:],
        mode_ok=constant(32),
        is_fullscreen=lambda: bool(_asked_flags & pygame.FULLSCREEN),
        _get_renderer_info=constant(("software", 0)),
        is_vsync=constant(False),
        toggle_fullscreen=constant(1),
        iconify=constant(False),
        set_gamma=constant(False),
        set_gamma_ramp=constant(False),
        message_box=constant(0),
    )
    replace_methods(pygame.Surface, get_flags=_get_flags)
    _pin_window(getattr(pygame, "Window", None))
    when_imported("pygame._sdl2.video", _pin_renderer)

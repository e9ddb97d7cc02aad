"""The music that the game sees, on the virtual clock. The real music only follows, while somebody plays."""

from __future__ import annotations

import contextlib
import functools
import io
import os
from types import SimpleNamespace
from typing import Any

import pygame

from . import events, files, launch, sound, steps
from .clock import MILLISECOND, SECOND
from .patching import replace

_real = SimpleNamespace(**vars(pygame.mixer.music))


class _Track:
    def __init__(self, file: Any, namehint: str) -> None:
        self._file = file.read() if hasattr(file, "read") else os.path.abspath(os.fsdecode(file))
        self._hint = [namehint] if namehint else []

    def load(self) -> None:
        sound.open_device()
        # SDL would wait for a fade to end.
        _real.stop()
        _real.load(_readable(self._file), *self._hint)

    def length(self) -> int | None:
        return _length_of(self._file)


def _readable(file: str | bytes) -> Any:
    return io.BytesIO(file) if isinstance(file, bytes) else files.locate_asset(file)


@functools.lru_cache(maxsize=64)
def _length_of(file: str | bytes) -> int | None:
    sound.open_device()
    try:
        return round(sound.real.Sound(_readable(file)).get_length() * SECOND) or None
    except pygame.error:
        return None


class _Music(sound.Playback):
    def __init__(self) -> None:
        super().__init__()
        self.track: _Track | None = None
        self.queued: tuple[_Track, int] | None = None
        self.volume = 1.0
        self._loops = 0
        self._offset = 0
        self._is_measured = False

    def load(self, filename: Any, namehint: str = "") -> None:
        track = _Track(filename, namehint)
        track.load()
        self.unload()
        self.track = track

    def unload(self) -> None:
        self._halt()
        self.track = None

    def _halt(self) -> None:
        """Stops, with no event."""
        end_event, self.end_event = self.end_event, pygame.NOEVENT
        self.stop()
        self.end_event = end_event

    def play(self, loops: int = 0, start: float = 0.0, fade_ms: int = 0) -> None:
        if self.track is None:
            raise pygame.error("music not loaded")
        self._loops, self._offset = loops, round(start * SECOND)
        self.begin(None)
        self._is_measured = loops < 0
        if self.end_event or self.queued:
            self._measure()
        self.update_speakers(fade_ms)

    def _measure(self) -> None:
        """This decodes the whole track, so it is put off until the game could tell that the track has ended."""
        if self.is_busy and self.track and not self._is_measured:
            self._is_measured = True
            if length := self.track.length():
                self.end_within(length * (self._loops + 1) - self._offset - self.played())

    def queue(self, filename: Any, namehint: str = "", loops: int = 0) -> None:
        self._measure()
        self.queued = (_Track(filename, namehint), loops)

    def stop(self) -> None:
        self.queued = None
        self.end()
        self.update_speakers()

    def fadeout(self, time: int) -> None:
        self.queued = None
        self.end_within(time * MILLISECOND)
        if launch.is_playing:
            _real.fadeout(time)

    def pause(self, is_paused: bool) -> None:
        if self.is_busy and is_paused != self.is_paused:
            self.set_paused(is_paused)
            self.update_speakers()

    def set_pos(self, pos: float) -> None:
        if self.is_busy:
            self.play(self._loops, pos)

    def get_pos(self) -> int:
        steps.read_clock()
        self._measure()
        return self.played() // MILLISECOND if self.is_busy else -1

    def get_busy(self) -> bool:
        steps.read_clock()
        self._measure()
        return self.is_busy and not self.is_paused

    def set_volume(self, volume: float) -> None:
        self.volume = sound.volume_of(volume, self.volume)
        if launch.HAS_WINDOW and sound.real.get_init():
            _real.set_volume(self.volume)

    def set_endevent(self, event_type: int = pygame.NOEVENT) -> None:
        self._measure()
        self.end_event = event_type

    def on_end(self) -> None:
        if self.end_event:
            events.add(self.end_event)
        if self.queued:
            (self.track, loops), self.queued = self.queued, None
            with contextlib.suppress(pygame.error, OSError):
                self.track.load()
                self.play(loops)

    def update_speakers(self, fade_ms: int = 0) -> None:
        if not launch.HAS_WINDOW or not sound.real.get_init():
            return
        _real.stop()
        if launch.is_playing and self.is_busy and not self.is_paused:
            # Not every format can seek, and a track that loops is soon past its end.
            position = (self._offset + self.played()) / SECOND
            for start in (position, 0.0) if self._loops else (position,):
                with contextlib.suppress(pygame.error):
                    _real.play(self._loops, start, fade_ms)
                    break
            _real.set_volume(self.volume)


_music = _Music()
update_speakers = _music.update_speakers


def install() -> None:
    sound.on_quit.append(_music.unload)
    same = ["load", "unload", "play", "queue", "stop", "fadeout", "set_pos", "get_pos", "get_busy", "set_volume", "set_endevent"]
    replace(
        pygame.mixer.music,
        **{name: getattr(_music, name) for name in same},
        pause=lambda: _music.pause(True),
        unpause=lambda: _music.pause(False),
        rewind=lambda: _music.set_pos(0),
        get_volume=lambda: _music.volume,
        get_endevent=lambda: _music.end_event,
    )

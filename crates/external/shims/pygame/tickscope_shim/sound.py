"""The mixer that the game sees: channels on the virtual clock. The real mixer only follows, while somebody plays."""

from __future__ import annotations

import contextlib
import os
import sys
from types import SimpleNamespace
from typing import Any, Callable, Iterator

import pygame

from . import clock, events, files, launch, steps
from .clock import MILLISECOND, SECOND
from .patching import constant, replace

real = SimpleNamespace(**vars(pygame.mixer))
_DEFAULTS = {"frequency": 44100, "size": -16, "channels": 2, "buffer": 512}

_wanted = dict(_DEFAULTS)
_opened_with = dict(_DEFAULTS)
_format: tuple[int, int, int] | None = None
_reserved = 0
on_quit: list[Callable[[], None]] = []


def open_device() -> None:
    """Decoding needs a device. Its format is never adapted to the machine, and with no speakers it is a dummy."""
    if _format is None:
        raise pygame.error("mixer not initialized")
    if not real.get_init():
        _open(_opened_with)


@contextlib.contextmanager
def _without_stderr() -> Iterator[None]:
    """Where there are no speakers, ALSA's complaints would be taken for the game's log."""
    stderr = os.dup(2)
    with open(os.devnull, "wb") as nothing:
        os.dup2(nothing.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)


def _open(settings: dict[str, int]) -> None:
    if launch.HAS_WINDOW:
        with contextlib.suppress(pygame.error), _without_stderr():
            real.init(**settings, allowedchanges=0)
    if not real.get_init():
        os.environ["SDL_AUDIODRIVER"] = "dummy"
        real.init(**{**settings, "buffer": 256}, allowedchanges=0)


def close_device() -> None:
    """Ends SDL's audio thread, which might hold the mixer's lock during a fork."""
    real.quit()


def _settings(arguments: tuple[Any, ...], named: dict[str, Any]) -> dict[str, int]:
    return {key: value for key, value in {**dict(zip(_DEFAULTS, arguments)), **named}.items() if key in _DEFAULTS and value}


def _pre_init(*arguments: Any, **named: Any) -> None:
    _wanted.update(_DEFAULTS, **_settings(arguments, named))


def init(*arguments: Any, **named: Any) -> None:
    global _format
    if _format is None:
        _opened_with.update(_wanted, **_settings(arguments, named))
        _open(_opened_with)
        _format = real.get_init()
        _set_num_channels(8)
    open_device()


def quit() -> None:
    global _format
    if _format:
        _set_num_channels(0)
        for stop in on_quit:
            stop()
        _format = None
        real.quit()


class Playback:
    """Something that plays for a time, and can be paused."""

    def __init__(self) -> None:
        self.is_busy = self.is_paused = False
        self.end_event = pygame.NOEVENT
        self.began = 0
        self._played = 0
        self._resumed = 0
        self._length: int | None = None
        self._alarm: clock.Alarm | None = None

    def played(self) -> int:
        return self._played + (0 if self.is_paused else clock.now - self._resumed)

    def begin(self, length: int | None) -> None:
        self.is_busy, self.is_paused = True, False
        self.began = self._resumed = clock.now
        self._played, self._length = 0, length
        self._schedule()

    def end_within(self, time: int) -> None:
        if time <= 0:
            self.end()
        elif self.is_busy and (self._length is None or self.played() + time < self._length):
            self._length = self.played() + time
            self._schedule()

    def set_paused(self, is_paused: bool) -> None:
        if self.is_busy:
            self._played, self._resumed, self.is_paused = self.played(), clock.now, is_paused
            self._schedule()

    def _schedule(self) -> None:
        if self._alarm:
            self._alarm.cancel()
        if self.is_busy and not self.is_paused and self._length is not None:
            self._alarm = clock.Alarm(clock.now + max(self._length - self.played(), 1), self.end)

    def end(self) -> None:
        if self.is_busy:
            self.is_busy = self.is_paused = False
            self._schedule()
            self.on_end()

    def on_end(self) -> None:
        raise NotImplementedError


class _Voice(Playback):
    """What one channel plays."""

    def __init__(self, number: int) -> None:
        super().__init__()
        self.number = number
        self.sound: Sound | None = None
        self.queued: Sound | None = None
        self.loops = 0
        self.volume = 1.0

    def tell_real(self, method: str, *arguments: Any) -> None:
        if launch.is_playing:
            getattr(real.Channel(self.number), method)(*arguments)

    def play(self, sound: Sound, loops: int = 0, maxtime: int = 0, fade_ms: int = 0) -> None:
        self.queued = None
        self.end()
        self.sound, self.loops = sound, loops
        self.begin(None if loops < 0 else sound._tickscope_length * (loops + 1))
        if maxtime > 0:
            self.end_within(maxtime * MILLISECOND)
        steps.events.append(sound._tickscope_name)
        self.tell_real("play", sound, loops, maxtime or -1, fade_ms)

    def stop(self) -> None:
        self.tell_real("stop")
        self.end()

    def fadeout(self, time: int) -> None:
        self.tell_real("fadeout", time)
        self.end_within(time * MILLISECOND)

    def pause(self, is_paused: bool) -> None:
        self.tell_real("pause" if is_paused else "unpause")
        self.set_paused(is_paused)

    def on_end(self) -> None:
        self.sound = None
        if self.end_event:
            events.add(self.end_event, code=self.number)
        if self.queued:
            self.play(self.queued)


_voices: list[_Voice] = []


def _all_voices() -> list[_Voice]:
    if _format is None:
        raise pygame.error("mixer not initialized")
    return _voices


def _free_voice() -> _Voice | None:
    return next((voice for voice in _all_voices()[_reserved:] if not voice.is_busy), None)


class Sound(pygame.mixer.Sound):
    __slots__ = ("_tickscope_length", "_tickscope_name", "_tickscope_volume")

    def __init__(self, *arguments: Any, **named: Any) -> None:
        open_device()
        super().__init__(*map(files.locate_asset, arguments), **named)
        file = arguments[0] if arguments else named.get("file")
        file = file if isinstance(file, os.PathLike) else getattr(file, "name", file)
        self._tickscope_name = os.path.basename(file) if isinstance(file, (str, os.PathLike)) else "sound"
        self._tickscope_length = round(super().get_length() * SECOND)
        self._tickscope_volume = 1.0

    def __voices(self) -> list[_Voice]:
        return [voice for voice in _all_voices() if voice.sound is self]

    def play(self, loops: int = 0, maxtime: int = 0, fade_ms: int = 0) -> Any:
        voice = _free_voice()
        if voice is None:
            steps.events.append(self._tickscope_name)
            return None
        voice.play(self, loops, maxtime, fade_ms)
        channel = Channel(voice.number)
        channel.set_volume(1.0)
        return channel

    def stop(self) -> None:
        for voice in self.__voices():
            voice.stop()

    def fadeout(self, time: int) -> None:
        for voice in self.__voices():
            voice.fadeout(time)

    def get_num_channels(self) -> int:
        return len(self.__voices())

    def get_length(self) -> float:
        return self._tickscope_length / SECOND

    def set_volume(self, value: float) -> None:
        self._tickscope_volume = volume_of(value, self._tickscope_volume)
        if launch.HAS_WINDOW:
            super().set_volume(value)

    def get_volume(self) -> float:
        return self._tickscope_volume

    def get_raw(self) -> bytes:
        open_device()
        return super().get_raw()

    def copy(self) -> Sound:
        twin = Sound(buffer=self.get_raw())
        twin._tickscope_name = self._tickscope_name
        twin.set_volume(self._tickscope_volume)
        return twin

    __copy__ = copy


def volume_of(value: float, old: float) -> float:
    """As SDL stores it."""
    return old if value < 0 else min(int(value * 128), 128) / 128


class Channel:
    __slots__ = ("__voice",)

    def __init__(self, id: int) -> None:
        if not 0 <= id < len(_all_voices()):
            raise IndexError("invalid channel index")
        self.__voice = _voices[id]

    @property
    def id(self) -> int:
        return self.__voice.number

    def play(self, Sound: Sound, loops: int = 0, maxtime: int = 0, fade_ms: int = 0) -> None:
        self.__voice.play(Sound, loops, maxtime, fade_ms)

    def queue(self, sound: Sound) -> None:
        if self.__voice.is_busy:
            self.__voice.queued = sound
        else:
            self.__voice.play(sound)

    def stop(self) -> None:
        self.__voice.stop()

    def pause(self) -> None:
        self.__voice.pause(True)

    def unpause(self) -> None:
        self.__voice.pause(False)

    def fadeout(self, time: int) -> None:
        self.__voice.fadeout(time)

    def set_volume(self, left: float, right: float | None = None) -> None:
        self.__voice.volume = volume_of(left, self.__voice.volume) if right is None else 1.0
        if launch.HAS_WINDOW:
            with contextlib.suppress(pygame.error):
                real.Channel(self.id).set_volume(*([left] if right is None else [left, right]))

    def set_source_location(self, angle: float, distance: float) -> None:
        self.__voice.tell_real("set_source_location", angle, distance)

    def get_volume(self) -> float:
        return self.__voice.volume

    def get_busy(self) -> bool:
        steps.read_clock()
        return self.__voice.is_busy

    def get_sound(self) -> Sound | None:
        return self.__voice.sound

    def get_queue(self) -> Sound | None:
        return self.__voice.queued

    def set_endevent(self, type: int = pygame.NOEVENT) -> None:
        self.__voice.end_event = type

    def get_endevent(self) -> int:
        return self.__voice.end_event


def _set_num_channels(count: int) -> None:
    for voice in _all_voices()[count:]:
        voice.queued, voice.end_event = None, pygame.NOEVENT
        voice.stop()
    _voices[:] = _voices[:count] + [_Voice(number) for number in range(len(_voices), count)]
    if launch.HAS_WINDOW and count:
        real.set_num_channels(count)


def _set_reserved(count: int) -> int:
    global _reserved
    _reserved = min(count, len(_all_voices()))
    return _reserved


def _find_channel(force: bool = False) -> Channel | None:
    voice = _free_voice() or (min(_voices, key=lambda voice: voice.began, default=None) if force else None)
    return Channel(voice.number) if voice else None


def _get_busy() -> bool:
    steps.read_clock()
    return any(voice.is_busy for voice in _voices)


def _for_all(method: Any, *arguments: Any) -> None:
    for voice in _all_voices():
        method(voice, *arguments)


def update_speakers() -> None:
    """After a pause or a resume. Of the sounds, only those that loop for ever are taken up again."""
    if _format:
        real.stop()
        for voice in _voices:
            if voice.is_busy and not voice.is_paused and voice.loops < 0:
                voice.tell_real("play", voice.sound, -1)


def _with_device(function: Any) -> Any:
    def call(*arguments: Any) -> Any:
        open_device()
        return function(*arguments)

    return call


def install() -> None:
    replace(
        pygame.mixer,
        pre_init=_pre_init,
        init=init,
        quit=quit,
        get_init=lambda: _format,
        get_driver=constant("tickscope"),
        Sound=Sound,
        SoundType=Sound,
        Channel=Channel,
        ChannelType=Channel,
        get_num_channels=lambda: len(_all_voices()),
        set_num_channels=_set_num_channels,
        set_reserved=_set_reserved,
        find_channel=_find_channel,
        get_busy=_get_busy,
        stop=lambda: _for_all(_Voice.stop),
        pause=lambda: _for_all(_Voice.pause, True),
        unpause=lambda: _for_all(_Voice.pause, False),
        fadeout=lambda time: _for_all(_Voice.fadeout, time),
    )
    replace(pygame, Sound=Sound, Channel=Channel)
    if "numpy" in sys.modules and "pygame.sndarray" in sys.modules:
        replace(pygame.sndarray, array=_with_device(pygame.sndarray.array), samples=_with_device(pygame.sndarray.samples))

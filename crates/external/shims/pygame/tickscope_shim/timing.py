"""Puts every clock that a game may read, and every way to wait, on virtual time."""

from __future__ import annotations

import datetime
import math
import os
import queue  # noqa: F401 (it keeps the clock that it finds, and its timeouts need the real one)
import selectors
import subprocess
import time
from types import SimpleNamespace
from typing import Any, Callable

import pygame

from . import clock, events, launch, steps
from .clock import MILLISECOND, SECOND
from .patching import replace, replace_methods, when_imported

# A time on 1 January 2025. It goes by the seed, since games seed their own generators with it.
_EPOCH = (1_735_689_600 + launch.SEED % 86_400) * SECOND
_UPTIME = 1000 * SECOND

# The limit that the game last gave to a clock.
frame_rate: float | None = None
_timers: dict[int, clock.Alarm] = {}


class Clock:
    __slots__ = ("__fps", "__frames", "__frames_since", "__last", "__length")
    __fps: float
    __frames: int
    __frames_since: int
    __last: int
    __length: int

    def __new__(cls, *_: object, **__: object) -> Clock:
        self = super().__new__(cls)
        self.__last = self.__frames_since = clock.now
        self.__length = self.__frames = 0
        self.__fps = 0.0
        return self

    def tick(self, framerate: float = 0) -> int:
        global frame_rate
        if framerate > 0:
            frame_rate = framerate
            steps.wait_until(self.__last + round(SECOND / framerate))
        elif steps.is_main_thread():
            # Games divide by the result.
            clock.advance_to(self.__last + MILLISECOND)
        self.__length = clock.now // MILLISECOND - self.__last // MILLISECOND
        self.__last = clock.now
        self.__frames += 1
        if self.__frames >= 10 and clock.now > self.__frames_since:
            self.__fps = round(self.__frames * SECOND / (clock.now - self.__frames_since), 3)
            self.__frames, self.__frames_since = 0, clock.now
        return self.__length

    tick_busy_loop = tick

    def get_time(self) -> int:
        return self.__length

    def get_rawtime(self) -> int:
        # Some games add this up to tell the time, so it may not be 0.
        return min(self.__length, 1)

    def get_fps(self) -> float:
        return self.__fps

    def __repr__(self) -> str:
        return f"<Clock(fps={self.__fps:.2f})>"


def _get_ticks() -> int:
    return steps.read_clock() // MILLISECOND


def _wait(milliseconds: int) -> int:
    milliseconds = max(int(milliseconds), 0)
    steps.sleep(milliseconds * MILLISECOND)
    return milliseconds


def _set_timer(event: Any, millis: int, loops: int = 0) -> None:
    if isinstance(event, int):
        event = pygame.event.Event(event)
    if event.type in _timers:
        _timers.pop(event.type).cancel()

    def schedule(left: int) -> None:
        def ring() -> None:
            events.post(pygame.event.Event(event.type, event.dict))
            if left != 1:
                schedule(left - 1)

        _timers[event.type] = clock.Alarm(clock.now + int(millis) * MILLISECOND, ring)

    if int(millis) > 0:
        schedule(loops)


def stop_timers() -> None:
    while _timers:
        _timers.popitem()[1].cancel()


def _pin_time() -> None:
    def seconds() -> float:
        return (_EPOCH + steps.read_clock()) / SECOND

    def now_by_default(convert: Callable[[float], object]) -> Callable[..., object]:
        return lambda when=None: convert(seconds() if when is None else when)

    # It sleeps until a program ends, such as the one that lists the fonts, and that takes a different time in each run.
    replace(subprocess, time=SimpleNamespace(**vars(time)))
    strftime, asctime = time.strftime, time.asctime
    functions: dict[str, Callable[..., Any]] = {
        "sleep": lambda length: steps.sleep(round(length * SECOND)),
        "time": seconds,
        "time_ns": lambda: _EPOCH + steps.read_clock(),
        "localtime": now_by_default(time.localtime),
        "gmtime": now_by_default(time.gmtime),
        "ctime": now_by_default(time.ctime),
        "strftime": lambda form, when=None: strftime(form, when or time.localtime()),
        "asctime": lambda when=None: asctime(when or time.localtime()),
    }
    for name in ("monotonic", "perf_counter", "process_time", "thread_time"):
        functions[name] = lambda: (_UPTIME + steps.read_clock()) / SECOND
        functions[name + "_ns"] = lambda: _UPTIME + steps.read_clock()
    replace(time, **functions)
    replace_methods(
        datetime.datetime,
        now=classmethod(lambda cls, tz=None: cls.fromtimestamp(seconds(), tz)),
        utcnow=classmethod(lambda cls: cls.fromtimestamp(seconds(), datetime.timezone.utc).replace(tzinfo=None)),
    )
    replace_methods(datetime.date, today=classmethod(lambda cls: cls.fromtimestamp(seconds())))
    if hasattr(time, "tzset"):
        os.environ["TZ"] = "UTC"
        time.tzset()


def _pin_asyncio(asyncio: Any) -> None:
    if hasattr(selectors, "PollSelector"):
        # Forks would share an epoll object.
        replace(selectors, DefaultSelector=selectors.PollSelector)
    run_once = asyncio.BaseEventLoop._run_once

    def skip_to_next_timer(loop: Any) -> None:
        if not loop._ready and not loop._stopping:
            times = [timer.when() for timer in loop._scheduled if not timer.cancelled()]
            if times:
                steps.sleep(math.ceil(min(times) * SECOND) - _UPTIME - clock.now)
        run_once(loop)

    asyncio.BaseEventLoop._run_once = skip_to_next_timer


def install() -> None:
    _pin_time()
    when_imported("asyncio", _pin_asyncio)
    replace(pygame.time, Clock=Clock, get_ticks=_get_ticks, wait=_wait, delay=_wait, set_timer=_set_timer)
    replace(pygame, Clock=Clock)
    replace(pygame.sprite, get_ticks=_get_ticks)

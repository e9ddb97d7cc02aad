"""Decides where a step ends, and how much time it stands for.

A step ends when the game shows a frame. The other rules are for loops that show nothing, which would never return.
"""

from __future__ import annotations

import threading
from types import FrameType
from typing import Any, Callable

from . import clock, threads

FRAME = round(clock.SECOND / 60)
_LONG_WAIT = clock.SECOND // 4
_LONGEST_STEP = 2 * clock.SECOND
_MANY_POLLS = 500
_MANY_CLOCK_READS = 5000
_SLOW_CLOCK_READ = 10_000

# Sends the answer to a step, and returns once the next step has been asked for.
serve: Callable[[dict[str, Any]], None]
# What has happened in this step.
events: list[str] = []

_main_thread = threading.get_ident()
has_started = False
_start = 0
_usual_length = FRAME
_waits = 0
_polls = 0
_clock_reads = 0
# For each place in the code, `_waits` as it was when that place last showed a frame, or polled in this step.
_waits_at_frame: dict[tuple[object, int], int] = {}
_waits_at_poll: dict[tuple[object, int], int] = {}


def is_main_thread() -> bool:
    return threading.get_ident() == _main_thread


def end(**more: object) -> None:
    global has_started, _start, _polls, _clock_reads
    answer: dict[str, Any] = {"ns": clock.now - _start, **more}
    if events:
        answer["events"] = events[:]
        events.clear()
    has_started, _start, _polls, _clock_reads = True, clock.now, 0, 0
    _waits_at_poll.clear()
    serve(answer)  # noqa: F821 (set when the game starts)


def idle() -> None:
    """Ends a step in which the game only waits for input."""
    if is_main_thread():
        clock.advance_to(_start + _usual_length)
        end()
    else:
        threads.sleep(FRAME)


def show_frame(caller: FrameType) -> None:
    global _usual_length
    if not is_main_thread():
        return
    place = (caller.f_code, caller.f_lasti)
    if _waits_at_frame.get(place) == _waits:
        # This loop runs as fast as it can.
        clock.advance_to(_start + FRAME)
    _waits_at_frame[place] = _waits
    if FRAME <= clock.now - _start <= _LONG_WAIT:
        _usual_length = clock.now - _start
    end()


def poll(caller: FrameType) -> None:
    """Notes that the game looks for input, and has none."""
    global _polls
    if not is_main_thread():
        return
    place = (caller.f_code, caller.f_lasti)
    _polls += 1
    if _waits_at_poll.get(place, _waits) != _waits:
        end()
    elif _polls > _MANY_POLLS:
        idle()
    _waits_at_poll[place] = _waits


def wait_until(time: int) -> None:
    global _waits
    if not is_main_thread():
        threads.sleep(time - clock.now)
        return
    _waits += 1
    clock.advance_to(time)
    if has_started and clock.now - _start > _LONGEST_STEP:
        end()


def sleep(length: int) -> None:
    """A long sleep is many steps, so that what is on the screen stays there for as long as the game meant it to."""
    time = clock.now + length
    if length > _LONG_WAIT and has_started and is_main_thread():
        while _start + _usual_length < time:
            idle()
    if length > 0 or not is_main_thread():
        wait_until(time)


def read_clock() -> int:
    """The time. It creeps on for a game that does nothing but watch it."""
    global _clock_reads
    if is_main_thread():
        _clock_reads += 1
        if _clock_reads > _MANY_CLOCK_READS:
            wait_until(clock.now + _SLOW_CLOCK_READ)
    return clock.now

"""Makes the game's threads take turns with its main loop, as far as that can be done from outside."""

from __future__ import annotations

import sys
import threading
from time import monotonic, process_time

from . import clock
from .patching import replace

# A turn is counted in CPU time, so that a busy machine does not cut it short. But it must not look like a hang.
_LONGEST_TURN_CPU_SECONDS = 3.0
_LONGEST_TURN_SECONDS = 8.0
# A process that uses next to no CPU for this long is blocked.
_BLOCKED_SECONDS = 0.25
_BLOCKED_CPU_SECONDS = 0.005

# The main thread waits for a request, which may take any time.
is_between_steps = False

# The threads that sleep, and until when.
_sleepers: dict[threading.Thread, int] = {}
_start = threading.Thread.start
_join = threading.Thread.join


def _is_idle(thread: threading.Thread) -> bool:
    frame = sys._current_frames().get(thread.ident or 0)
    return thread in _sleepers or (frame is not None and frame.f_code is threading.Condition.wait.__code__)


def _give_turn(thread: threading.Thread) -> None:
    """Waits until the thread has ended or has nothing to do."""
    deadline, cpu_deadline = monotonic() + _LONGEST_TURN_SECONDS, process_time() + _LONGEST_TURN_CPU_SECONDS
    patience = 0.0002
    while monotonic() < deadline and process_time() < cpu_deadline:
        used = process_time()
        _join(thread, patience)
        is_blocked = patience == _BLOCKED_SECONDS and process_time() - used < _BLOCKED_CPU_SECONDS
        if not thread.is_alive() or _is_idle(thread) or is_blocked:
            return
        patience = min(2 * patience, _BLOCKED_SECONDS)


def sleep(length: int) -> None:
    """Sleeps on the virtual clock, in a thread other than the main one."""
    thread = threading.current_thread()
    asleep = threading.Lock()
    asleep.acquire()

    def wake() -> None:
        if _sleepers.pop(thread, None) is not None:
            asleep.release()
            _give_turn(thread)

    time = clock.now + max(length, clock.MILLISECOND)
    alarm = clock.Alarm(time, wake)
    _sleepers[thread] = time
    while True:
        before, used = (clock.now, is_between_steps), process_time()
        if asleep.acquire(timeout=_BLOCKED_SECONDS):
            return
        # A main thread that is blocked may be waiting for this one, and then the clock would never move.
        if before == (clock.now, False) and not is_between_steps and process_time() - used < _BLOCKED_CPU_SECONDS:
            alarm.cancel()
            _sleepers.pop(thread, None)
            return


def _start_and_wait(thread: threading.Thread) -> None:
    _start(thread)
    _give_turn(thread)


def _join_in_virtual_time(thread: threading.Thread, timeout: float | None = None) -> None:
    deadline = float("inf") if timeout is None else clock.now + timeout * clock.SECOND
    while thread in _sleepers and threading.current_thread() is threading.main_thread():
        if clock.now >= deadline:
            return
        clock.advance_to(int(min(_sleepers.get(thread, 0), deadline + 1)))
    _join(thread, timeout)


def _run_timer(timer: threading.Timer) -> None:
    sleep(round(timer.interval * clock.SECOND))
    if not timer.finished.is_set():
        timer.function(*timer.args, **timer.kwargs)
    timer.finished.set()


def install() -> None:
    replace(threading.Thread, start=_start_and_wait, join=_join_in_virtual_time)
    replace(threading.Timer, run=_run_timer)

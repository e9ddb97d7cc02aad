"""Virtual time, in nanoseconds since the start. It moves only when it is told to."""

from __future__ import annotations

import heapq
import itertools
from typing import Callable

SECOND = 1_000_000_000
MILLISECOND = 1_000_000

now = 0
_alarms: list[tuple[int, int, Alarm]] = []
_serials = itertools.count()


class Alarm:
    """Calls `ring` when the clock reaches `time`."""

    def __init__(self, time: int, ring: Callable[[], object]) -> None:
        self.ring: Callable[[], object] | None = ring
        heapq.heappush(_alarms, (time, next(_serials), self))

    def cancel(self) -> None:
        self.ring = None


def advance_to(time: int) -> None:
    global now
    while _alarms and _alarms[0][0] <= time:
        due, _, alarm = heapq.heappop(_alarms)
        now = max(now, due)
        if alarm.ring:
            alarm.ring()
    now = max(now, time)

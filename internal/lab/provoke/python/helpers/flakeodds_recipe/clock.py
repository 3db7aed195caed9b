"""A wall clock that counts the project's readings, and crosses a boundary after one of them."""

from __future__ import annotations

import sys
import time
from types import FrameType

import pytest

from .part import Part
from .plan import Notes, Plan
from .project import Project

SECOND = 1_000_000_000
# The clock stands this many nanoseconds before the boundary, and goes on from as many after it.
MARGIN = 1_000_000
# A standing clock still moves by a microsecond with each reading, since tests expect a later reading to be greater.
TICK = 1000
MAX_NOTED_READINGS = 100
# A reading that these packages make is for their own records, even where the project has called them.
BYSTANDERS = {"logging", "_pytest", "pluggy"}


class Clock(Part):
    """Counts in nanoseconds. In a plan that has no boundary, it gives the real time."""

    def __init__(self, plan: Plan, project: Project, notes: Notes) -> None:
        self._crosses = plan.clock_crosses
        self._after_reading = plan.clock_after_reading
        self._project = project
        self._notes = notes
        # These functions are taken before they are replaced.
        self._real_time = time.time_ns
        self._localtime = time.localtime
        self._mktime = time.mktime

        self._is_counting = False
        self._readings = 0
        self._offset = 0
        # The boundary is 0 unless the clock is standing before it.
        self._boundary = 0
        self._standing_at = 0

    def start(self, item: pytest.Item) -> None:
        self._readings = 0
        self._is_counting = True
        if self._crosses:
            self._boundary = self._next_boundary()
            self._standing_at = self._boundary - MARGIN

    def stop(self) -> None:
        self._is_counting = False
        self._cross()

    def read(self) -> int:
        if self._boundary:
            self._standing_at = min(self._standing_at + TICK, self._boundary - TICK)
            now = self._standing_at
        else:
            now = self._real_time() + self._offset

        if self._is_counting and self._is_for_project(sys._getframe(1)):
            self._count_reading()
        return now

    def before_sleep(self) -> None:
        """Let the clock run if it has been read, since a test may rightly expect it to show the time that was slept."""
        if self._readings > 0 and self._is_for_project(sys._getframe(1)):
            self._cross()

    def _count_reading(self) -> None:
        self._readings += 1
        if self._readings <= MAX_NOTED_READINGS:
            self._notes.write({"clock_readings": self._readings})
        if self._readings >= self._after_reading:
            self._cross()

    def _cross(self) -> None:
        if self._boundary:
            self._offset = self._boundary + MARGIN - self._real_time()
            self._boundary = 0

    def _next_boundary(self) -> int:
        seconds = (self._real_time() + self._offset + MARGIN) // SECOND
        if self._crosses == "second":
            return (seconds + 1) * SECOND
        today = self._localtime(seconds)
        hour, minute, second = (0, 0, 0) if self._crosses == "midnight" else (11, 22, 33)
        return int(self._mktime((today.tm_year, today.tm_mon, today.tm_mday + 1, hour, minute, second, 0, 0, -1))) * SECOND

    def _is_for_project(self, frame: FrameType | None) -> bool:
        """Report whether the project has made a call, by itself or through a library such as Django."""
        while frame is not None:
            if self._project.file_of(frame):
                return True
            if str(frame.f_globals.get("__name__")).partition(".")[0] in BYSTANDERS:
                return False
            frame = frame.f_back
        return False

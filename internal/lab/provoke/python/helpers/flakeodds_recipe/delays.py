"""Sleeps before the plan's lines."""

from __future__ import annotations

import dis
import itertools
import threading
import time
from collections.abc import Iterator
from types import CodeType, FrameType

import pytest

from .lines import Listener, Watcher
from .part import Part
from .plan import Delay, Notes
from .project import Project


class Delays(Part, Listener):
    """Blocks the whole thread, in an event loop too. A delay that yielded would make schedules that the loop cannot."""

    def __init__(self, delays: list[Delay], project: Project, notes: Notes) -> None:
        self._notes = notes
        self._delays = delays
        self._places = {(delay.file, delay.line) for delay in delays}
        # There are counters only while the subject runs. Threads can take numbers from them with no lock.
        self._counters: dict[Delay, Iterator[int]] = {}
        # These functions are taken now, because a test may replace them.
        self._sleep = time.sleep
        self._get_thread = threading.get_ident
        self._main_thread = threading.get_ident()

        self.wants_main_thread = any(delay.thread != "other" for delay in delays)
        self.wants_other_threads = any(delay.thread != "main" for delay in delays)
        self._watcher = Watcher(project, self)

    def start(self, item: pytest.Item) -> None:
        self._counters = {delay: itertools.count() for delay in self._delays}
        self._watcher.start()

    def stop(self) -> None:
        self._watcher.stop()
        self._counters = {}

    def wants(self, file: str, code: CodeType) -> bool:
        lines = {line for place, line in self._places if place == file}
        return bool(lines) and any(line in lines for _, line in dis.findlinestarts(code))

    def before_line(self, frame: FrameType, file: str, line: int) -> bool:
        if (file, line) not in self._places:
            return False

        thread = "main" if self._get_thread() == self._main_thread else "other"
        for delay, counter in self._counters.items():
            if delay.file == file and delay.line == line and delay.thread in (thread, ""):
                self._delay(delay, next(counter))
        return True

    def _delay(self, delay: Delay, earlier_visits: int) -> None:
        if earlier_visits >= delay.times:
            return
        if earlier_visits == 0:
            self._notes.write({"site": {"file": delay.file, "line": delay.line, "point": "before", "thread": delay.thread}})
        self._sleep(delay.seconds)

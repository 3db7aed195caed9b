"""Notes how each run of a test ended."""

from __future__ import annotations

from collections.abc import Iterator
from time import perf_counter

import pytest

from .order import Run
from .plan import Notes

# A run has the first of these statuses that any of its reports has.
STATUSES = ["failed", "passed", "xfailed", "skipped"]


class Tries:
    """A plugin that writes one note for each run, however many cases, phases and subtests the run has."""

    def __init__(self, runs: list[Run], notes: Notes) -> None:
        self._notes = notes
        self._runs_by_last_item = {id(run.items[-1]): run for run in runs}
        # The function is kept here because freezegun replaces it in every module.
        self._read_clock = perf_counter
        self._statuses: set[str] = set()
        self._failure = ""
        self._seconds = 0.0

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed:
            self._statuses.add("failed")
            self._failure = self._failure or failure_of(report)
        elif report.skipped:
            self._statuses.add("xfailed" if hasattr(report, "wasxfail") else "skipped")
        elif report.when == "call":
            self._statuses.add("passed")

    @pytest.hookimpl(hookwrapper=True)  # type: ignore[untyped-decorator, unused-ignore]
    def pytest_runtest_protocol(self, item: pytest.Item) -> Iterator[None]:
        started = self._read_clock()
        yield
        self._seconds += self._read_clock() - started

        run = self._runs_by_last_item.get(id(item))
        if run is None:
            return
        test = run.test
        note = {
            "name": test.name,
            "class": test.class_name,
            "scope": test.scope,
            "file": test.file,
            "titles": test.titles,
            "status": min(self._statuses, key=STATUSES.index, default="skipped"),
            "failure": self._failure,
            "ms": self._seconds * 1000,
            "cases": len(run.items),
        }
        self._notes.write({"try": note})

        self._statuses = set()
        self._failure = ""
        self._seconds = 0.0


def failure_of(report: pytest.TestReport) -> str:
    """Return the message and then the stack, as pytest's JUnit report has them."""
    crash = getattr(report.longrepr, "reprcrash", None)
    return f"{crash.message}\n\n{report.longrepr}" if crash else str(report.longrepr)

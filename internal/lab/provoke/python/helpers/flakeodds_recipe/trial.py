"""Runs the tests of a plan, and applies its parts to the subject."""

from __future__ import annotations

import os
from collections.abc import Iterator

import pytest

from . import clock_patches, order, settings
from .clock import Clock
from .delays import Delays
from .part import Part
from .plan import Notes, Plan
from .project import Project
from .seeds import RandomUse, Seed
from .survey import Survey
from .tries import Tries

# A survey makes a test slower, so pytest-timeout allows it this many more seconds.
SURVEY_SECONDS = 60


def parts_of(plan: Plan, notes: Notes) -> list[Part]:
    project = Project(plan.roots)
    parts: list[Part] = []
    if plan.delays:
        parts.append(Delays(plan.delays, project, notes))
    if plan.random_seed:
        parts.append(Seed(plan.random_seed))
    if plan.surveys:
        parts.append(RandomUse(notes))
        parts.append(Survey(project, notes, Notes(os.environ["FLAKEODDS_VISITS"])))
    # The clock comes last, so that the other parts have taken the real functions.
    if plan.surveys or plan.clock_crosses:
        clock = Clock(plan, project, notes)
        clock_patches.install(clock)
        parts.append(clock)
    return parts


class Trial:
    """A plugin that serves one plan."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._notes = Notes(plan.notes)
        self._parts = parts_of(plan, self._notes)
        self._subject_ids: set[int] = set()

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        # The command names only the subject, so that pytest chooses the same settings and ids whatever runs with it.
        session.config.args = order.files_to_collect(self._plan) or session.config.args
        for part in self._parts:
            session.config.pluginmanager.register(part)

    @pytest.hookimpl(hookwrapper=True)  # type: ignore[untyped-decorator, unused-ignore]
    def pytest_runtestloop(self, session: pytest.Session) -> Iterator[None]:
        """Choose the items at the last moment, when every other plugin has had its say."""
        runs = order.arrange(self._plan, session.items)
        session.items[:] = [item for run in runs for item in run.items]
        session.testscollected = len(session.items)
        session.config.pluginmanager.register(Tries(runs, self._notes))

        subject_items = [item for run in runs if run.test == self._plan.subject for item in run.items]
        self._subject_ids = {id(item) for item in subject_items}
        # Another file that did not collect must not fail the trial. The notes show that its tests did not run.
        if subject_items and self._plan.after:
            session.testsfailed = 0

        extra_seconds = sum(delay.seconds * delay.times for delay in self._plan.delays)
        if self._plan.surveys:
            extra_seconds += SURVEY_SECONDS
        if extra_seconds:
            for item in subject_items:
                settings.lengthen_timeout(item, extra_seconds)
        yield

    @pytest.hookimpl(hookwrapper=True)  # type: ignore[untyped-decorator, unused-ignore]
    def pytest_runtest_setup(self, item: pytest.Item) -> Iterator[None]:
        for part in self._parts_for(item):
            part.start(item)
        yield
        for part in self._parts_for(item):
            part.end_phase("setup")

    @pytest.hookimpl(hookwrapper=True)  # type: ignore[untyped-decorator, unused-ignore]
    def pytest_runtest_call(self, item: pytest.Item) -> Iterator[None]:
        yield
        for part in self._parts_for(item):
            part.end_phase("call")

    @pytest.hookimpl(hookwrapper=True)  # type: ignore[untyped-decorator, unused-ignore]
    def pytest_runtest_teardown(self, item: pytest.Item) -> Iterator[None]:
        yield
        for part in reversed(self._parts_for(item)):
            part.end_phase("teardown")
            part.stop()

    def _parts_for(self, item: pytest.Item) -> list[Part]:
        return self._parts if id(item) in self._subject_ids else []

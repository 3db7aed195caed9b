"""A plugin for a whole suite that `flakeodds test` runs. It writes a report beside any of the user's, and turns fail-fast off."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator

import pytest
from _pytest.junitxml import LogXML

# A pytest that a test starts, and a worker of pytest-xdist, must not add to the results.
FOLDER = os.environ.pop("FLAKEODDS_RESULTS", None)
OTHER_PLUGINS = [name for name in os.environ.pop("PYTEST_PLUGINS", "").split(",") if name not in ("", __name__)]
if OTHER_PLUGINS:
    os.environ["PYTEST_PLUGINS"] = ",".join(OTHER_PLUGINS)


class QuietReport(LogXML):  # type: ignore[misc, unused-ignore]
    """pytest's own JUnit report, without the line that names its file."""

    def pytest_terminal_summary(self) -> None:  # type: ignore[override, unused-ignore]
        pass


@pytest.hookimpl(tryfirst=True)  # type: ignore[untyped-decorator, unused-ignore]
def pytest_configure(config: pytest.Config) -> None:
    if FOLDER:
        config.option.maxfail = 0
        # With --no-cov-on-fail, a flake would keep pytest-cov from checking its limit.
        coverage = config.pluginmanager.getplugin("_cov")
        if coverage:
            coverage.options.no_cov_on_fail = False
        path = os.path.join(FOLDER, f"pytest-{os.getpid()}.xml")
        config.pluginmanager.register(QuietReport(path, getattr(config.option, "junitprefix", None)))


class Untouched(int):
    """An exit code that no plugin has set since the tests ended."""


@pytest.hookimpl(hookwrapper=True, tryfirst=True)  # type: ignore[untyped-decorator, unused-ignore]
def pytest_sessionfinish(session: pytest.Session) -> Iterator[None]:
    """Tell of a plugin that fails the run for a reason of its own, which the same exit code for a failed test would hide."""
    before = session.exitstatus
    if not FOLDER or before != 1:
        yield
        return

    session.exitstatus = Untouched(before)
    yield
    if isinstance(session.exitstatus, Untouched):
        session.exitstatus = before
    elif session.exitstatus:
        with open(os.path.join(FOLDER, f"pytest-{os.getpid()}.jsonl"), "w") as results:
            results.write(json.dumps({"runner": "pytest", "name": "pytest_sessionfinish", "status": "hook-failed"}))

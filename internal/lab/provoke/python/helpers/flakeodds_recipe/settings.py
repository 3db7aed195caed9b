"""Overrules those of the user's settings and plugins that would defeat a plan."""

from __future__ import annotations

import os

import pytest

# Each option is set only where a plugin has declared it.
OPTIONS: dict[str, object] = {
    # The tests must share one process, so pytest-xdist starts no workers.
    "numprocesses": 0,
    "dist": "no",
    "distload": False,
    "tx": [],
    "looponfail": False,
    # Neither chance nor an earlier run may choose the tests or their order.
    "randomly_reorganize": False,
    "lf": False,
    "failedfirst": False,
    "newfirst": False,
    "stepwise": False,
    # Another test's failure must not end the run.
    "maxfail": 0,
    "continue_on_collection_errors": True,
    "usepdb": False,
}

# These plugins shuffle the tests, or run a failed test again, when its delays have been used up.
UNWANTED_PLUGINS = ["random_order", "rerunfailures", "flaky", "pytest-retry"]


def overrule_options(config: pytest.Config, random_seed: int) -> None:
    for name, value in OPTIONS.items():
        if hasattr(config.option, name):
            setattr(config.option, name, value)

    # pytest-randomly seeds the generators again before each test.
    if random_seed and hasattr(config.option, "randomly_seed"):
        config.option.randomly_seed = random_seed
    # A failure is recognised by its place, which these styles leave out.
    if getattr(config.option, "tbstyle", "") in ("no", "line"):
        config.option.tbstyle = "short"


def remove_plugins(config: pytest.Config) -> None:
    """Remove the unwanted plugins. By now they have declared their options and markers, which the project may use."""
    for name in UNWANTED_PLUGINS:
        plugin = config.pluginmanager.get_plugin(name)
        if plugin is not None:
            config.pluginmanager.unregister(plugin)


def lengthen_timeout(item: pytest.Item, seconds: float) -> None:
    """Give a test more time under pytest-timeout, so that it still ends a hang but does not count injected sleeps."""
    config = item.config
    if not config.pluginmanager.hasplugin("timeout"):
        return

    marker = item.get_closest_marker("timeout") or pytest.mark.timeout.mark
    options = dict(marker.kwargs)
    limits = [
        *marker.args[:1],
        options.pop("timeout", None),
        config.getoption("timeout", None),
        os.environ.get("PYTEST_TIMEOUT"),
        config.getini("timeout"),
    ]
    limit = next((float(limit) for limit in limits if limit not in (None, "")), 0)
    if limit > 0:
        item.add_marker(pytest.mark.timeout(limit + seconds, *marker.args[1:], **options), append=False)

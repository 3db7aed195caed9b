"""The module that `-p` loads. With no plan, as in a listing, it only overrules the user's settings."""

from __future__ import annotations

import os
from collections.abc import Iterator

import pytest

from . import settings
from .plan import Plan
from .trial import Trial

PLAN_PATH = os.environ.get("FLAKEODDS_PLAN")
PLAN = Plan(PLAN_PATH) if PLAN_PATH else None
# The trial is made at once, since its parts must be in place before a conftest file imports the project.
TRIAL = Trial(PLAN) if PLAN else None


@pytest.hookimpl(hookwrapper=True)  # type: ignore[untyped-decorator, unused-ignore]
def pytest_cmdline_main(config: pytest.Config) -> Iterator[None]:
    settings.overrule_options(config, PLAN.random_seed if PLAN else 0)
    if TRIAL:
        config.pluginmanager.register(TRIAL)
    yield


@pytest.hookimpl(hookwrapper=True)  # type: ignore[untyped-decorator, unused-ignore]
def pytest_sessionstart(session: pytest.Session) -> Iterator[None]:
    yield
    settings.remove_plugins(session.config)

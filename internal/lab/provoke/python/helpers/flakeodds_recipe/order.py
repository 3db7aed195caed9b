"""Runs just the tests of the plan, in its order, with the subject last."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import NamedTuple

import pytest

from .plan import Plan, Test


class Run(NamedTuple):
    """One run of a test of the plan. It has several items if the test stands for all the cases of a function."""

    test: Test
    items: list[pytest.Item]


def files_to_collect(plan: Plan) -> list[str]:
    """Return the files in the order in which a whole suite imports them, since an import can pollute too."""
    paths = {plan.path_of(test) for test in [*plan.after, plan.subject]}
    return sorted(filter(os.path.exists, paths), key=lambda path: path.split(os.sep))


def arrange(plan: Plan, collected: list[pytest.Item]) -> list[Run]:
    """Return the runs of those tests of the plan that were collected. No item is in two runs."""
    items_by_name: dict[tuple[str, tuple[str, ...]], list[pytest.Item]] = {}
    for item in collected:
        # The attribute has another name before pytest 7.
        path = os.path.realpath(getattr(item, "path", None) or item.fspath)
        for titles in titles_of(item):
            items_by_name.setdefault((path, titles), []).append(item)

    runs = []
    used: set[int] = set()
    for test in [*plan.after, plan.subject]:
        items = items_by_name.get((os.path.realpath(plan.path_of(test)), test.titles), [])
        if items:
            runs.append(Run(test, [copy_of(item) if id(item) in used else item for item in items]))
            used.update(id(item) for item in items)
    return runs


def titles_of(item: pytest.Item) -> Iterator[tuple[str, ...]]:
    """Yield the titles that stand for an item: those of its function and, if it has parameters, its own."""
    address, bracket, parameters = item.nodeid.partition("[")
    titles = address.split("::")[1:] or [item.name]
    yield tuple(titles)
    if bracket:
        yield (*titles[:-1], titles[-1] + bracket + parameters)


def copy_of(item: pytest.Item) -> pytest.Item:
    """Return a new item for a test that has not run yet. It gets its own fixtures, and its own instance of its class."""
    if not isinstance(item, pytest.Function):
        return next((other for other in item.parent.collect() if other.nodeid == item.nodeid), item)

    arguments = {
        "name": item.name,
        "originalname": item.originalname,
        "callspec": getattr(item, "callspec", None),
        "fixtureinfo": item._fixtureinfo,
    }
    if item.cls is None:
        arguments["callobj"] = item.obj
    # Before pytest 5.4, items are made by their constructor.
    copy = getattr(type(item), "from_parent", type(item))(parent=item.parent, **arguments)

    # Plugins and conftest files may have changed these since the item was made.
    copy._nodeid = item.nodeid
    copy.own_markers = list(item.own_markers)
    copy.keywords.update({marker.name: marker for marker in item.own_markers})
    copy.fixturenames = list(item.fixturenames)
    if hasattr(item, "stash"):
        copy.stash._storage.update(item.stash._storage)
    return copy

"""Reads the plan, and writes the notes. Package adapter defines both files."""

from __future__ import annotations

import json
import os
from typing import NamedTuple


class Test(NamedTuple):
    """A test as the plan names it. A name without parameters stands for all the cases of its function."""

    name: str
    class_name: str
    scope: str
    file: str
    titles: tuple[str, ...]


class Site(NamedTuple):
    """A line of the project, as the main thread or the other threads run it."""

    file: str
    line: int
    is_main: bool

    def as_json(self) -> dict[str, object]:
        return {"file": self.file, "line": self.line, "point": "before", "thread": "main" if self.is_main else "other"}


class Delay(NamedTuple):
    """A sleep before each of a line's first visits. A thread of "" stands for every thread."""

    file: str
    line: int
    thread: str
    seconds: float
    times: int


class Plan:
    """What one trial is to do."""

    def __init__(self, path: str) -> None:
        with open(path, encoding="utf-8") as file:
            fields = json.load(file)

        tests = [
            Test(test["name"], test["class"], test["scope"], test["file"], tuple(test["titles"]))
            for test in [*fields["after"], fields["test"]]
        ]
        self.after = tests[:-1]
        self.subject = tests[-1]
        self.roots: list[str] = [os.path.realpath(root) for root in fields["roots"]]
        self.notes: str = fields["notes"]
        self.surveys: bool = fields["surveys"]
        self.random_seed: int = fields["random_seed"]
        self.clock_crosses: str = fields["clock_crosses"]
        self.clock_after_reading: int = fields["clock_after_reading"]
        self.delays = [
            Delay(delay["file"], delay["line"], delay.get("thread", ""), delay["ms"] / 1000, delay["times"])
            for delay in fields["delays"]
            if delay["point"] == "before"
        ]

    def path_of(self, test: Test) -> str:
        return os.path.normpath(os.path.join(self.roots[0], test.file))


class Notes:
    """Appends lines of JSON to a file, from any thread."""

    def __init__(self, path: str) -> None:
        self._descriptor = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o644)
        # These functions are taken now, because a test may replace them.
        self._write = os.write
        self._encode = json.JSONEncoder().encode

    def write(self, *notes: dict[str, object]) -> None:
        self._write(self._descriptor, "".join(self._encode(note) + "\n" for note in notes).encode())

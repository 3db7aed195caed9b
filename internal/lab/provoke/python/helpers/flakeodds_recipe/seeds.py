"""Seeds the shared random generators, and finds out whether the subject uses them."""

from __future__ import annotations

import random
import sys

import pytest

from .part import Part
from .plan import Notes

# A Mersenne Twister is at one of these positions after it has been seeded, and moves on with the first number that is drawn.
POSITIONS_AFTER_SEEDING = (623, 624)


class Seed(Part):
    """Seeds the generators now, for what the project draws as it is imported, and again as each case starts."""

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._seed_python = random.seed
        self._apply()

    def pytest_collectstart(self) -> None:
        self._apply()

    def start(self, item: pytest.Item) -> None:
        self._apply()

    def _apply(self) -> None:
        self._seed_python(self._seed)
        # The attribute is missing while numpy is being imported, or if a test has put a stand-in in its place.
        generator = getattr(sys.modules.get("numpy"), "random", None)
        if generator is not None:
            generator.seed(self._seed % 2**32)


class RandomUse(Part):
    """Notes a draw by the subject, or by the project as it is imported. It only looks at the generators' states."""

    def __init__(self, notes: Notes) -> None:
        self._notes = notes
        self._get_python_state = random.getstate
        self._states = self._read_states()

    def pytest_collectreport(self) -> None:
        self._check()

    def start(self, item: pytest.Item) -> None:
        self._states = self._read_states()

    def end_phase(self, phase: str) -> None:
        self._check()

    def _check(self) -> None:
        states = self._read_states()
        if any(state[-1] not in POSITIONS_AFTER_SEEDING for state in states - self._states):
            self._notes.write({"uses_random": True})
        self._states = states

    def _read_states(self) -> set[tuple[int, ...]]:
        """Return the words of each generator, followed by its position."""
        states = {self._get_python_state()[1]}
        if "numpy.random" in sys.modules:
            state = sys.modules["numpy.random"].get_state()
            if isinstance(state, tuple):
                states.add((*state[1].tolist(), state[2]))
        return states

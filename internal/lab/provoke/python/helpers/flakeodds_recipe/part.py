"""What the parts of a plan have in common."""

from __future__ import annotations

import pytest


class Part:
    """One part of a plan, such as its delays. It is told as each case of the subject runs."""

    def start(self, item: pytest.Item) -> None:
        """Act before a case is set up."""

    def end_phase(self, phase: str) -> None:
        """Act after the "setup", the "call" or the "teardown" of a case."""

    def stop(self) -> None:
        """Act after a case has been torn down."""

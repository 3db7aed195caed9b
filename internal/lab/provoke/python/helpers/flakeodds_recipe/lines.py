"""Calls a listener before lines of the project run, by the cheapest means that this Python has."""

from __future__ import annotations

import sys
import threading
from abc import ABC, abstractmethod
from types import CodeType, FrameType
from typing import TYPE_CHECKING

from .project import Project

if TYPE_CHECKING:
    from _typeshed import TraceFunction


class Listener(ABC):
    """Is told of lines in any thread, whether or not the subject is running."""

    # Before Python 3.12, a traced thread is slower even in code that is not wanted.
    wants_main_thread = True
    wants_other_threads = True

    @abstractmethod
    def wants(self, file: str, code: CodeType) -> bool:
        """Report whether the lines of a function are of interest."""

    @abstractmethod
    def before_line(self, frame: FrameType, file: str, line: int) -> bool:
        """Handle a line that is about to run, and report whether it is still of interest."""


class Tracer:
    """Uses sys.settrace. It is made before the tests are imported, since a running thread cannot be given a trace function."""

    def __init__(self, project: Project, listener: Listener) -> None:
        self._project = project
        self._listener = listener
        # The keys are the ids of code objects, which are quick to hash. The list keeps those ids from being used again.
        self._functions: dict[int, TraceFunction | None] = {}
        self._codes: list[CodeType] = []
        self._previous: TraceFunction | None = None
        if listener.wants_other_threads:
            threading.settrace(self._on_call)

    def start(self) -> None:
        self._previous = sys.gettrace()
        if self._listener.wants_main_thread:
            sys.settrace(self._on_call)

    def stop(self) -> None:
        sys.settrace(self._previous)

    def _on_call(self, frame: FrameType, _event: str, _argument: object) -> TraceFunction | None:
        try:
            return self._functions[id(frame.f_code)]
        except KeyError:
            self._codes.append(frame.f_code)
            function = self._trace_function_for(frame)
            self._functions[id(frame.f_code)] = function
            return function

    def _trace_function_for(self, first_frame: FrameType) -> TraceFunction | None:
        file = self._project.file_of(first_frame)
        if not file or not self._listener.wants(file, first_frame.f_code):
            return None
        before_line = self._listener.before_line

        def on_event(frame: FrameType, event: str, _argument: object) -> TraceFunction:
            if event == "line":
                before_line(frame, file, frame.f_lineno)
            return on_event

        return on_event


if sys.version_info >= (3, 12):

    class Monitor:
        """Uses sys.monitoring, which costs nothing in code that is not wanted."""

        def __init__(self, project: Project, listener: Listener) -> None:
            self._project = project
            self._listener = listener
            # Debuggers, coverage tools and profilers have the lowest ids.
            self._tool = next(tool for tool in (4, 3, 2, 1, 0) if sys.monitoring.get_tool(tool) is None)

            events = sys.monitoring.events
            sys.monitoring.use_tool_id(self._tool, "flakeodds")
            sys.monitoring.register_callback(self._tool, events.PY_START, self._on_start)
            sys.monitoring.register_callback(self._tool, events.LINE, self._on_line)
            sys.monitoring.set_events(self._tool, events.PY_START)

        def start(self) -> None:
            """Nothing is left to do, because every thread is monitored already."""

        def stop(self) -> None:
            """The listener knows that the subject has ended."""

        def _on_start(self, code: CodeType, _offset: int) -> object:
            file = self._project.file_of(sys._getframe(1))
            if file and self._listener.wants(file, code):
                sys.monitoring.set_local_events(self._tool, code, sys.monitoring.events.LINE)
            return sys.monitoring.DISABLE

        def _on_line(self, _code: CodeType, line: int) -> object:
            frame = sys._getframe(1)
            is_wanted = self._listener.before_line(frame, self._project.file_of(frame), line)
            return None if is_wanted else sys.monitoring.DISABLE

    Watcher = Monitor
else:
    Watcher = Tracer

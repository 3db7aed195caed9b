"""Records the lines that the subject runs. The Go code in rank.go chooses among them."""

from __future__ import annotations

import _thread
import inspect
import itertools
import sys
import threading
from types import CodeType, FrameType
from typing import TYPE_CHECKING

import pytest

from .lines import Listener, Watcher
from .part import Part
from .plan import Notes, Site
from .project import Project

# After this many visits in all, only the first visit of each site is recorded.
MAX_VISITS = 20_000
# After this many visits of one site, its line is no longer watched, so that a busy loop runs at its usual speed.
MAX_VISITS_OF_SITE = 1000

if TYPE_CHECKING:
    # This has the fields of a Site, but is much quicker to make.
    SiteKey = tuple[str, int, bool]

ASYNC_FLAGS = inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
# These audit events show that the test deals with another process.
PROCESS_EVENTS = {"subprocess.Popen", "os.fork", "os.posix_spawn", "os.spawn", "socket.connect", "_winapi.CreateProcess"}
# These plugins keep a thread that has nothing to do with the test.
IDLE_PLUGINS = ("pytest_timeout", "pytest_rerunfailures")
NEXT_PHASES = {"setup": "call", "call": "teardown", "teardown": ""}


class ThreadState(threading.local):
    """Each thread has its own copy of these attributes."""

    number = 0
    last_frame_id = 0


class Survey(Part, Listener):
    """Keeps the visits in memory until a case ends, since writing them would upset a test that has thin margins."""

    def __init__(self, project: Project, notes: Notes, visits_file: Notes) -> None:
        self._project = project
        self._notes = notes
        self._visits_file = visits_file
        self._get_thread = threading.get_ident
        self._main_thread = threading.get_ident()
        self._thread = ThreadState()
        self._thread_numbers = itertools.count(1)
        self._idle_threads = 0

        self._phase = ""
        self._test_code: CodeType | None = None
        self._test_codes: set[CodeType] = set()
        self._has_loop_or_process = False
        self._counts: dict[SiteKey, int] = {}
        self._stacks: dict[SiteKey, tuple[bool, bool]] = {}
        self._visits: list[tuple[SiteKey, CodeType, int, str, bool, bool]] = []

        self._watcher = Watcher(project, self)
        if sys.version_info >= (3, 8):  # noqa: UP036
            sys.addaudithook(self._on_audit_event)

    def start(self, item: pytest.Item) -> None:
        self._test_code = getattr(inspect.unwrap(getattr(item, "function", item.runtest)), "__code__", None)
        self._test_codes = codes_within(self._test_code) if self._test_code else set()

        self._idle_threads = sum(is_idle(thread) for thread in threading.enumerate())
        self._has_loop_or_process = False
        self._phase = "setup"
        self._watcher.start()

    def end_phase(self, phase: str) -> None:
        self._phase = NEXT_PHASES[phase]

    def stop(self) -> None:
        self._watcher.stop()
        visits = self._visits
        self._visits = []
        for site in dict.fromkeys(visit[0] for visit in visits):
            self._notes.write({"site": Site(*site).as_json()})
        self._visits_file.write(*(self._describe(*visit) for visit in visits))

    def wants(self, file: str, code: CodeType) -> bool:
        # The body of a module or a class runs only as it is imported.
        return bool(code.co_flags & inspect.CO_OPTIMIZED)

    def before_line(self, frame: FrameType, file: str, line: int) -> bool:
        if not self._phase:
            return True

        site = (file, line, self._get_thread() == self._main_thread)
        count = self._counts.get(site, 0)
        if count == 0:
            self._stacks[site] = self._read_stack(frame)
        self._counts[site] = count + 1
        if count == 0 or len(self._visits) < MAX_VISITS:
            self._record(site, frame)
        return count < MAX_VISITS_OF_SITE

    def _record(self, site: SiteKey, frame: FrameType) -> None:
        thread = self._thread
        if not thread.number:
            thread.number = next(self._thread_numbers)
        is_callee = id(frame.f_back) == thread.last_frame_id
        thread.last_frame_id = id(frame)

        _, _, is_main = site
        code = frame.f_code
        if code.co_flags & ASYNC_FLAGS:
            self._has_loop_or_process = True
        is_concurrent = self._has_loop_or_process or not is_main or _thread._count() > self._idle_threads
        self._visits.append((site, code, thread.number, self._phase, is_callee, is_concurrent))

    def _read_stack(self, frame: FrameType) -> tuple[bool, bool]:
        """Report whether a frame has the test's own code among its callers, and whether it has any of the project's."""
        has_caller = False
        caller = frame.f_back
        while caller is not None:
            if self._project.file_of(caller):
                has_caller = True
                if caller.f_code in self._test_codes:
                    return True, True
            caller = caller.f_back
        return False, has_caller

    def _on_audit_event(self, event: str, _arguments: tuple[object, ...]) -> None:
        if event in PROCESS_EVENTS:
            self._has_loop_or_process = True

    def _describe(
        self, site: SiteKey, code: CodeType, thread: int, phase: str, is_callee: bool, is_concurrent: bool
    ) -> dict[str, object]:
        """Return a visit in the form that visits.go reads."""
        is_called_by_test, has_caller = self._stacks[site]
        return {
            "site": Site(*site).as_json(),
            "function": code.co_firstlineno,
            "thread": thread,
            "phase": phase,
            "is_test_function": code is self._test_code,
            "is_in_test": code in self._test_codes,
            "is_called_by_test": is_called_by_test,
            "has_caller": has_caller,
            "is_callee": is_callee,
            "is_concurrent": is_concurrent,
        }


def is_idle(thread: threading.Thread) -> bool:
    # A timer has its function under another name than other threads.
    function = getattr(thread, "function", None) or getattr(thread, "_target", None)
    return getattr(function, "__module__", None) in IDLE_PLUGINS


def codes_within(code: CodeType) -> set[CodeType]:
    """Return a function's code, and that of the functions inside it."""
    inner = [codes_within(constant) for constant in code.co_consts if isinstance(constant, CodeType)]
    return {code}.union(*inner)

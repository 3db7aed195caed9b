"""Every Python process of a trial loads this file. If it runs unittest, it is made to write its results."""

from __future__ import annotations

import importlib.machinery
import importlib.util
import io
import os
import sys
from types import ModuleType

FOLDER = os.environ.get("FLAKEODDS_RESULTS")
STARTED_IN = os.getcwd()
# `flakeodds test` sets this when it runs the user's whole suite.
IS_SUITE = bool(os.environ.get("FLAKEODDS_SUITE"))

FAILED: dict[int, object] = {}

STATUSES = {
    "addSuccess": "passed",
    "addUnexpectedSuccess": "passed",
    "addFailure": "failed",
    "addError": "failed",
    "addSubTest": "failed",
    "addSkip": "skipped",
    "addExpectedFailure": "xfailed",
}


def write(test: object, status: str, failure: str) -> None:
    """Add a line in the form of runner.Result."""
    import json

    test = getattr(test, "test_case", test)  # A skipped subtest stands for its test.
    kind = type(test)
    name = getattr(test, "_testMethodName", None)
    # The set-up of a class or a module is no test, but it can fail a suite.
    if name is None and IS_SUITE and status == "failed":
        name = str(test)
        status = "hook-failed"
    if name is None:
        return
    # A test fails once, however many of its subtests do.
    if IS_SUITE and status == "failed":
        if FAILED.get(id(test)) is test:
            return
        FAILED[id(test)] = test

    path = getattr(sys.modules.get(kind.__module__), "__file__", None) or "."
    module = kind.__module__
    if module == "__main__":
        module = os.path.splitext(os.path.basename(path))[0]
    if kind.__name__ == "_FailedTest":
        status = "not-loaded"
    file = os.path.relpath(path, STARTED_IN).replace(os.sep, "/")
    names = {"runner": "unittest", "class": f"{module}.{kind.__qualname__}", "name": name, "file": file}
    line = json.dumps({**names, "status": status, "failure": failure})
    # A test may have replaced the built-in open.
    with io.open(f"{FOLDER}/python-{os.getpid()}.jsonl", "a", encoding="utf-8") as results:  # noqa: UP020
        results.write(line + "\n")


def describe(details: tuple[object, ...]) -> str:
    """Return the type and the message of the error that unittest gives last. Any other trial's failure is told by its output."""
    error = details[-1] if details else None
    return f"{error[0].__name__}: {error[1]}" if IS_SUITE and isinstance(error, tuple) else ""


def listen(result_class: type, method: str) -> None:
    """Make one of the methods by which unittest notes an outcome write it too."""
    original = getattr(result_class, method)

    def noting(result: object, test: object, *details: object) -> None:
        is_passing_subtest = method == "addSubTest" and details[-1] is None
        if IS_SUITE and method == "addUnexpectedSuccess":
            write(test, "hook-failed", "It passed, and was expected to fail.")
        elif not is_passing_subtest:
            write(test, STATUSES[method], describe(details))
        original(result, test, *details)

    setattr(result_class, method, noting)


class UnittestFinder:
    """Waits until unittest is imported, so that no other program pays for importing it."""

    def find_spec(self, name: str, *_: object) -> importlib.machinery.ModuleSpec | None:
        if name != "unittest.runner":
            return None
        sys.meta_path.remove(self)
        spec = importlib.util.find_spec(name)
        if spec is None or spec.loader is None:
            return None
        execute = spec.loader.exec_module

        def execute_and_listen(module: ModuleType) -> None:
            execute(module)
            for method in STATUSES:
                listen(module.TextTestResult, method)
            if IS_SUITE:
                module.TextTestResult.failfast = property(lambda _: False, lambda _, __: None)

        spec.loader.exec_module = execute_and_listen  # type: ignore[method-assign]
        return spec


class PytestFinder:
    """Names our plugin only in a process that imports pytest, since any other may pass on a path that lacks it."""

    def find_spec(self, name: str, *_: object) -> None:
        if name == "_pytest" and "FLAKEODDS_RESULTS" in os.environ:
            plugins = [os.environ.get("PYTEST_PLUGINS"), "flakeodds_suite"]
            os.environ["PYTEST_PLUGINS"] = ",".join(filter(None, plugins))


def in_copy(path: str) -> str:
    """Return the counterpart of one of the work tree's paths, if the trial runs in a copy that has its own."""
    work_tree = os.path.join(os.environ["FLAKEODDS_COPY_OF"], "")
    copy = os.path.join(os.environ["FLAKEODDS_COPY"], "")
    real = os.path.join(os.path.realpath(path), "")
    if not os.path.isabs(path) or not real.startswith(work_tree):
        return path
    counterpart = os.path.normpath(copy + real[len(work_tree) :])
    # The copy only links to a virtual environment.
    is_own = os.path.join(os.path.realpath(counterpart), "").startswith(copy)
    return counterpart if is_own else path


def import_from_copy() -> None:
    """Turn editable installs towards the copy, since code may write beside its own file."""
    sys.path[:] = [in_copy(path) for path in sys.path]
    for name, module in list(sys.modules.items()):
        # setuptools maps each package to its folder where it cannot put one folder on the path.
        mapping = getattr(module, "MAPPING", None) if name.startswith("__editable__") else None
        if isinstance(mapping, dict):
            mapping.update({package: in_copy(path) for package, path in mapping.items()})


def load_hidden_sitecustomize() -> None:
    """Run the file of the same name that this one hides, if there is one."""
    here = os.path.dirname(__file__)
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", [path for path in sys.path if path != here])
    if spec and spec.loader:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


os.environ["FLAKEODDS_PROCESS"] = str(os.getpid())
# A trial inside a trial has two copies of this file, which must not load each other for ever.
if not hasattr(sys, "flakeodds_is_listening"):
    vars(sys)["flakeodds_is_listening"] = True
    if FOLDER:
        sys.meta_path.insert(0, UnittestFinder())
    if FOLDER and IS_SUITE:
        sys.meta_path.insert(0, PytestFinder())
    if os.environ.get("FLAKEODDS_COPY_OF") and os.environ.get("FLAKEODDS_COPY"):
        import_from_copy()
    load_hidden_sitecustomize()

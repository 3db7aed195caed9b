"""Makes the modules time and datetime read a Clock."""

from __future__ import annotations

import datetime
import functools
import gc
import importlib.util
import time
from collections.abc import Callable

from .clock import SECOND, Clock


class Builtin:
    """Stands in for a built-in function. Like one, it does not become a method when a class holds it."""

    def __init__(self, name: str, function: Callable[..., object]) -> None:
        functools.update_wrapper(self, getattr(time, name))
        self._name = name
        self._function = function

    def __call__(self, *arguments: object) -> object:
        return self._function(*arguments)

    def __reduce__(self) -> str:
        return self._name


def install(clock: Clock) -> None:
    """Replace the functions for good. That must happen before the project imports them by name."""
    # The package time-machine writes into the real functions' C structures, and would crash on finding others.
    if importlib.util.find_spec("time_machine"):
        return
    patch_time(clock)
    patch_datetime(clock)


def patch_time(clock: Clock) -> None:
    real_localtime = time.localtime
    real_asctime = time.asctime
    real_strftime = time.strftime
    real_sleep = time.sleep

    def with_default(convert: Callable[[float], object]) -> Callable[..., object]:
        return lambda seconds=None: convert(clock.read() // SECOND if seconds is None else seconds)

    def or_now(moment: tuple[time.struct_time, ...]) -> tuple[time.struct_time, ...]:
        return moment or (real_localtime(clock.read() // SECOND),)

    def sleep(seconds: float) -> None:
        if seconds > 0:
            clock.before_sleep()
        real_sleep(seconds)

    functions: dict[str, Callable[..., object]] = {
        "time": lambda: clock.read() / SECOND,
        "time_ns": clock.read,
        "localtime": with_default(time.localtime),
        "gmtime": with_default(time.gmtime),
        "ctime": with_default(time.ctime),
        "asctime": lambda *moment: real_asctime(*or_now(moment)),
        "strftime": lambda layout, *moment: real_strftime(layout, *or_now(moment)),
        "sleep": sleep,
    }
    for name, function in functions.items():
        setattr(time, name, Builtin(name, function))


def patch_datetime(clock: Clock) -> None:
    """Change the methods of the real classes. Subclasses in their place would upset isinstance, pickle and C extensions."""
    utc = datetime.timezone.utc

    def now(cls: type[datetime.datetime], tz: datetime.tzinfo | None = None) -> datetime.datetime:
        return cls.fromtimestamp(clock.read() // 1000 / 1e6, tz)

    def utcnow(cls: type[datetime.datetime]) -> datetime.datetime:
        return now(cls, utc).replace(tzinfo=None)

    set_class_method(datetime.datetime, "now", now)
    set_class_method(datetime.datetime, "utcnow", utcnow)

    # The real today calls time.time in most versions, and tests that replace that function rely on it.
    set_class_method(datetime.date, "today", lambda cls: cls.fromtimestamp(time.time()))


def set_class_method(cls: type, name: str, function: Callable[..., object]) -> None:
    try:
        setattr(cls, name, classmethod(function))
    except TypeError:
        # CPython's own classes refuse that. So their dictionary is changed, and CPython is told to forget what it has cached.
        import ctypes

        gc.get_referents(cls.__dict__)[0][name] = classmethod(function)
        ctypes.pythonapi.PyType_Modified(ctypes.py_object(cls))

"""Tells the project's own code from that of Python and of installed packages."""

from __future__ import annotations

import os
import sys

# These are imported by name, because they are called while a test may have replaced them in their module.
from os.path import basename, join, normpath
from types import FrameType

PACKAGE_FOLDERS = {"site-packages", "dist-packages"}


class Project:
    """Finds the project's files by their names alone, since a test may have replaced the file system."""

    def __init__(self, roots: list[str]) -> None:
        self._started_in = os.getcwd()
        self._roots = [join(root, "") for root in roots]
        # A virtual environment, or Python itself, may lie inside the project. The plugin's own folder may too.
        folders = [sys.prefix, sys.base_prefix, os.path.dirname(__file__)]
        others = [join(spell(folder), "") for folder in folders for spell in (os.path.abspath, os.path.realpath)]
        self._foreign = tuple(folder for folder in others if not any(root.startswith(folder) for root in self._roots))
        # Python may reach the project through a symbolic link on its search path.
        self._links = {
            join(entry, ""): join(os.path.realpath(entry), "")
            for entry in sys.path
            if os.path.isabs(entry) and os.path.realpath(entry) != entry
        }
        self._files: dict[str, str] = {}

    def file_of(self, frame: FrameType) -> str:
        """Return the file that a frame runs, from the top of the checkout, or "" if it is not the project's."""
        name = frame.f_code.co_filename
        file = self._files.get(name)
        if file is None:
            file = self._below_root(name) or self._moved_file(name, frame.f_globals.get("__file__"))
            self._files[name] = file
        return file

    def _moved_file(self, name: str, module_file: object) -> str:
        """Cover pytest's cached code, which keeps its old file name after the project has been moved or copied."""
        if isinstance(module_file, str) and basename(module_file) == basename(name):
            return self._below_root(module_file)
        return ""

    def _below_root(self, name: str) -> str:
        if not name.endswith(".py"):
            return ""
        path = normpath(join(self._started_in, name))
        for link, target in self._links.items():
            if path.startswith(link):
                path = target + path[len(link) :]
                break
        if path.startswith(self._foreign):
            return ""

        for root in self._roots:
            if path.startswith(root):
                parts = path[len(root) :].split(os.sep)
                return "/".join(parts) if PACKAGE_FOLDERS.isdisjoint(parts) else ""
        return ""

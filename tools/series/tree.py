# SPDX-License-Identifier: GPL-2.0-or-later
"""Edits to a kernel tree, held in memory and written out as patches."""

import difflib
import re
from pathlib import Path

from tools.guest import SetupError


class Tree:
    def __init__(self, pristine: Path) -> None:
        self.pristine = pristine
        self._committed: dict[str, str] = {}
        self._changed: dict[str, str] = {}

    @property
    def version(self) -> tuple[int, ...]:
        fields = re.findall(r"^(?:VERSION|PATCHLEVEL|SUBLEVEL) = (\d+)", self["Makefile"], re.M)
        return tuple(map(int, fields))

    def _before(self, name: str) -> str:
        file = self.pristine / name
        return self._committed.get(name) or (file.read_text() if file.exists() else "")

    def __getitem__(self, name: str) -> str:
        """A file's text, which is empty if there is no such file."""
        return self._changed.get(name) or self._before(name)

    def __setitem__(self, name: str, text: str) -> None:
        self._changed[name] = text

    def insert(self, name: str, before: str, text: str) -> None:
        """Puts text before the first match of a regular expression."""
        old = self[name]
        found = re.search(before, old, re.M)
        if not found:
            raise SetupError(f"{self.pristine / name} has nothing like {before!r}")
        self[name] = old[: found.start()] + text + old[found.start() :]

    def commit(self, subject: str, body: str) -> str:
        """The patch of all changes since the last one."""
        lines = [f"Subject: [PATCH] {subject}\n\n{body.strip()}\n---\n"]
        for name, new in sorted(self._changed.items()):
            old = self._before(name)
            lines += difflib.unified_diff(
                old.splitlines(True),
                new.splitlines(True),
                f"a/{name}" if old else "/dev/null",
                f"b/{name}",
            )
        self._committed |= self._changed
        self._changed = {}
        return "".join(lines)

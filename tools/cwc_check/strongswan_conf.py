# SPDX-License-Identifier: GPL-2.0-or-later
"""Reads strongswan.conf(5)."""

from __future__ import annotations

import glob
import re
from pathlib import Path

MAX_DEPTH = 10  # of included files
TOKEN = re.compile(
    r"""
      \#[^\n]*
    | include[ \t]+ (?P<include> "[^"]*" | [^\n#}]+)
    | (?P<key> [^\s={}\#]+) \s* = [ \t]* (?P<value> (?: "(?:\\.|[^"\\])*" | [^\n#}"] )*)
    | (?P<section> [^\s={}\#:]+) \s* (?: : (?P<references> [^{}]*))? \{
    | (?P<end> \})
    """,
    re.X | re.S,
)


class Settings:
    """A file's settings and those of the files that it includes.  Raises OSError."""

    def __init__(self, file: Path) -> None:
        self._values: dict[str, str] = {}
        self._references: dict[str, list[str]] = {}
        self._load(file, [], [])

    def _load(self, file: Path, sections: list[str], parents: list[Path]) -> None:
        if file.resolve() in parents:
            return
        for token in TOKEN.finditer(file.read_text(errors="replace")):
            if token["include"] and len(parents) < MAX_DEPTH:
                pattern = file.parent / token["include"].strip().strip('"')
                for included in sorted(glob.glob(str(pattern))):
                    self._load(Path(included), sections, [*parents, file.resolve()])
            elif token["key"]:
                key = ".".join([*sections, token["key"]])
                self._values[key] = token["value"].strip().strip('"')
            elif token["section"]:
                sections = [*sections, token["section"]]
                references = (token["references"] or "").replace(",", " ").split()
                self._references.setdefault(".".join(sections), []).extend(references)
            elif token["end"]:
                sections = sections[:-1]

    def get(self, *keys: str) -> str:
        """Returns the first of these settings that has a value, its own or an inherited one."""
        for first in keys:
            # Each section's references are followed once, so that a loop of them ends.
            waiting, sections = [first], dict(self._references)
            while waiting:
                if value := self._values.get(key := waiting.pop(0)):
                    return value
                waiting[:0] = [
                    reference + key.removeprefix(section)
                    for section in list(sections)
                    if key.startswith(f"{section}.")
                    for reference in sections.pop(section)
                ]
        return ""

# SPDX-License-Identifier: GPL-2.0-or-later
"""Whether the modules in the kernel are the ones on the disk."""

from __future__ import annotations

from dataclasses import dataclass

from . import modules
from .system import read, run
from .verdict import Problem

VERSION = "0.3.0"
UNMARKED = "0.1.0"  # whose modules carry no version


@dataclass(frozen=True)
class Module:
    name: str
    loaded: str | None
    installed: str | None


def describe(version: str, source: str) -> str:
    """The checksum of the sources tells two builds of one version apart."""
    return f"{version} ({source[:8]})" if version and source else version or UNMARKED


def examine(name: str) -> Module:
    fields = "version", "srcversion"
    loaded = describe(*(read(f"/sys/module/{name}/{field}") for field in fields))
    on_disk = describe(*(run("modinfo", "-F", field, name).stdout.strip() for field in fields))
    is_installed = modules.filename(name) not in ("", "(builtin)")
    return Module(name, loaded if modules.loaded(name) else None, on_disk if is_installed else None)


def advice(found: list[Module]) -> list[Problem]:
    lines = [
        f"{each.name}: {each.loaded} is loaded, and {each.installed} is installed."
        for each in found
        if each.loaded and each.installed and each.loaded != each.installed
    ]
    cause = "\n".join(["The kernel is running other modules than those installed.", *lines])
    remedy = "Reboot. Until then, the loaded ones stay in use, with any faults that they have."
    return [Problem("reboot-needed", cause, remedy)] if lines else []

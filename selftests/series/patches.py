# SPDX-License-Identifier: GPL-2.0-or-later
"""The series, as the tests give it to a kernel's build."""

from scripts.series import files, steps

ALGORITHMS = list(steps.MENUS)


def generate(version: str) -> list[str]:
    """The patches, without the cover letter."""
    return list(files(version).values())[1:]


def settings(choice: str) -> list[str]:
    """The lines of .config that set every algorithm of the series to "m" or "y"."""
    return [f"CONFIG_CRYPTO_{name.upper()}={choice}" for name in ALGORITHMS]

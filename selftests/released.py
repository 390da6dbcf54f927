# SPDX-License-Identifier: GPL-2.0-or-later
"""The sources of the first release, whose formats every later one must read."""

import subprocess
from pathlib import Path

import pytest

from tools.guest.cache import CHECKOUT, run

RELEASE = "96c2d19"


def check_out(tree: Path) -> Path:
    archive = subprocess.run(["git", "archive", RELEASE], cwd=CHECKOUT, capture_output=True)
    if archive.returncode:
        pytest.skip(f"this checkout's history lacks {RELEASE}")
    tree.mkdir()
    run("tar", "-x", cwd=tree, stdin=archive.stdout)
    return tree

# SPDX-License-Identifier: GPL-2.0-or-later
"""libcwc under a prefix of a test's own, and the code in docs/programs.md.  A pytest plugin."""

import re
import shutil
from pathlib import Path

import pytest

from scripts.guest.cache import CHECKOUT, locked, run
from selftests.harness.manual import commands
from selftests.libcwc.binding import shared_object

MANUAL = commands("docs/programs.md")
#: What docs/examples/seal.c prints.
PRINTED = re.compile(r"^opened with \S+: attack at dawn\na forgery: Bad message$", re.M)


def listing(language: str) -> str:
    """The manual's block of code in that language."""
    page = (CHECKOUT / "docs/programs.md").read_text()
    (block,) = re.findall(rf"^```{language}\n(.*?)^```", page, re.M | re.S)
    return str(block)


def install(goal: str, *variables: str) -> None:
    """Installs or uninstalls the checkout's build, and leaves this machine's ld.so.cache alone."""
    with locked(shared_object().parent):
        run("make", f"{goal}-library", "LDCONFIG=true", *variables, cwd=CHECKOUT)


def using(prefix: Path) -> list[str]:
    """What to put before a command, so that it finds the library there."""
    return ["env", f"PKG_CONFIG_PATH={prefix}/lib/pkgconfig", f"LD_LIBRARY_PATH={prefix}/lib"]


@pytest.fixture(scope="session")
def prefix(tmp_path_factory: pytest.TempPathFactory) -> Path:
    directory = tmp_path_factory.mktemp("prefix")
    install("install", f"PREFIX={directory}")
    return directory


@pytest.fixture
def project(tmp_path: Path) -> Path:
    """A user's directory, with copies of the examples."""
    for name in "seal.c", "crypt-stream.c":
        shutil.copy(CHECKOUT / "docs/examples" / name, tmp_path)
    return tmp_path

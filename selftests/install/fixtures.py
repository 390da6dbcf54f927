# SPDX-License-Identifier: GPL-2.0-or-later
"""A pytest plugin: the packages, and a system to install them on."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest

from scripts.guest.cache import CHECKOUT
from selftests.harness.manual import commands
from selftests.install.system import System


@pytest.fixture(scope="session")
def packages() -> Path:
    """A test that uses this belongs to the xdist_group "packages"."""
    make_deb = commands("docs/install.md")["Debian packages"][0]
    subprocess.run(make_deb, shell=True, cwd=CHECKOUT, check=True)
    return CHECKOUT / "build/deb"


@pytest.fixture
def system(request: pytest.FixtureRequest, tmp_path: Path) -> Iterator[System]:
    """Of Debian 12, unless the test gives a suite as an indirect parameter."""
    if os.geteuid():
        pytest.skip("only root can make a Debian system")
    yield System(tmp_path / "root", getattr(request, "param", "bookworm"))
    shutil.rmtree(tmp_path / "root")

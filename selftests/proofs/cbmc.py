# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs Debian 13's CBMC on a function of this directory."""

import re
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from scripts.guest import SetupError, debian
from scripts.guest.cache import CHECKOUT, run
from selftests.proofs.algebra import NotProved
from selftests.proofs.image import INCLUDES

# A loop that could go on past its bound fails the proof.
CHECKS = "--unwinding-assertions", "--drop-unused-functions"


def prove(
    file: str, function: str, flags: Sequence[str], options: Sequence[str], tree: Path = CHECKOUT
) -> None:
    """flags are for the preprocessor, and options for CBMC."""
    cbmc = *debian.inside(debian.sysroot("trixie", ["cbmc", "dash", "gcc", "libc6-dev"])), "cbmc"
    with tempfile.NamedTemporaryFile(suffix=".i") as source:
        path = f"selftests/proofs/{file}"
        mock = "-Iselftests/native/mock"
        run("gcc", "-E", mock, *INCLUDES, *flags, path, "-o", source.name, cwd=tree)
        command = [*cbmc, source.name, "--function", function, *CHECKS, *options]
        result = subprocess.run(command, capture_output=True, text=True)
    if failures := re.findall(r"^(.*): FAILURE$", result.stdout, re.M):
        raise NotProved("\n".join(failures))
    if result.returncode or f"[{function}.assertion.1]" not in result.stdout:
        raise SetupError(result.stdout[-2000:] + result.stderr[-2000:])

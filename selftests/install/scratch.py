# SPDX-License-Identifier: GPL-2.0-or-later
"""A copy of the checkout, in a jail where nothing outside one scratch directory can be written."""

import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from scripts.guest.cache import CHECKOUT, ENVIRONMENT
from tools.cwc_check.modules import OURS

RELEASE = "6.12.0-1-test"

# This stands in for Kbuild, where a test is about what surrounds the build.
KBUILD = f"""\
modules:
	@cd $(M) && test -e Kbuild && test -e crypto/cwc.c
	@echo 'LLVM=$(LLVM) LLVM_IAS=$(LLVM_IAS) CC=$(CC)'
	@! grep . problem
	@! grep -q CLANG .config || test '$(LLVM)$(CC)' != cc
	@cd $(M) && touch Module.symvers && printf '%s.o\\n' {" ".join(OURS)} >modules.order
	@cd $(M) && for name in {" ".join(OURS)}; do cp /bin/true $$name.ko; done
"""


def headers(directory: Path, release: str = RELEASE, config: str = "", problem: str = "") -> Path:
    """Makes a kernel's headers.  If they have a problem, each build prints it and fails."""
    files = {
        "Makefile": KBUILD,
        "problem": problem,
        ".config": config,
        "include/config/auto.conf": config,
        "include/generated/utsrelease.h": f'#define UTS_RELEASE "{release}"\n',
    }
    for name, text in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text)
    return directory


class Scratch:
    """Commands run in the copy, as root, with no network.  They may write only under top."""

    def __init__(self, top: Path, name: str = "checkout") -> None:
        self.top, self.checkout = top, top / name
        left_out = shutil.ignore_patterns(".*", "build", "__pycache__", "selftests")
        shutil.copytree(CHECKOUT, self.checkout, ignore=left_out)
        (top / "tmp").mkdir()

    def run(
        self, *command: str | Path, mounts: Sequence[str | Path] = ()
    ) -> subprocess.CompletedProcess[str]:
        """Both streams are in the result's stdout."""
        jail: list[str | Path] = ["bwrap", "--ro-bind", "/", "/", "--tmpfs", "/var/tmp"]
        jail += "--dev /dev --proc /proc --unshare-all --uid 0 --gid 0 --die-with-parent".split()
        jail += ["--cap-drop", "ALL", *mounts, "--bind", self.top, self.top]
        return subprocess.run(
            [*jail, "--chdir", self.checkout, *command],
            env=ENVIRONMENT | {"TMPDIR": str(self.top / "tmp")},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def succeed(self, *command: str | Path, mounts: Sequence[str | Path] = ()) -> str:
        result = self.run(*command, mounts=mounts)
        assert result.returncode == 0, result.stdout
        return result.stdout

    def contents(self, without: Path | None = None) -> dict[Path, object]:
        """What is under top, for comparing with a later state."""
        paths = (p for p in self.top.rglob("*") if not (without and p.is_relative_to(without)))
        return {p: p.is_dir() or (p.lstat().st_ino, p.lstat().st_mtime_ns) for p in paths}

    def refuse(self, *command: str | Path) -> str:
        """Runs a command that must fail, and change nothing."""
        before = self.contents()
        result = self.run(*command)
        assert self.contents() == before, result.stdout
        assert result.returncode != 0, result.stdout
        return result.stdout

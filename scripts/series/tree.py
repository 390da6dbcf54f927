# SPDX-License-Identifier: GPL-2.0-or-later
"""A repository with only those files of a kernel that the series touches."""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from scripts.guest.cache import CHECKOUT, SetupError, run

# The first prefix that fits a source gives its place in the tree.  Others keep their own.
PLACES = {
    "lib/": "lib/crypto/cwc/",
    "arch/": "lib/crypto/cwc/",
    "compat/include/compat/": "include/crypto/internal/cwc-",
    "crypto/cwc.c": "crypto/cwc-template.c",
    "crypto/driver.h": "crypto/cwc-driver.h",
    "crypto/fips.h": "crypto/cwc-fips.h",
}
RENAMED = {
    "EXPORT_SYMBOL_IN_TREE": "EXPORT_SYMBOL_GPL",
    "CONFIG_X86_64": "CONFIG_CRYPTO_LIB_CWC_X86",
    "MODULE_VERSION(CWC_VERSION);\n": "",
}


def place(name: str) -> str:
    return next((name.replace(old, PLACES[old], 1) for old in PLACES if name.startswith(old)), name)


def unifdef(text: str, *flags: str) -> str:
    return subprocess.check_output(["unifdef", "-B", "-x2", *flags], input=text, text=True)


def git(repository: Path, *arguments: str | Path, stdin: str = "") -> str:
    """Runs git in the name of the packages' maintainers, on the date of their last release."""
    changelog = (CHECKOUT / "debian/changelog").read_text()
    name, address, date = re.findall(r"^ -- (.*) <(.*)>  (.*)", changelog, re.M)[0]
    fields = {"NAME": name, "EMAIL": address, "DATE": date}.items()
    who = [f"GIT_{role}_{key}={value}" for role in ("AUTHOR", "COMMITTER") for key, value in fields]
    command = "env", "GIT_CONFIG_NOSYSTEM=1", *who, "git", *arguments
    return run(*command, cwd=repository, stdin=stdin.encode())


@dataclass
class Tree:
    root: Path
    flags: list[str]  # tell unifdef what this kernel has

    def start(self, pristine: Path, names: set[str]) -> None:
        git(self.root, "init", "--quiet")
        for name in names:
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            if (pristine / name).exists():
                shutil.copy(pristine / name, self.root / name)
        self.commit("Base")

    def commit(self, message: str) -> None:
        git(self.root, "add", "--all")
        git(self.root, "commit", "--file=-", stdin=message)

    def apply(self, patch: str) -> None:
        run("patch", "-p1", "-f", "--no-backup-if-mismatch", cwd=self.root, stdin=patch.encode())
        self.commit(patch.partition("Subject: [PATCH] ")[2].partition("\n---\n")[0])

    def add(self, name: str, text: str, before: str = r"\Z", after: str = "") -> None:
        """Adds text to a file, ahead of the first match of a pattern past the string `after`."""
        (file := self.root / name).parent.mkdir(parents=True, exist_ok=True)
        old = file.read_text() if file.exists() else ""
        if not (found := re.compile(before, re.M).search(old, old.index(after))):
            raise SetupError(f"the kernel's {name} has nothing like {before!r}")
        file.write_text(old[: found.start()] + text + old[found.start() :])

    def copy(self, name: str, *flags: str) -> None:
        """Copies a source, and each file that it includes if the tree has none of that name."""
        target = self.root / place(name)

        def resolved(source: str) -> str:
            text = unifdef((CHECKOUT / source).read_text(), *self.flags, *flags)
            for old, new in RENAMED.items():
                text = text.replace(old, new)
            return re.sub(r'^#include ([<"])(.*)[>"]$', moved, text, flags=re.M)

        def moved(include: re.Match[str]) -> str:
            compat, quoted = include[2].startswith("compat/"), include[1] == '"'
            directory = Path(name).parent if quoted else "compat/include" if compat else "include"
            if not (CHECKOUT / (source := os.path.normpath(f"{directory}/{include[2]}"))).exists():
                return include[0]
            # A header of compat/ that has no code for this kernel is replaced by its contents.
            if compat and "{" not in (header := resolved(source)):
                return header.partition("\n\n")[2].rpartition("#endif")[0].strip()
            if not (self.root / place(source)).exists():
                self.copy(source, *flags)
            if quoted:
                return f'#include "{os.path.relpath(self.root / place(source), target.parent)}"'
            return f"#include <{place(source).removeprefix('include/')}>"

        target.unlink(missing_ok=True)
        self.add(place(name), resolved(name))

# SPDX-License-Identifier: GPL-2.0-or-later
"""Commits to a kernel tree, in a repository that has only the files that they touch."""

import re
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from scripts.guest import SetupError
from scripts.guest.cache import CHECKOUT, run
from scripts.guest.custom import patched_files


def git(repository: Path, *arguments: str | Path, stdin: str = "") -> str:
    """In the name of the packages' maintainers, and on the date of their last release."""
    changelog = (CHECKOUT / "debian/changelog").read_text()
    name, address, date = re.findall(r"^ -- (.*) <(.*)>  (.*)", changelog, re.M)[0]
    fields = {"NAME": name, "EMAIL": address, "DATE": date}.items()
    who = [f"GIT_{role}_{key}={value}" for role in ("AUTHOR", "COMMITTER") for key, value in fields]
    command = "env", "GIT_CONFIG_NOSYSTEM=1", *who, "git", *arguments
    return run(*command, cwd=repository, stdin=stdin.encode())


def start_repository(repository: Path, pristine: Path, names: set[str]) -> None:
    git(repository, "init", "--quiet")
    for name in names:
        (repository / name).parent.mkdir(parents=True, exist_ok=True)
        if (pristine / name).exists():
            shutil.copy(pristine / name, repository / name)
    git(repository, "add", "--all")
    git(repository, "commit", "--message=Base")


@dataclass
class Commit:
    message: str
    files: dict[str, str]
    diff: str = ""


class Tree:
    def __init__(self, pristine: Path) -> None:
        self.pristine = pristine
        self._commits: list[Commit] = []
        self._files: dict[str, str] = {}

    @property
    def version(self) -> tuple[int, ...]:
        fields = re.findall(r"^(?:VERSION|PATCHLEVEL|SUBLEVEL) = (\d+)", self["Makefile"], re.M)
        return tuple(map(int, fields))

    def __getitem__(self, name: str) -> str:
        """A file's text, which is empty if there is no such file."""
        file = self.pristine / name
        return self._files.get(name) or (file.read_text() if file.exists() else "")

    def __setitem__(self, name: str, text: str) -> None:
        self._files[name] = text

    def insert(self, name: str, before: str, text: str, after: str = "") -> None:
        """Puts text before the first match of a regular expression, past any other text."""
        old = self[name]
        found = re.compile(before, re.M).search(old, old.index(after))
        if not found:
            raise SetupError(f"{self.pristine / name} has nothing like {before!r}")
        self[name] = old[: found.start()] + text + old[found.start() :]

    def commit(self, subject: str, body: str) -> None:
        self._commits.append(Commit(f"{subject}\n\n{body.strip()}\n", dict(self._files)))

    def apply(self, name: str) -> None:
        """Commits a patch of the checkout, whose files nothing else changes."""
        text = (CHECKOUT / name).read_text().partition("Subject: [PATCH] ")[2]
        message, _, diff = text.partition("\n---\n")
        self._commits.append(Commit(message, {}, diff))

    def format_patch(self) -> dict[str, str]:
        """The files that it writes.  The first is a cover letter, with blanks."""
        names = set(self._files).union(*(patched_files(each.diff) for each in self._commits))
        with tempfile.TemporaryDirectory() as directory:
            repository = Path(directory)
            start_repository(repository, self.pristine, names)
            for commit in self._commits:
                for name, text in commit.files.items():
                    (repository / name).write_text(text)
                patch = "patch", "-p1", "--force", "--no-backup-if-mismatch"
                run(*patch, cwd=repository, stdin=commit.diff.encode())
                git(repository, "add", "--all")
                git(repository, "commit", "--file=-", stdin=commit.message)
            options = "--cover-letter", "--zero-commit", "--no-signature", "--no-renames"
            files = git(repository, "format-patch", *options, f"-{len(self._commits)}").split()
            return {name: (repository / name).read_text() for name in files}

# SPDX-License-Identifier: GPL-2.0-or-later
"""Debian packages, unpacked into the cache rather than installed."""

import subprocess
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools.guest.cache import CACHE, SetupError, entry, locked, progress, run

KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"


def mirror(label: str) -> str:
    """The address from which this machine's apt gets the archive with this label."""
    found = run("apt-get", "indextargets", "--format", "$(REPO_URI)", f"Label: {label}").split()
    if not found:
        raise SetupError(f"apt knows no {label} archive: add one, and run 'apt-get update'")
    return found[0]


def sources(suite: str) -> str:
    release = suite.removesuffix("-backports")
    archives = [(mirror("Debian"), name) for name in sorted({release, suite})]
    archives.append((mirror("Debian-Security"), f"{release}-security"))
    return "".join(f"deb [signed-by={KEYRING}] {uri} {name} main\n" for uri, name in archives)


def extract(package: Path, root: Path) -> None:
    with subprocess.Popen(["dpkg-deb", "--fsys-tarfile", package], stdout=subprocess.PIPE) as deb:
        tar = "tar -x --keep-directory-symlink --no-same-owner --exclude=./usr/share/doc".split()
        subprocess.run(tar, stdin=deb.stdout, cwd=root, check=True)
    if deb.returncode:
        raise SetupError(f"{package} is damaged: delete it and try again")


def unpack(root: Path, suite: str, packages: Sequence[str], arch: str = "amd64") -> None:
    """Unpacks packages and all that they depend on.  No maintainer script runs."""
    progress(f"Fetching from Debian {suite}, into {root.parent}: {' '.join(packages)}")
    with locked(CACHE / "apt" / f"{suite}-{arch}") as state:
        for directory in "lists/partial", "archives/partial", "empty":
            (state / directory).mkdir(parents=True, exist_ok=True)
        (state / "sources.list").write_text(sources(suite))
        (state / "status").touch()
        options = {
            "Dir::State": state,
            "Dir::State::status": state / "status",
            "Dir::Cache": state,
            "Dir::Etc::SourceList": state / "sources.list",
            "Dir::Etc::SourceParts": state / "empty",
            "Dir::Etc::PreferencesParts": state / "empty",
            "APT::Architecture": "amd64",
            "APT::Architectures": f"amd64,{arch}",
            "APT::Install-Recommends": "false",
            "Acquire::Languages": "none",
            "Acquire::Retries": "3",
        }
        apt = ["apt-get", "-qq", *(f"-o{name}={value}" for name, value in options.items())]
        run(*apt, "update", "--error-on=any")
        install = [*apt, "install", *packages]
        if suite.endswith("-backports"):
            install += ["--target-release", suite]
        run(*install, "--download-only")
        # With an empty archive directory, apt names every file that the packages need.
        needed = run(*install, "--print-uris", f"-oDir::Cache::Archives={state / 'empty'}")
    files = [state / "archives" / line.split()[1] for line in needed.splitlines() if line[0] == "'"]

    for directory in "bin", "sbin", "lib", "lib64":
        (root / "usr" / directory).mkdir(parents=True)
        (root / directory).symlink_to(f"usr/{directory}")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda file: extract(file, root), files))


def kernel_source(version: str) -> Path:
    """Debian's source tree of a kernel.  Nothing may write to it."""
    package = f"linux-source-{version}"

    def fill(draft: Path) -> None:
        unpack(draft / "package", "trixie-backports" if version == "7.3" else "bookworm", [package])
        run("tar", "-xf", f"package/usr/src/{package}.tar.xz", "--no-same-owner", cwd=draft)
        run("rm", "-r", draft / "package")

    return entry(package, (), fill) / package


def sysroot(suite: str, packages: Sequence[str], arch: str = "amd64") -> Path:
    """A directory with these packages unpacked in it."""

    def fill(root: Path) -> None:
        unpack(root, suite, packages, arch)
        for name, choice in {"awk": "mawk", "cc": "gcc"}.items():
            if (root / "usr/bin" / choice).exists():
                (root / "usr/bin" / name).symlink_to(choice)

    return entry(f"sysroot-{suite}", (sorted(packages), arch), fill)


def inside(root: Path) -> list[str | Path]:
    """What to put before a command, to run it with a sysroot's programs on the host's files."""
    return ["bwrap", "--dev-bind", "/", "/", "--ro-bind", root / "usr", "/usr"]

# SPDX-License-Identifier: GPL-2.0-or-later
"""Debian packages, unpacked into the cache rather than installed."""

import functools
import re
from collections.abc import Sequence
from pathlib import Path

from scripts.guest import host
from scripts.guest.cache import CACHE, SetupError, entry, run
from scripts.guest.progress import apt_meter, progress

# Debian's architectures, and what goes before "gcc" to compile for them.
CROSS_COMPILE = {"amd64": "", "i386": "i686-linux-gnu-", "arm64": "aarch64-linux-gnu-"}
KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"

# The documentation, what mmdebstrap copies from this machine, and its empty package database.
UNWANTED = """
    usr/share/doc dev etc/apt etc/hostname etc/resolv.conf var/lib/dpkg/arch var/lib/dpkg/status
""".split()


@functools.cache
def mirror(label: str) -> str:
    """The address from which this machine's apt gets the archive with this label."""
    found = run("apt-get", "indextargets", "--format", "$(REPO_URI)", f"Label: {label}").split()
    if not found:
        raise SetupError(f"apt knows no {label} archive: add one, and run 'apt-get update'")
    return found[0]


def sources(suite: str) -> str:
    release = suite.removesuffix("-backports")
    archives = [(mirror("Debian"), name) for name in sorted({release, suite})]
    # Debian 11's security archive has closed, and lists files that are gone.
    if release not in ("sid", "bullseye"):
        archives.append((mirror("Debian-Security"), f"{release}-security"))
    return "".join(f"deb [signed-by={KEYRING}] {uri} {name} main\n" for uri, name in archives)


def apt_config(suite: str) -> Path:
    """An APT_CONFIG under which apt acts as on a machine with this release."""

    def configure(folder: Path) -> Path:
        (folder / "apt.conf").write_text(
            f"""Dir::Etc::SourceList "{folder}/sources.list"; Dir::Etc::SourceParts "/dev/null";
            Dir::State "{folder}"; Dir::State::status "/dev/null"; Dir::Cache "{folder}";\n"""
        )
        return folder / "apt.conf"

    def fill(draft: Path) -> None:
        progress(f"Fetching the index of Debian {suite}")
        (draft / "lists/partial").mkdir(parents=True)
        (draft / "sources.list").write_text(sources(suite))
        run("env", f"APT_CONFIG={configure(draft)}", "apt-get", "update", "--error-on=any")

    return configure(entry(f"apt-{suite}", (), fill))


def package_names(suite: str, prefix: str) -> list[str]:
    return run("env", f"APT_CONFIG={apt_config(suite)}", "apt-cache", "pkgnames", prefix).split()


def unpack(root: Path, suite: str, packages: Sequence[str], arch: str = "amd64") -> None:
    """Unpacks packages and all that they depend on.  No maintainer script runs.

    arch is a list with commas.  A package is for its first, unless the name says otherwise.
    """
    host.install("guests")
    # The last are the ones that matter: what comes before them is mostly a compiler.
    progress(f"Fetching {' and '.join(packages[-2:])} from Debian {suite}, into {CACHE}")
    # This machine's own settings, such as a proxy, which mmdebstrap would ignore.
    settings = run("apt-config", "dump", "--no-empty", "Acquire").splitlines()
    settings = [line for line in settings if re.match(r"Acquire::(Check-|https?::)", line)]
    settings.append('Acquire::Retries "3";')
    if suite.endswith("-backports"):
        settings.append(f'APT::Default-Release "{suite}";')
    merge_usr = 'cd "$1"; for d in bin sbin lib lib64; do mkdir -p usr/$d; ln -s usr/$d .; done'
    run(
        *("mmdebstrap", "--variant=extract", "--mode=chrootless", "--format=directory"),
        "--verbose",
        f"--architectures={arch}",
        f"--include={','.join(packages)}",
        f"--setup-hook={merge_usr}",
        *(f"--aptopt={line}" for line in settings),
        *(suite, root, "-"),
        stdin=sources(suite).encode(),
        meter=apt_meter(f"Debian {suite}"),
    )
    run("rm", "-rf", *UNWANTED, cwd=root)


def kernel_source(version: str) -> Path:
    """Debian's source tree of a kernel.  Nothing may write to it."""
    package = f"linux-source-{version}"

    def fill(draft: Path) -> None:
        unpack(draft / "package", "trixie-backports" if version == "7.3" else "bookworm", [package])
        progress(f"Unpacking {package}")
        run("tar", "-xf", f"package/usr/src/{package}.tar.xz", "--no-same-owner", cwd=draft)
        run("rm", "-r", draft / "package")

    return entry(package, (), fill) / package


def choose_alternatives(root: Path) -> None:
    for name, choice in {"awk": "mawk", "cc": "gcc", "yacc": "bison"}.items():
        if (root / "usr/bin" / choice).exists():
            (root / "usr/bin" / name).symlink_to(choice)


def sysroot(suite: str, packages: Sequence[str], arch: str = "amd64") -> Path:
    """A directory with these packages unpacked in it."""

    def fill(root: Path) -> None:
        unpack(root, suite, packages, arch)
        choose_alternatives(root)

    return entry(f"sysroot-{suite}", (sorted(packages), arch), fill)


def inside(root: Path) -> list[str | Path]:
    """What to put before a command, to run it with a sysroot's programs on the host's files."""
    return ["bwrap", "--dev-bind", "/", "/", "--ro-bind", root / "usr", "/usr"]

# SPDX-License-Identifier: GPL-2.0-or-later
"""The plugin and the daemon of each Debian release, as tar files for a guest."""

import functools
import subprocess
import tempfile
from pathlib import Path

from tools.guest import debian, host
from tools.guest.cache import CACHE, CHECKOUT, entry, locked, progress, run

PLUGIN = CHECKOUT / "ipsec/strongswan"


def apt_config(suite: str) -> Path:
    """Return an APT_CONFIG under which apt acts as on a machine with this release."""

    def configure(folder: Path) -> Path:
        (folder / "apt.conf").write_text(
            f"""Dir::Etc::SourceList "{folder}/sources.list"; Dir::Etc::SourceParts "/dev/null";
            Dir::State "{folder}"; Dir::State::status "/dev/null"; Dir::Cache "{folder}";\n"""
        )
        return folder / "apt.conf"

    def fill(draft: Path) -> None:
        progress(f"Fetching strongSwan's source from Debian {suite}")
        (draft / "lists/partial").mkdir(parents=True)
        (draft / "sources.list").write_text(debian.sources(suite))
        run("env", f"APT_CONFIG={configure(draft)}", "apt-get", "update", "--error-on=any")

    return configure(entry(f"strongswan-apt-{suite}", (), fill))


@functools.cache
def source(suite: str) -> Path:
    """Return the source tree that fetch-source picks on a machine with this release."""
    host.install("strongswan")
    with locked(CACHE / "strongswan"):
        environment = f"APT_CONFIG={apt_config(suite)}", f"CWC_CACHE={CACHE}"
        return Path(run("env", *environment, PLUGIN / "fetch-source").splitlines()[-1])


def tar(*arguments: str | Path) -> bytes:
    command = ["tar", "-c", "--owner=0", "--group=0", *arguments]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


@functools.cache
def plugin(suite: str) -> bytes:
    """Return what `make install` installs for this release's strongSwan."""
    with tempfile.TemporaryDirectory() as folder:
        variables = f"STRONGSWAN_SRC={source(suite)}", f"O={folder}", f"DESTDIR={folder}/root"
        run("make", "-C", PLUGIN, *variables, "CFLAGS=-O2 -Werror", "all", "install")
        return tar("-C", f"{folder}/root", "etc", "usr")


def daemon(suite: str) -> bytes:
    """Return a root file system with this release's charon and swanctl."""
    packages = "charon-systemd", "coreutils", "dash", "libstrongswan-standard-plugins"
    return tar("-C", debian.sysroot(suite, packages), "--exclude=share", "--exclude=gconv", ".")


def kernel_libipsec(suite: str) -> bytes:
    """Return strongSwan's user-space IPsec backend, without the rest of its package."""
    root = debian.sysroot(suite, ["libcharon-extra-plugins"])
    return tar("-C", root, *(path.relative_to(root) for path in root.glob("usr/lib/**/*libipsec*")))

# SPDX-License-Identifier: GPL-2.0-or-later
"""The plugin and the daemon of each Debian release, as tar files for a guest."""

import functools
import subprocess
import tempfile
from pathlib import Path

from tools.guest import debian, host
from tools.guest.cache import CACHE, CHECKOUT, locked, run

PLUGIN = CHECKOUT / "ipsec/strongswan"


@functools.cache
def source(suite: str) -> Path:
    """Return the source tree that fetch-source picks on a machine with this release."""
    host.install("strongswan")
    with locked(CACHE / "strongswan"):
        environment = f"APT_CONFIG={debian.apt_config(suite)}", f"CWC_CACHE={CACHE}"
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

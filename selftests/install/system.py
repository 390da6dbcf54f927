# SPDX-License-Identifier: GPL-2.0-or-later
"""A real Debian system, with dpkg's database, systemd, and its own kernel and initramfs.

Compiling in an emulator takes too long, so the system is used in two ways:

    System.sh()     runs apt, DKMS and make natively, in a jail on the system's directory.
                    The jail cannot load a module, and starts no daemon.
    Booted(system)  boots a copy of that directory in QEMU, with no network.
"""

import re
import shutil
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from scripts.guest import Guest, debian, host, images, machines
from scripts.guest.cache import CHECKOUT, entry, progress, run
from scripts.guest.guest import ARGUMENTS
from scripts.guest.kernels import Kernel
from tools.cwc_check.modules import OURS

# Debian's cloud kernels lack most drivers, so they unpack and boot soonest.
PACKAGES = """
    iproute2 iputils-ping linux-headers-cloud-amd64 linux-image-cloud-amd64 systemd-sysv
""".split()
CAPABILITIES = "CHOWN DAC_OVERRIDE FOWNER FSETID SETFCAP SETGID SETUID".split()
BOOT_ARGUMENTS = """
    console=ttyS0 no_timer_check root=/dev/vda rw
    systemd.wants=agent.service systemd.default_timeout_start_sec=600
""".split()

FILES = {
    "etc/apt/apt.conf.d/tests": 'APT::Get::Assume-Yes "true"; APT::Install-Recommends "false";\n',
    "etc/systemd/system/agent.service": (
        "[Unit]\nAfter=multi-user.target\n[Service]\nExecStart=/agent /dev/vdb /dev/ttyS1\n"
    ),
    # Of maintainer scripts' requests to start a daemon, this refuses all.
    "usr/sbin/policy-rc.d": "#!/bin/sh\nexit 101\n",
    # In the jail, the running kernel is the one that would boot.
    "usr/local/bin/uname": """#!/bin/sh
        [ "$*" = -r ] || exec /bin/uname "$@"
        readlink /vmlinuz | sed 's/.*vmlinuz-//'
    """,
}


def pristine(suite: str) -> Path:
    def fill(draft: Path) -> None:
        progress(f"Installing Debian {suite} into {draft.parent}")
        options = "--variant=apt", "--dpkgopt=force-unsafe-io", "--skip=cleanup/apt/lists"
        sources = debian.sources(suite).encode()
        include = f"--include={','.join(PACKAGES)}"
        run("mmdebstrap", *options, include, suite, draft / "root", "-", stdin=sources)

    host.install("install")
    return entry(f"system-{suite}", PACKAGES, fill) / "root"


class System:
    """A newly installed Debian, in a directory.  This needs root, for the files' owners."""

    def __init__(self, root: Path, suite: str = "bookworm") -> None:
        self.root = root
        run("cp", "-a", "--reflink=auto", pristine(suite), root)
        shutil.copy("/etc/resolv.conf", root / "etc")
        files = {name: text.encode() for name, text in FILES.items()} | images.agent()
        for name, content in files.items():
            (root / name).write_bytes(content)
            (root / name).chmod(0o755)

    def sh(self, commands: str) -> str:
        jail: list[str | Path] = ["bwrap", "--bind", self.root, "/", "--chdir", "/root"]
        jail += "--dev /dev --proc /proc --ro-bind /proc/sys /proc/sys --tmpfs /run".split()
        jail += "--unshare-pid --unshare-ipc --unshare-uts --die-with-parent --cap-drop ALL".split()
        jail += [word for name in CAPABILITIES for word in ("--cap-add", f"CAP_{name}")]
        path = "PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
        return run(*jail, "env", path, "DEBIAN_FRONTEND=noninteractive", "sh", "-exc", commands)


def commit_checkout(repository: Path) -> None:
    """Makes a repository of the checkout as it stands, committed or not."""
    run("git", "init", "--bare", repository)
    git = "git", f"--git-dir={repository}", f"--work-tree={CHECKOUT}"
    run(*git, "add", "--all", cwd=CHECKOUT)
    run(*git, "-c", "user.name=test", "-c", "user.email=", "commit", "-mtest", cwd=CHECKOUT)


def traces(system: System) -> list[str]:
    """The paths that name us, and the lists of modules that do, outside root's home."""
    names = "cwc|hash127|auth256|panama"
    files = system.sh("set +x; find / -xdev -path /root -prune -o -print").splitlines()[1:]
    lists = system.root.glob("lib/modules/*/modules.dep")
    found = [file for file in files if re.search(names, file)]
    return found + [str(file) for file in lists if re.search(names, file.read_text())]


def kernels_with_modules(system: System) -> list[str]:
    trees = system.root.glob("lib/modules/*")
    installed = {
        tree.name: {file.name.partition(".")[0] for file in tree.glob("updates/**/*.ko*")}
        for tree in trees
    }
    complete = (name for name in installed if installed[name] == {*OURS})
    return sorted(".".join(name.split(".")[:2]) for name in complete)


def qemu(parts: machines.Parts) -> list[str | Path]:
    root, disk = parts.kernel.directory, parts.directory / "root"
    run("mke2fs", "-qt", "ext4", "-O", "^has_journal", "-d", root, disk, "4G")
    command: list[str | Path] = [
        *machines.emulator(),
        *("-serial", "stdio", "-serial", parts.doorbell),
        *("-kernel", parts.kernel.image, "-initrd", root / "initrd.img"),
        *("-append", " ".join(parts.arguments)),
    ]
    for file in disk, parts.disks[-1]:
        command += ["-drive", f"file={file},if=virtio,format=raw,cache=unsafe"]
    return command


class Booted(Guest):
    """The kernel that the system installed last, running on a copy of the system."""

    def __init__(self, system: System, arguments: Sequence[str] = ()) -> None:
        self.kernel = "installed"
        self._kernel = Kernel(self.kernel, "x86", system.root, system.root / "vmlinuz")
        self._machine = qemu
        self._arguments = [*ARGUMENTS, *BOOT_ARGUMENTS, *arguments]
        self._root = self._modules = system.root
        self._resources = ExitStack()
        self.boot()

# SPDX-License-Identifier: GPL-2.0-or-later
"""A guest's disks and initramfs."""

import functools
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from scripts.guest import debian, host, modules
from scripts.guest.cache import entry, run
from scripts.guest.kernels import Kernel

HERE = Path(__file__).parent

# What maintainer scripts would have made.
ETC = {
    "passwd": "root:x:0:0::/root:/bin/sh\nnobody:x:65534:65534::/:/bin/sh\n",
    "group": "root:x:0:\nnogroup:x:65534:\n",
    "hosts": "127.0.0.1 localhost\n::1 localhost\n",
}


def squash(directory: Path, image: Path) -> None:
    """Nothing is compressed, because most guests are emulated."""
    options = "-quiet -no-progress -all-root -no-xattrs -noI -noD -no-fragments -no-duplicates"
    run("mksquashfs", directory, image, *options.split())


def root(suite: str, extra: Sequence[str], machine: str) -> Path:
    """A root file system with the packages of scripts/dependencies/guest-*.txt, and more."""
    packages = sorted({*host.package_list("guest-*"), *extra})

    def fill(draft: Path) -> None:
        tree = draft / "tree"
        debian.unpack(tree, suite, packages, machine)
        for directory in "dev", "proc", "sys", "run", "tmp", "root", "mnt", "var/log":
            (tree / directory).mkdir(parents=True, exist_ok=True)
        (tree / "var/run").symlink_to("/run")
        for name, content in ETC.items():
            (tree / "etc" / name).write_text(content)
        programs = {file.name for file in tree.glob("usr/*bin/*")}
        for applet in set(run("/bin/busybox", "--list").split()) - programs:
            (tree / "bin" / applet).symlink_to("busybox")
        # Another machine's root is of the host's release, so the host's Python can serve.
        python = [*debian.inside(tree)] * (machine == "amd64") + ["python3"]
        run(*python, "-mcompileall", "-qj0", *tree.glob("lib/python3.*"))
        squash(tree, draft / "root.img")
        shutil.rmtree(tree)

    return entry(f"root-{suite}", (packages, ETC, machine), fill) / "root.img"


@functools.cache
def scratch() -> tempfile.TemporaryDirectory[str]:
    """A directory that lasts as long as this process."""
    return tempfile.TemporaryDirectory(prefix="cwc-")


@functools.cache
def module_disk(kernel: Kernel, edits: tuple[tuple[str, bytes], ...]) -> Path:
    image = Path(tempfile.mkdtemp(dir=scratch().name)) / "modules.img"
    with modules.installed(kernel, dict(edits)) as directory:
        squash(directory, image)
    return image


def program(source: Path, machine: str) -> bytes:
    """A C file, as a static program for a guest."""

    def fill(draft: Path) -> None:
        if machine != "amd64":
            host.install("native")
        options = "-O2 -Wall -Werror -static -s -D_FILE_OFFSET_BITS=64".split()
        run(f"{debian.CROSS_COMPILE[machine]}gcc", *options, "-o", draft / "program", source)

    return (entry("program", (source.read_text(), machine), fill) / "program").read_bytes()


def agent(machine: str = "amd64") -> dict[str, bytes]:
    """The usual payload of an initramfs."""
    return {"agent": program(HERE / "agent.c", machine)}


def initramfs(kernel: Kernel, drivers: Sequence[str], payload: Mapping[str, bytes]) -> Path:
    """init.sh, the modules that it needs to reach the disks, and files to put in /payload."""
    needed = [*drivers, "squashfs", "overlay"]

    def fill(draft: Path) -> None:
        tree = draft / "tree"
        (tree / "bin").mkdir(parents=True)
        busybox = debian.sysroot("bookworm", ["busybox-static"], kernel.machine) / "bin/busybox"
        shutil.copy(busybox, tree / "bin")
        shutil.copy(HERE / "init.sh", tree / "init")
        (tree / "payload").mkdir()
        for name, content in payload.items():
            (tree / "payload" / name).write_bytes(content)
            (tree / "payload" / name).chmod(0o755)

        steps = run(
            *("modprobe", "--config=/dev/null", "--show-depends", "--all", *needed),
            *(f"--dirname={kernel.directory}", f"--set-version={kernel.modules.name}"),
        )
        files = (line.split()[1] for line in steps.splitlines() if line.startswith("insmod"))
        for number, file in enumerate(dict.fromkeys(files)):
            # Without a signature to check, which takes seconds in Bochs.
            strip = f"{debian.CROSS_COMPILE[kernel.machine]}strip"
            run(strip, "-gR.BTF", "-o", tree / f"{number:02}-{Path(file).name}", file)

        names = run("find", ".", cwd=tree).encode()
        run("cpio", "-oHnewc", "-R0:0", "-O", draft / "initramfs", cwd=tree, stdin=names)
        shutil.rmtree(tree)

    inputs = kernel.directory, needed, (HERE / "init.sh").read_text(), payload
    return entry("initramfs", inputs, fill) / "initramfs"

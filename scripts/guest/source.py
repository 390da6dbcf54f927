# SPDX-License-Identifier: GPL-2.0-or-later
"""A kernel built from the user's own source tree, which is only ever read.

Kbuild works on a copy in the cache.  It would refuse the tree itself if that had been built in or
had a space in its path, and would overlook a file that was replaced by an older one.
"""

import hashlib
import os
import re
from pathlib import Path

from scripts.guest import custom
from scripts.guest.cache import CACHE, JOBS, CommandFailed, SetupError, entry, folder, locked, run
from scripts.guest.progress import kbuild_meter, progress

OLDEST = 5, 10
# About how many files are compiled.
FILES = 1000
LANDMARKS = "Makefile", "Kconfig", "init/main.c", "arch/x86/Kconfig"
# Kbuild takes any of these for the sign of an earlier build.
TRACES = ".config", "include/config", "arch/x86/include/generated"
# The bulk of such a build is not worth copying.
NOT_COPIED = ".git *.o *.a *.ko *.mod *.mod.c .*.cmd .tmp_* vmlinux".split()

# A tree may lack any other setting of the guests'.
ESSENTIAL = """
    64BIT MODULES PVH BLK_DEV_INITRD DEVTMPFS SERIAL_8250_CONSOLE VIRTIO_PCI VIRTIO_BLK SQUASHFS
    OVERLAY_FS TMPFS NET_NS VETH XFRM_USER INET_ESP INET6_ESP DYNAMIC_FTRACE
""".split()
MORE_SETTINGS = custom.CONFIG / "source.config"


def has_landmarks(path: Path) -> bool:
    return all(os.path.isfile(path / name) for name in LANDMARKS)


def version(tree: Path) -> tuple[int, ...]:
    makefile = (tree / "Makefile").read_text(errors="replace")
    if found := re.search(r"^VERSION *= *(\d+)\s+PATCHLEVEL *= *(\d+)", makefile, re.M):
        return tuple(map(int, found.groups()))
    raise SetupError(f"{tree}/Makefile names no version of Linux: unpack the source again")


def find(text: str) -> Path:
    """The tree at a path as a user has typed it."""
    tree = Path(os.path.realpath(os.path.expanduser(text)))
    try:
        os.listdir(tree)
    except NotADirectoryError:
        remedy = "name the source's directory, after unpacking it if this is an archive"
        raise SetupError(f"{tree} is a file: {remedy}") from None
    except OSError as error:
        remedy = "name the directory of one kernel's source, and nothing else"
        raise SetupError(f"cannot read '{tree}' ({error.strerror}): {remedy}") from None
    if not has_landmarks(tree):
        raise SetupError(f"{tree} is not the top of a kernel's source: {directions(tree)}")
    if version(tree) < OLDEST:
        found, oldest = ("{}.{}".format(*each) for each in (version(tree), OLDEST))
        raise SetupError(f"{tree} is Linux {found}: name a tree of {oldest} or later")
    if CACHE.is_relative_to(tree):
        raise SetupError(f"the cache, {CACHE}, is inside {tree}: set CWC_CACHE to another place")
    return tree


def directions(path: Path) -> str:
    """What to name in place of a directory that is no tree."""
    if near := {each.resolve() for each in (*path.parents, *path.iterdir()) if has_landmarks(each)}:
        return f"did you mean {' or '.join(map(str, sorted(near)))}?"
    if os.path.isdir(path / "include/generated") or os.path.isdir(path / "include/linux"):
        return "it has a kernel's headers, but booting takes the whole source"
    return f"name the directory that has {', '.join(LANDMARKS)}"


def name(tree: Path) -> str:
    """What the tree's folders in the cache and in build/ are called.  Versions share no objects."""
    return "source-{}.{}-{}".format(*version(tree), hashlib.sha256(bytes(tree)).hexdigest()[:8])


def update(copy: Path, tree: Path) -> None:
    """Makes copy like tree, less any build.  Just the files whose content changes get new times."""
    # A link that leaves the tree is followed, so that nothing can be written through it.
    # Every file becomes executable, because the scripts that a source package's diff adds are not.
    options = "--recursive --links --copy-unsafe-links --checksum --delete --perms --chmod=u+rwx"
    exclusions = (f"--exclude={pattern}" for pattern in NOT_COPIED)
    try:
        run("rsync", *options.split(), *exclusions, f"{tree}/", copy)
    except CommandFailed as error:
        reasons = "\n".join(error.output.splitlines()[:10])
        remedy = "Make each file readable, remove any broken link, and leave room on the disk."
        raise SetupError(f"cannot copy {tree}:\n{reasons}\n{remedy}") from None
    if any((copy / trace).exists() for trace in TRACES):
        run("make", "-C", copy, "ARCH=x86", "mrproper")


def check_settings(tree: Path, refused: list[str]) -> None:
    names = [setting.removeprefix("CONFIG_").partition("=")[0] for setting in refused]
    if lacking := [each for each in names if each in ESSENTIAL]:
        raise SetupError(
            f"the guest needs {' '.join(lacking)}, which Kconfig refused in {tree}.\n"
            f"If this kernel has other names for them, or they need more, add to {MORE_SETTINGS}."
        )
    if names:
        progress(f"Doing without settings that this kernel lacks: {' '.join(names)}")


def failure(tree: Path, output: str, log: Path) -> SetupError:
    log.write_text(output)
    steps = r"  [A-Z]{2,}\b|make(\[\d+\])?: (Entering|Leaving)"
    lines = [line for line in output.splitlines() if not re.match(steps, line)]
    return SetupError(
        f"{tree} does not build with the guests' configuration:\n" + "\n".join(lines[-30:]) + "\n"
        f"Mend the tree, or add any setting that it cannot do without to {MORE_SETTINGS}.\n"
        f"The next run goes on from here.  {log} has the whole output."
    )


def build(tree: Path) -> Path:
    """Builds what has changed in a tree, and returns a directory as custom.build() does."""
    config = custom.configuration("common", "qemu", "redirect", "source")
    with locked(folder(name(tree)) / "work") as work:
        copy, objects = work / "source", work / "objects"
        make: list[str | Path] = ["make", "-C", copy, f"O={objects}", "ARCH=x86", JOBS]
        progress(f"Building {tree} in {work} (some minutes, the first time)")
        try:
            update(copy, tree)
            check_settings(tree, custom.configure(make, work, config))
            run(*make, "vmlinux", "modules", meter=kbuild_meter("The kernel", FILES))
        except CommandFailed as error:
            raise failure(tree, error.output, work / "log") from None

        def fill(draft: Path) -> None:
            custom.install(make, objects, draft)
            (draft / "headers").symlink_to(objects)

        products = objects / "vmlinux", *sorted(objects.rglob("*.ko"))
        return entry(name(tree), run("sha256sum", *products), fill)

# SPDX-License-Identifier: GPL-2.0-or-later
"""The objects that libcwc is made of, linked and disassembled."""

import functools
import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from scripts.guest.cache import CHECKOUT, JOBS, locked, run
from selftests.native.build import MACHINES, variables

SOURCES = {
    "native": """
        lib/cwc-hash.c lib/hash127-generic.c selftests/proofs/fallback.c arch/x86/cwc-ifma.c
        arch/x86/cwc-hash-scalar.S arch/x86/cwc-hash-avx.S arch/x86/cwc-packet-avx2.S
        arch/x86/cwc-avx512.S arch/x86/cwc-ifma256.S arch/x86/hash127-x86_64.S
    """.split(),
    "arm64": ["arch/arm64/cwc-ce.S"],
}
INCLUDES = "-I.", "-Ilibcwc/kernel", "-Iinclude"

#: A file, some of its text, and what replaces that.
Edit = tuple[str, str, str]


def planted(directory: Path, edits: Iterable[Edit]) -> Path:
    """A copy of the sources, with faults."""
    for part in "arch crypto include lib libcwc scripts/package selftests".split():
        shutil.copytree(CHECKOUT / part, directory / part)
    shutil.copy(CHECKOUT / "dkms.conf", directory)
    for name, old, new in edits:
        text = (directory / name).read_text()
        if old not in text:
            raise LookupError(f"{name} has no {old!r}")
        (directory / name).write_text(text.replace(old, new))
    return directory


class Image:
    def __init__(self, machine: str, tree: Path = CHECKOUT) -> None:
        self.machine, self.tree = machine, tree
        tools = f"{MACHINES[machine][0]}-" if machine in MACHINES else ""
        syntax = [] if tools else ["-Mintel"]
        with locked(tree / "build/native" / machine) as directory:
            objects = [f"{directory}/{source}.o" for source in SOURCES[machine]]
            settings = [f"O={directory}", *variables(machine)]
            if tree != CHECKOUT:
                settings.append("CPPFLAGS=-w -D'_Static_assert(...)='")
            run("make", JOBS, "-f", "selftests/native/Makefile", *settings, *objects, cwd=tree)
            image = directory / "image"
            run(f"{tools}ld", "-e0", "--unresolved-symbols=ignore-all", "-o", image, *objects)
            listing = run(f"{tools}objdump", "-d", "--no-show-raw-insn", *syntax, image)
            data = run(f"{tools}objdump", "-sj.rodata", image)

        self.symbols: dict[str, int] = {}
        #: By address: the instruction, its place in a function, and the next one's address.
        self.code: dict[int, tuple[str, str, int]] = {}
        lines = re.findall(r"^(?:\w+ <(.*)>:\n)? +(\w+):\t(.*)", listing, re.M)
        function = ""
        for (label, address, text), following in zip(lines, [*lines[1:], lines[0]], strict=True):
            if label:
                function, self.symbols[label] = label, int(address, 16)
            place = f"{function}+{int(address, 16) - self.symbols[function]:#x}"
            # The linker pads a call that it has made direct with a prefix that does nothing.
            text = text.replace("addr32 call", "call")
            self.code[int(address, 16)] = " ".join(text.split()), place, int(following[1], 16)
        rows = re.findall(r"^ (\w+) (.{35})", data, re.M)
        self.data = int(rows[0][0], 16), bytes.fromhex("".join(row for _, row in rows))

    def constant(self, file: str, expression: str) -> int:
        """The value of an expression of C, at the end of a file."""
        return _constant(self.tree, file, expression)


@functools.cache
def _constant(tree: Path, file: str, expression: str) -> int:
    source = f'#include "{file}"\nconst long wanted = 1 + ({expression});'.encode()
    flags = "-DCONFIG_X86_64", "-D_Static_assert(...)=", "-w", "-S", "-xc", "-o-", "-"
    assembly = run("gcc", *INCLUDES, *flags, cwd=tree, stdin=source)
    return int(re.findall(r"^wanted:\s+\.quad\s+(\d+)", assembly, re.M)[0]) - 1

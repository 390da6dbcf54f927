# SPDX-License-Identifier: GPL-2.0-or-later
"""One patch for each module.

The sources go under crypto/cwc/, laid out as they are here, and the exported
headers into include/crypto/.  Of compat/, only what this kernel needs remains.
"""

import os
import re
import subprocess
import textwrap
from collections.abc import Iterator
from pathlib import Path

from tools.guest.cache import CHECKOUT, run
from tools.series.tree import Tree

HOME = "crypto/cwc"
KCONFIG = Path(__file__).with_name("Kconfig").read_text()
INCLUDE = re.compile(r'^#include ([<"])(.*)[>"]\n', re.M)
VERSION_TEST = re.compile(r"LINUX_VERSION_CODE (<|>=) KERNEL_VERSION\((\d+), (\d+), (\d+)\)")


def resolved(name: str, tree: Tree) -> str:
    """A file of compat/, without its tests of the kernel's version and headers."""

    def outcome(test: re.Match[str]) -> str:
        older = tree.version < tuple(map(int, test.groups()[1:]))
        return "YES" if older == (test[1] == "<") else "NO"

    text = VERSION_TEST.sub(outcome, (CHECKOUT / name).read_text())
    unifdef = ["unifdef", "-B", "-x2", "-DYES=1", "-DNO=0"]
    unifdef += run(CHECKOUT / "compat/probe", tree.pristine, tree.pristine).split()
    return subprocess.run(unifdef, input=text, text=True, stdout=subprocess.PIPE, check=True).stdout


def adapted(name: str, tree: Tree) -> str:
    """A source file, as this kernel's tree is to have it."""

    def direct(include: re.Match[str]) -> str:
        """Where a compat header only includes others, those."""
        if not include[2].startswith("compat/"):
            return include[0]
        text = resolved(f"compat/include/{include[2]}", tree)
        code = re.sub(r"/\*.*?\*/|#\w+ _CWC_COMPAT_\w+|#endif /\* _CWC.*", "", text, flags=re.S)
        if INCLUDE.sub("", code).strip():
            return include[0]
        return "".join(map(direct, INCLUDE.finditer(text)))

    if name.startswith("compat/"):
        return INCLUDE.sub(direct, resolved(name, tree))
    text = INCLUDE.sub(direct, (CHECKOUT / name).read_text())
    text = text.replace("MODULE_VERSION(CWC_VERSION);\n", "")
    common = resolved("compat/compat.h", tree)
    for call, meaning in re.findall(r"#define (\w+\(\)) (.*)", common):
        text = text.replace(call, meaning)
    return text


def add_file(tree: Tree, name: str) -> None:
    """Adds a file and those of ours that it includes."""
    target = name if name.startswith("include/") else f"{HOME}/{name}"
    target = target.replace("compat/include/", "")
    if tree[target]:
        return
    tree[target] = adapted(name, tree)
    for quote, header in INCLUDE.findall(tree[target]):
        if quote == '"':
            path = os.path.normpath(Path(name).parent / header)
        else:
            path = f"{'compat/include' if header.startswith('compat/') else 'include'}/{header}"
        if (CHECKOUT / path).exists():
            add_file(tree, path)


def patches(tree: Tree) -> Iterator[str]:
    licence, *entries = re.split(r"(?=\nconfig )", KCONFIG)
    tree[f"{HOME}/Kconfig"] = licence
    tree[f"{HOME}/Makefile"] = f"{licence}\nccflags-y += -I$(src)\n"
    tree["crypto/Makefile"] += "\nobj-y += cwc/\n"
    tree.insert("crypto/Kconfig", r'^source "drivers/crypto', f'source "{HOME}/Kconfig"\n')

    for entry in entries:
        ((symbol, title),) = re.findall(r'config (\w+)\n\ttristate "(.*)"', entry)
        module = symbol.removeprefix("CRYPTO_").lower()
        rules = (CHECKOUT / f"crypto/{module}.kbuild").read_text().removeprefix(licence).strip()
        tree[f"{HOME}/Kconfig"] += entry
        tree[f"{HOME}/Makefile"] += f"\n{rules.replace('obj-m', f'obj-$(CONFIG_{symbol})')}\n"
        for stem in re.findall(r"(\S+/\S+)\.o\b", rules):
            (source,) = CHECKOUT.glob(f"{stem}.[cS]")
            add_file(tree, f"{stem}{source.suffix}")
        description = textwrap.dedent(entry.partition("\thelp\n")[2])
        yield tree.commit(f"crypto: {module} - Add {title}", description)

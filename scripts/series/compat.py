# SPDX-License-Identifier: GPL-2.0-or-later
"""Takes compat/ out of a source file, for one kernel."""

import functools
import re
import subprocess

from scripts.guest.cache import CHECKOUT, run
from scripts.series.tree import Tree

INCLUDE = re.compile(r"^#include <compat/(.*)>\n", re.M)
VERSION_TEST = re.compile(r"LINUX_VERSION_CODE (<|>=) KERNEL_VERSION\((\d+), (\d+), (\d+)\)")
DEFINITION = re.compile(r"^#define (\w+)(?:\((.*?)\))?[ \t]*(.*)\n", re.M)
# Their macros only rename, and are expanded.
RENAMING = "aead.h ahash.h avx-ifma.h blake2s.h skcipher.h".split()
# Their text goes into the one file that includes each.
INLINED = "arm64.h", "x86.h"
# Where a kernel defines the macros that compat/ asks about.
HEADERS = """
    arch/x86/include/asm/cpufeatures.h include/crypto/hash.h include/crypto/internal/hash.h
    include/crypto/skcipher.h include/crypto/internal/skcipher.h include/linux/compiler_attributes.h
""".split()


def unifdef(text: str, *flags: str) -> str:
    command = ["unifdef", "-B", "-x2", *flags]
    return subprocess.run(command, input=text, text=True, stdout=subprocess.PIPE, check=True).stdout


def has_uml_impls(tree: Tree) -> bool:
    """lib/crypto's own have come to leave User-Mode Linux out."""
    return tree.version < (7,)


@functools.cache
def resolved(name: str, tree: Tree) -> str:
    """A file of compat/, without its guard, its first comment and its tests of the kernel."""

    def outcome(test: re.Match[str]) -> str:
        older = tree.version < tuple(map(int, test.groups()[1:]))
        return "YES" if older == (test[1] == "<") else "NO"

    text = VERSION_TEST.sub(outcome, (CHECKOUT / "compat" / name).read_text())
    text = re.sub(r"(?s)\A.*?#define _CWC_COMPAT\w+\n|#endif /\* _CWC_COMPAT.*", "", text)
    flags = ["-DYES=1", "-DNO=0", *["-UCONFIG_UML"] * (not has_uml_impls(tree))]
    flags += run(CHECKOUT / "compat/probe", tree.pristine, tree.pristine).split()
    headers = "".join(tree[header] for header in HEADERS)
    for macro in re.findall(r"(?:#ifn?def |defined\()(?!CONFIG_)(\w+)", text):
        flags.append(f"-{'D' if re.search(rf'define {macro}[^_A-Z]', headers) else 'U'}{macro}")
    text = unifdef(text, *flags)
    # A comment that has lost its subject.
    return re.sub(r"^/\*.*\*/\n(?=\n|\Z)", "", text, flags=re.M)


def expanded(text: str, header: str) -> str:
    for name, parameter, meaning in DEFINITION.findall(header):
        if parameter:
            mark = "__VA_ARGS__" if parameter == "..." else f"({parameter})"
            argument = r"\(((?:[^()]|\([^()]*\))*)\)"
            text = re.sub(rf"\b{name}{argument}", meaning.replace(mark, r"\1"), text)
        else:
            text = re.sub(rf"\b{name}\b(\(\))?", meaning, text)
    return text.replace("void * ", "void *").replace("(1 && ", "(")


def without_compat(text: str, tree: Tree) -> str:
    """What an old kernel really lacks becomes a header in the tree."""
    for header in INCLUDE.findall(text):
        body = resolved(f"include/compat/{header}", tree)
        body = body if header in RENAMING else without_compat(body, tree)
        includes = "".join(re.findall(r"^#include.*\n", body, re.M))
        if header in INLINED:
            includes = body.strip() + "\n"
        elif header not in RENAMING and body.split() != includes.split():
            guard, path = f"_CWC_{header[:-2].upper()}_H", f"crypto/internal/cwc-{header}"
            licence = "/* SPDX-License-Identifier: GPL-2.0-or-later */"
            lines = licence, f"#ifndef {guard}", f"#define {guard}\n", body.strip(), "\n#endif\n"
            tree[f"include/{path}"] = "\n".join(lines)
            includes = f"#include <{path}>\n"
        text = text.replace(f"#include <compat/{header}>\n", includes)
    text = unifdef(text, "-DX86_VEX_IFMA=1").replace("MODULE_VERSION(CWC_VERSION);\n", "")
    for header in "compat.h", *(f"include/compat/{name}" for name in RENAMING):
        text = expanded(text, resolved(header, tree))
    # What was lined up inside SKCIPHER_STATE().
    text = re.sub(r"\t {7}(?=\.(ex|im)port)", "", text)
    return re.sub(r"^\t+\n", "", text, flags=re.M)

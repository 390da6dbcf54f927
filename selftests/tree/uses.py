# SPDX-License-Identifier: GPL-2.0-or-later
"""Finds what each file uses.  Each function returns pairs of a file and a thing that it uses."""

import ast
import os
import re
from pathlib import Path

from scripts.guest.cache import run

Uses = set[tuple[str, str]]

# Between them, these two reach every #include of ours.
MACHINES = "-DCONFIG_X86_64", "-DCONFIG_ARM64"


def files(root: Path, directories: list[str]) -> list[Path]:
    found = (path for directory in directories for path in (root / directory).rglob("*"))
    return [path for path in found if path.is_file() and "__pycache__" not in path.parts]


def includes(root: Path, directories: list[str]) -> Uses:
    """Asks the preprocessor.  It follows our headers, and lists anyone else's as <name>."""
    suffixes = ".c", ".cc", ".h", ".S"
    names = [path.relative_to(root) for path in files(root, directories) if path.suffix in suffixes]
    flags = "-M -MG -w -nostdinc -Iinclude -Icompat/include -DLINUX_VERSION_CODE=0".split()
    flags += ["-DKERNEL_VERSION(...)=0", "-x", "assembler-with-cpp"]
    found = set()
    for machine in MACHINES:
        rules = run("gcc", *flags, machine, *names, cwd=root).replace("\\\n", "")
        for _, source, *headers in map(str.split, rules.splitlines()):
            for header in map(os.path.normpath, headers):
                # The kernel's <crypto/aes.h> is no file of our crypto/.
                found.add((source, header if (root / header).exists() else f"<{header}>"))
    return found


def imports(root: Path, directories: list[str]) -> Uses:
    """Gives each module's top package.  A relative import stays inside its own."""
    found = set()
    for path in files(root, directories):
        text = path.read_bytes()
        if path.suffix == ".py" or re.match(rb"#!.*python", text):
            for node in ast.walk(ast.parse(text)):
                names = [each.name for each in node.names] if isinstance(node, ast.Import) else []
                if isinstance(node, ast.ImportFrom) and node.module and not node.level:
                    names = [node.module]
                found |= {(str(path.relative_to(root)), name.split(".")[0]) for name in names}
    return found


def words_of_rules(root: Path, directories: list[str]) -> Uses:
    """Gives the words of Makefiles and shell scripts, outside their lines of comment."""
    found = set()
    for path in files(root, directories):
        text = path.read_text(errors="replace")
        if re.search(r"Makefile|[Kk]build|\.mk$|\.sh$", path.name) or re.match(r"#!.*sh\b", text):
            words = re.findall(r"\w+", re.sub(r"(?m)^\s*#.*", "", text).replace("-I", " "))
            found |= {(str(path.relative_to(root)), word) for word in words}
    return found


def symbols(objects: Path, directories: list[str], which: str) -> Uses:
    """Gives the global symbols of each object that are "undefined", or those that are "defined"."""
    names = [path.relative_to(objects) for path in files(objects, directories) if path.match("*.o")]
    table = run("nm", "-P", "-A", "--extern-only", f"--{which}-only", *names, cwd=objects)
    return set(re.findall(r"^(\S+): (\S+)", table, re.M))

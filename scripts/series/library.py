# SPDX-License-Identifier: GPL-2.0-or-later
"""The patches for lib/crypto: each algorithm, its KUnit tests, and each architecture's impls."""

import re
from pathlib import Path

from scripts.guest.cache import CHECKOUT
from scripts.series import messages
from scripts.series.compat import has_uml_impls
from scripts.series.sources import ARCHITECTURES, X86, add, place, sources
from scripts.series.tree import Tree

KCONFIG, MAKEFILE = "lib/crypto/Kconfig", "lib/crypto/Makefile"
TESTS = "lib/crypto/tests"
SELECTS = {"cwc": "AES P127 UTILS", "hash127": "P127", "auth256": "AES UTILS"}
# What else a library does as it loads and as it unloads.
HOOKS = {"auth256": ("auth256_alloc_work()", "\tauth256_free_work();\n")}


def symbol(algorithm: str) -> str:
    return f"CRYPTO_LIB_{algorithm.upper()}"


def has_kunit(tree: Tree) -> bool:
    return (tree.pristine / TESTS).exists()


def template(file: str, algorithm: str) -> str:
    """A file beside this one, without its first two lines."""
    text = Path(__file__).with_name(file).read_text().split("\n", 2)[2]
    return text.replace("TITLE", messages.TITLES[algorithm]).replace("NAME", algorithm)


def objects(names: list[str]) -> str:
    paths = (Path(place(name)).relative_to("lib/crypto").with_suffix(".o") for name in names)
    return " \\\n\t".join(map(str, paths))


def add_entry(tree: Tree, kconfig: str, text: str) -> None:
    if tree[kconfig].endswith("endmenu\n"):
        tree.insert(kconfig, r"endmenu\n\Z", f"{text}\n")
    else:
        tree[kconfig] += f"\n{text}"


def add_rules(tree: Tree, algorithm: str, names: list[str]) -> None:
    selects = "".join(f"\tselect {symbol(each)}\n" for each in SELECTS.get(algorithm, "").split())
    add_entry(tree, KCONFIG, f"""\
config {symbol(algorithm)}
\ttristate
{selects}\thelp
\t  The {messages.TITLES[algorithm]} library functions.  Select this if your module
\t  uses any of the functions from <crypto/{algorithm}.h>.
""")  # fmt: skip
    rules = f"obj-$(CONFIG_{symbol(algorithm)}) += lib{algorithm}.o\n"
    rules += f"lib{algorithm}-y := {objects(names)}\n\n"
    tree.insert(MAKEFILE, r"^obj-\$\(CONFIG_MPILIB\)", rules)


def add_main_file(tree: Tree, algorithm: str, architectures: tuple[str, ...]) -> None:
    """It has the module's own lines, and any table of impls."""
    name = f"lib/{algorithm}.c"
    add(tree, name, architectures)
    ending = template("module.c.in", algorithm)
    if f"{algorithm}_preferred" in tree[place(name)]:
        start, stop = HOOKS.get(algorithm, ("0", ""))
        init = template("init.c.in", algorithm)
        ending = init.replace("START", start).replace("STOP\n", stop) + ending
    tree[place(name)] += ending
    tree.insert(place(name), r"(?<=>\n)\n", "#include <linux/module.h>\n")


def add_portable(tree: Tree, algorithm: str) -> None:
    names = [name for name in sources(algorithm) if Path(place(name)).parent.match("lib/crypto")]
    names = [name for name in names if name != "lib/p127.c"]
    for name in names:
        add(tree, name, ())
    add_main_file(tree, algorithm, ())
    add_rules(tree, algorithm, names)
    tree.commit(*messages.of(f"lib/crypto: {algorithm}: Add"))


def add_tests(tree: Tree, algorithm: str) -> None:
    name, test = f"lib/{algorithm}-selftest.c", f"{symbol(algorithm)}_KUNIT_TEST"
    add(tree, name)
    tree[place("lib/selftest.h")] = template("kunit.h.in", algorithm)
    for file in place(name), place(f"lib/{algorithm}-testvecs.h"):
        tree[file] = re.sub(r" __init(const)?\b", "", tree[file])
    tree[place(name)] = unindented(tree[place(name)]).replace(
        f"\nint {algorithm}_selftest", "\nstatic int check_impl"
    ) + template("kunit.c.in", algorithm)

    tree.insert(f"{TESTS}/Kconfig", "^config CRYPTO_LIB_ENABLE_ALL", f"""\
config {test}
\ttristate "KUnit tests for {messages.TITLES[algorithm]}" if !KUNIT_ALL_TESTS
\tdepends on KUNIT && {symbol(algorithm)}
\tdefault KUNIT_ALL_TESTS
\thelp
\t  KUnit tests for the {messages.TITLES[algorithm]} library.  They run each
\t  implementation that the CPU supports on known answers, whole
\t  and in parts, and so also cover those that the library would
\t  not choose.

""")  # fmt: skip
    select = f"\tselect {symbol(algorithm)}\n"
    tree.insert(f"{TESTS}/Kconfig", "^\thelp", select, after="config CRYPTO_LIB_ENABLE_ALL")
    tree[f"{TESTS}/Makefile"] += f"obj-$(CONFIG_{test}) += {algorithm}_kunit.o\n"
    tree["lib/crypto/.kunitconfig"] += f"CONFIG_{test}=y\n"
    title = messages.TITLES[algorithm]
    tree.commit(f"lib/crypto: tests: Add KUnit tests for {title}", messages.of("KUnit")[1])


def unindented(text: str) -> str:
    """Lines up the parameters of each function again."""

    def aligned(head: re.Match[str]) -> str:
        tabs, spaces = divmod(len(head[1]), 8)
        return head[1] + head[2] + "\t" * tabs + " " * spaces

    return re.sub(r"^(static [^(\n]*\()(.*,\n)\s+", aligned, text, flags=re.M)


def add_impls(tree: Tree, algorithm: str, architecture: str) -> None:
    so_far = ARCHITECTURES[: ARCHITECTURES.index(architecture) + 1]
    names, condition = sources(algorithm, architecture), "CONFIG_ARM64"
    add(tree, "lib/impl.h", so_far)
    add_main_file(tree, algorithm, so_far)
    for name in names:
        add(tree, name)
    rules = (CHECKOUT / f"crypto/{algorithm}.kbuild").read_text()
    if architecture == "x86":
        condition = X86
        flags = "".join(re.findall(r"^CFLAGS_lib/.*\n", rules, re.M))
    else:
        flags = "".join(re.findall(r"^CFLAGS_REMOVE_lib/.*\n", rules, re.M))
    if f"config {X86[7:]}" not in tree[KCONFIG]:
        uml = "" if has_uml_impls(tree) else " && !UML"
        add_entry(tree, KCONFIG, f"config {X86[7:]}\n\tdef_bool X86_64{uml} && !KMSAN\n")
    rule = f"lib{algorithm}-$({condition}) += {objects(names)}\n{flags.replace('_lib/', '_')}"
    tree.insert(MAKEFILE, r"(?<=\n)\n", rule, after=f"lib{algorithm}-y")
    tree.commit(*messages.of(f"lib/crypto: {architecture}/{algorithm}:"))


def add_all(tree: Tree, algorithms: list[str]) -> None:
    add_main_file(tree, "p127", ())
    add_rules(tree, "p127", ["lib/p127.c"])
    tree.commit(*messages.of("lib/crypto: p127:"))
    for algorithm in algorithms:
        add_portable(tree, algorithm)
        if has_kunit(tree):
            add_tests(tree, algorithm)
    for architecture in ARCHITECTURES:
        for algorithm in algorithms:
            if sources(algorithm, architecture):
                add_impls(tree, algorithm, architecture)

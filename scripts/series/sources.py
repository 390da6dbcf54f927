# SPDX-License-Identifier: GPL-2.0-or-later
"""Where each source file goes in a kernel's tree, and what it becomes there."""

import functools
import os
import re
from pathlib import Path

from scripts.guest import SetupError
from scripts.guest.cache import CHECKOUT
from scripts.series.compat import unifdef, without_compat
from scripts.series.tree import Tree

ARCHITECTURES = "x86", "arm64"
X86 = "CONFIG_CRYPTO_LIB_CWC_X86"
INCLUDE = re.compile(r'^#include ([<"])(.*)[>"]\n', re.M)

# The first pattern that fits a file gives its place.
PLACES = {
    r"lib/impl\.h": "include/crypto/internal/cwc-impl.h",
    r"lib/((cwc|cwc-hash|hash127|auth256|hash256|panama)\.h)": r"include/crypto/internal/\1",
    r"lib/(\w+)-selftest\.c": r"lib/crypto/tests/\1_kunit.c",
    r"lib/(\w+)-testvecs\.h": r"lib/crypto/tests/\1-testvecs.h",
    r"lib/selftest\.h": "lib/crypto/tests/cwc-test-template.h",
    r"lib/buffers\.h": "lib/crypto/cwc-buffers.h",
    r"lib/(.*)": r"lib/crypto/\1",
    r"arch/(\w+)/cpu\.h": r"arch/\1/include/asm/cwc-cpu.h",
    r"arch/x86/(offsets\.h|aes-asm\.S|vector-asm\.S)": r"lib/crypto/x86/cwc-\1",
    r"arch/(.*)": r"lib/crypto/\1",
    r"crypto/cwc\.c": "crypto/cwc-template.c",
    r"crypto/(driver|fips)\.h": r"crypto/cwc-\1.h",
    r"(.*)": r"\1",
}

# In a tree, testmgr and KUnit do the testing, and the library chooses its own impl.
EDITS = {
    "crypto/driver.h": [
        (r" \* How every module tests.*? \*\n.*?\n \*\n", """\
 * How the modules of CWC, hash127, Auth256 and PANAMA register a driver for each impl.
 *
 * What is registered can be in use at once, even while the module loads.  So every
 * allocation comes first, and after the first registration nothing fails the load.
 *
"""),
        (r'#include "../lib/selftest.h"', '#include "../lib/impl.h"'),
        (r"the test and the models are", "the models are"),
        (r"\tselftest_fn \*selftest;\n", ""),
        (r"\tconst struct impl \*\*preferred;.*?\n", ""),
        (r"/\* Of NAME_impls.*?\n}\n", """\
/* Of NAME_impls[] and the file's models[]. */
#define ALGORITHM(name) { &name##_impls[0].id, sizeof(name##_impls[0]), models, ARRAY_SIZE(models) }
"""),
        (r"test_impls\(struct algorithm \*alg\)\n.*?\n}\n", """\
list_impls(struct algorithm *alg)
{
\tconst struct impl *impl = alg->impls;
\tint err = 0;

\tfor (; !err && impl->name; impl = (const void *)impl + alg->row_size)
\t\tif (impl_usable(impl))
\t\t\terr = list_impl(alg, impl);
\treturn err;
}
"""),
        (r"test_impls", "list_impls"),
        (r"\tif \(!err && alg->preferred\)\n.*?\n", ""),
    ],
    "crypto/auth256.c": [
        (r"\nstatic int __init auth256_module_init.*module_exit\(auth256_module_exit\);\n",
         "module_driver(auth256_algorithm, add_drivers, remove_drivers);\n"),
    ],
    "crypto/cwc.c": [(r", and\n \* their portable impl's test is the templates' too", "")],
    "lib/impl.h": [
        (r"\n#define for_each_impl.*?\n", ""),
        (r" \* selftests/modules/test_side_effects.py.*?\n", ""),
        (r"#define WIPE_WORDS.*?#endif\n\n", ""),
        (r"WIPE_WORDS\(bytes\)", "(bytes) / sizeof(long)"),
    ],
}  # fmt: skip


def place(name: str) -> str:
    return next(
        match.expand(target) for old, target in PLACES.items() if (match := re.fullmatch(old, name))
    )


def edited(name: str) -> str:
    text = (CHECKOUT / name).read_text()
    for pattern, replacement in EDITS.get(name, []):
        text, count = re.subn(pattern, replacement, text, flags=re.S)
        if not count:
            raise SetupError(f"{name} has nothing like {pattern!r}")
    text = re.sub(r"= ALGORITHM\((\w+), .*\)", r"= ALGORITHM(\1)", text)
    return text.replace(" + 8 * WIPE_MARGIN", "")


def sources(algorithm: str, architecture: str = "") -> list[str]:
    """From its .kbuild file: the portable ones, or those for one of ARCHITECTURES."""
    rules = (CHECKOUT / f"crypto/{algorithm}.kbuild").read_text().replace("\\\n", "")
    condition = {"": "y", "x86": "$(CONFIG_X86_64)", "arm64": "$(CONFIG_ARM64)"}[architecture]
    objects = "".join(re.findall(rf"^{algorithm}-{re.escape(condition)} .=(.*)", rules, re.M))
    files = (next(CHECKOUT.glob(f"{stem}.[cS]")) for stem in re.findall(r"(\S+)\.o", objects))
    return [file.relative_to(CHECKOUT).as_posix() for file in files]


@functools.cache
def used_outside_the_library() -> set[str]:
    """Every word of the code of the crypto API's side and of the tests, and of shared macros."""
    files = [*CHECKOUT.glob("crypto/*.[ch]"), *CHECKOUT.glob("lib/*-selftest.c")]
    code = "".join(file.read_text() for file in files if place(f"crypto/{file.name}")[:3] != "lib")
    words = set(re.findall(r"\w+", re.sub(r"/\*.*?\*/", "", code, flags=re.S)))
    tables = {f"{file.stem}_impls" for file in CHECKOUT.glob("crypto/*.kbuild")}
    return words - {"auth256_alloc_work", "auth256_free_work"} | tables


def with_exports(text: str) -> str:
    def export(definition: re.Match[str]) -> str:
        line = f"EXPORT_SYMBOL_GPL({definition[1]});\n"
        wanted = definition[1] in used_outside_the_library() and line not in text
        return definition[0] + line * wanted

    start = r"^(?!static|asmlinkage|extern|typedef)[a-z][\w *]*?\b(\w+)"
    ends = r"(?:\([^;{]*\)\n{\n.*?^}\n|\[\] = {[^\n]*};\n|\[\] = {.*?};\n)"
    return re.sub(start + ends, export, text, flags=re.M | re.S)


def add(tree: Tree, name: str, architectures: tuple[str, ...] = ARCHITECTURES) -> None:
    """Writes a file, with code for just these architectures, and any new one that it includes."""
    target = place(name)
    text = without_compat(edited(name), tree)
    if "kmalloc_obj" in tree["include/linux/slab.h"]:
        text = re.sub(r"kmalloc\(sizeof\((\*\w+)\)", r"kmalloc_obj(\1", text)
    if "x86" not in architectures:
        text = unifdef(text, "-UCONFIG_X86_64")
    if "arm64" not in architectures and name.startswith("lib/"):
        text = unifdef(text, "-UCONFIG_ARM64", "-UIMPLS_ARM64")
    if name.startswith(("lib/", "arch/")):
        text = with_exports(text.replace("CONFIG_X86_64", X86))
    needed = []

    def moved(include: re.Match[str]) -> str:
        directory = Path(name).parent if include[1] == '"' else "include"
        source = os.path.normpath(f"{directory}/{include[2]}")
        if not (CHECKOUT / source).exists():
            return include[0]
        needed.append(source)
        if "include/" in place(source):
            return f"#include <{place(source).partition('include/')[2]}>\n"
        return f'#include "{os.path.relpath(place(source), Path(target).parent)}"\n'

    if (tree.pristine / target).exists():
        raise SetupError(f"{tree.pristine} already has {target}")
    tree[target] = INCLUDE.sub(moved, text)
    for source in needed:
        if not tree[place(source)]:
            add(tree, source, architectures)

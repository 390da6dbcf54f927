# SPDX-License-Identifier: GPL-2.0-or-later
"""A vendor's kernel mixes releases.  These are Debian's headers, edited to do so."""

from dataclasses import replace

import pytest

from scripts.guest import kernels, modules, stock
from scripts.guest.cache import CHECKOUT, run

SGLIST = """
void memcpy_from_sglist(void *buf, struct scatterlist *sg, unsigned int start, unsigned int nbytes);
void memcpy_to_sglist(struct scatterlist *sg, unsigned int start, const void *buf, unsigned int n);
"""
END_OF_SCATTERWALK = "#endif  /* _CRYPTO_SCATTERWALK_H */"


def version_code(major, minor):
    code = f"#undef LINUX_VERSION_CODE\n#define LINUX_VERSION_CODE {major << 16 | minor << 8}\n"
    return "version.h", "#define KERNEL_VERSION", f"{code}#define KERNEL_VERSION"


# A kernel, and edits to its headers: the end of a path, the text to replace, and the new text.
MIXTURES = {
    "6.12 with quoted namespaces and memcpy_from_sglist": (
        "6.12",
        ("linux/module.h", "MODULE_INFO(import_ns, __stringify(ns))", "MODULE_INFO(import_ns, ns)"),
        ("crypto/scatterwalk.h", END_OF_SCATTERWALK, SGLIST + END_OF_SCATTERWALK),
    ),
    "6.12 that says 5.14": ("6.12", version_code(5, 14)),
    "7.3 that says 6.12": ("7.3", version_code(6, 12)),
}


@pytest.mark.thorough
@pytest.mark.parametrize("mixture", MIXTURES)
def test_builds_without_a_warning(tmp_path, mixture):
    name, *edits = MIXTURES[mixture]
    kernel, root = kernels.get(name), stock.sysroot(name)
    toolchain = list(kernel.toolchain)
    for number, (path, old, new) in enumerate(edits):
        patterns = f"usr/src/*/include/{path}", f"usr/src/*/include/generated/uapi/linux/{path}"
        (header,) = (found for pattern in patterns for found in root.glob(pattern))
        assert old in header.read_text()
        (tmp_path / str(number)).write_text(header.read_text().replace(old, new))
        toolchain += ["--ro-bind", tmp_path / str(number), f"/{header.relative_to(root)}"]
    edited = replace(kernel, toolchain=tuple(toolchain))
    modules.make(edited, CHECKOUT, tmp_path / "objects", "modules", "CWC_TEST_MODULES=")
    assert run("modinfo", "-F", "import_ns", tmp_path / "objects/cwc.ko") == "CRYPTO_INTERNAL\n"

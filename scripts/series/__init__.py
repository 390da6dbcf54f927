# SPDX-License-Identifier: GPL-2.0-or-later
"""Generates the in-tree patch series from the checkout's sources."""

import functools

from scripts.guest import debian, host
from scripts.series import library, messages, testmgr, wrappers
from scripts.series.tree import Tree

VERSIONS = ("6.12", "7.3")


def settings(choice: str) -> list[str]:
    """The lines of .config that set every algorithm of the series to "m" or "y"."""
    return [f"CONFIG_CRYPTO_{name.upper()}={choice}" for name in wrappers.ENTRIES]


@functools.cache
def files(version: str) -> dict[str, str]:
    """The cover letter and the patches for Debian's tree of one of VERSIONS, in order."""
    host.install("series")
    tree = Tree(debian.kernel_source(version))
    tree.apply("ipsec/esp-offload-iv.patch")
    library.add_all(tree, list(wrappers.ENTRIES))
    for algorithm in wrappers.ENTRIES:
        wrappers.add_wrapper(tree, algorithm)
    testmgr.testmgr(tree)
    testmgr.tcrypt(tree)
    tree.apply("ipsec/xfrm.patch")

    written = tree.format_patch()
    cover, (subject, body) = min(written), messages.of("Add CWC")
    letter = written[cover].replace("*** SUBJECT HERE ***", subject)
    return written | {cover: letter.replace("*** BLURB HERE ***", body)}


def generate(version: str) -> list[str]:
    """Only the patches."""
    return list(files(version).values())[1:]

# SPDX-License-Identifier: GPL-2.0-or-later
"""Generates the in-tree patch series from the checkout's sources."""

import functools
import re

from tools.guest import debian, host
from tools.guest.cache import CHECKOUT
from tools.series import sources, testmgr
from tools.series.tree import Tree

VERSIONS = ("6.12", "7.3")


def settings(choice: str) -> list[str]:
    """The lines of .config that set every algorithm of the series to "m" or "y"."""
    return [f"CONFIG_{name}={choice}" for name in re.findall(r"config (\w+)", sources.KCONFIG)]


@functools.cache
def generate(version: str) -> list[str]:
    """The patches for Debian's tree of one of VERSIONS, in order."""
    host.install("series")
    tree = Tree(debian.kernel_source(version))
    xfrm = (CHECKOUT / "ipsec/xfrm.patch").read_text()
    return [
        *sources.patches(tree),
        testmgr.testmgr(tree),
        testmgr.tcrypt(tree),
        xfrm[xfrm.index("Subject:") :],
    ]

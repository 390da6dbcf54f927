# SPDX-License-Identifier: GPL-2.0-or-later
"""The patches that offer each algorithm through the crypto API."""

import re
from pathlib import Path

from scripts.series import messages
from scripts.series.sources import add, place, sources
from scripts.series.tree import Tree

#: Each algorithm's entry in crypto/Kconfig, in the order of the patches.
ENTRIES = {
    name.lower(): entry
    for entry, name in re.findall(
        r"^(config CRYPTO_(\w+)\n(?:\t.*\n|\n(?=\t))*)",
        Path(__file__).with_name("Kconfig").read_text(),
        re.M,
    )
}
MENUS = {"cwc": "AEAD", "hash127": "Hashes", "auth256": "Hashes", "panama": "Length-preserving"}


def add_wrapper(tree: Tree, algorithm: str) -> None:
    names = [name for name in sources(algorithm) if place(name).startswith("crypto/")]
    for name in names:
        add(tree, name)
    entry = f"{ENTRIES[algorithm]}\n"
    tree.insert("crypto/Kconfig", "^endmenu", entry, after=f'menu "{MENUS[algorithm]}')
    rules = f"obj-$(CONFIG_CRYPTO_{algorithm.upper()}) += {algorithm}.o\n"
    if len(names) > 1:
        rules += f"{algorithm}-y := {' '.join(f'{Path(place(name)).stem}.o' for name in names)}\n"
    tree.insert("crypto/Makefile", r"^obj-\$\(CONFIG_CRYPTO_CHACHA20POLY1305\)", rules)
    tree.commit(*messages.of(f"crypto: {algorithm} -"))

# SPDX-License-Identifier: GPL-2.0-or-later
"""The commands in a page of the manual."""

import re

from scripts.guest.cache import CHECKOUT


def commands(page: str) -> dict[str, list[str]]:
    """Returns the shell blocks under each heading that has any."""
    parts = re.split(r"^## (.*)\n", (CHECKOUT / page).read_text(), flags=re.M)
    blocks = (re.findall(r"^```sh\n(.*?)^```", text, re.M | re.S) for text in parts[2::2])
    return {title: found for title, found in zip(parts[1::2], blocks, strict=True) if found}


def steps(page: str, heading: str) -> list[tuple[str, str]]:
    """Returns each shell block under a heading, after the host that its first line names."""
    return [(re.findall(r"\A# On (\w+)", block)[0], block) for block in commands(page)[heading]]


def pages() -> dict[str, str]:
    """Returns the text of the README and of every page in docs/, by path."""
    paths = CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))
    return {str(path.relative_to(CHECKOUT)): path.read_text() for path in paths}

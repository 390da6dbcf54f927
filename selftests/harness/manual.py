# SPDX-License-Identifier: GPL-2.0-or-later
"""The commands in a page of the manual."""

import re

from scripts.guest.cache import CHECKOUT


def commands(page: str) -> dict[str, list[str]]:
    """Returns the shell blocks under each heading that has any."""
    parts = re.split(r"^## (.*)\n", (CHECKOUT / page).read_text(), flags=re.M)
    blocks = (re.findall(r"^```sh\n(.*?)^```", text, re.M | re.S) for text in parts[2::2])
    return {title: found for title, found in zip(parts[1::2], blocks, strict=True) if found}

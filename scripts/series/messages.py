# SPDX-License-Identifier: GPL-2.0-or-later
"""The words of the series, which are in messages.txt."""

import re
from pathlib import Path

TITLES = {"p127": "GF(2^127 - 1)", "cwc": "CWC-AES", "hash127": "hash127", "auth256": "Auth256"}
TITLES["panama"] = "PANAMA"


def of(start: str) -> tuple[str, str]:
    """The subject that begins so, and its body."""
    text = Path(__file__).with_name("messages.txt").read_text()
    ((subject, body),) = re.findall(rf"^== ({re.escape(start)}.*)\n((?:(?!==).*\n)*)", text, re.M)
    return subject, body.strip()

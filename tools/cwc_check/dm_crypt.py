# SPDX-License-Identifier: GPL-2.0-or-later
"""Open dm-crypt volumes that use CWC unsafely.  No part of a key leaves this file."""

from __future__ import annotations

import glob
import os
import re

from . import modules
from .system import ROOT, run
from .verdict import OK, Verdict, cannot_try, combine, failed, needs_root

MIN_TAG_SIZE = 8  # below which the module warns too
TABLE = re.compile(r"^(.*): \d+ \d+ crypt capi:(\S*cwc\S*)-(\w+).* integrity:(\d+):aead", re.M)
REMEDY = (
    "Copy its data to a new volume. This makes one, and erases NEW_DEVICE:\n"
    "cryptsetup luksFormat --type luks2 -c aes-xts-plain64 --integrity hmac-sha256 NEW_DEVICE"
)


def volume_problem(name: str, cipher: str, iv_mode: str, stored: str) -> Verdict:
    """stored counts the bytes kept beside each sector: the IV if it is random, and the tag."""
    subject = f"The dm-crypt volume {name} uses {cipher}"
    if iv_mode != "random":
        cause = f"{subject} with {iv_mode} IVs, so rewriting a sector repeats its nonce."
        return failed("disk-nonce-repeats", cause, REMEDY)
    tag = int(stored) - (8 if "cwcesp" in cipher else 11)
    if tag < MIN_TAG_SIZE:
        cause = f"{subject} with a {tag}-byte tag, which lets one forgery in 2^{8 * tag} pass."
        return failed("disk-short-tag", cause, REMEDY)
    return OK


def check() -> Verdict:
    if not glob.glob("/sys/block/dm-*") or not modules.present("cwc"):
        return OK
    tables = run("dmsetup", "table", "--target", "crypt")
    if not tables.returncode:
        return combine(*(volume_problem(*fields) for fields in TABLE.findall(tables.stdout)))
    # An ordinary encrypted disk has no room for tags, and is no reason to ask for root.
    if not os.path.exists("/sys/module/dm_integrity"):
        return OK
    if not ROOT:
        return needs_root("Only root can see whether a dm-crypt volume uses CWC.")
    cause = f"cwc-check cannot read dm-crypt's tables: {tables.stderr.strip()}"
    return cannot_try(cause, "dmsetup")

# SPDX-License-Identifier: GPL-2.0-or-later
"""Writes the series for each kernel to build/kernel-patch/VERSION/."""

import re
import shutil
import sys

from tools.guest import SetupError
from tools.guest.modules import BUILD
from tools.series import VERSIONS, generate

for version in VERSIONS:
    try:
        patches = generate(version)
    except SetupError as error:
        sys.exit(f"error: {error}")
    directory = BUILD / "kernel-patch" / version
    shutil.rmtree(directory, ignore_errors=True)
    directory.mkdir(parents=True)
    for number, patch in enumerate(patches, 1):
        subject = patch.splitlines()[0].removeprefix("Subject: [PATCH] ")
        name = "-".join(re.findall(r"\w+", subject))
        (directory / f"{number:04}-{name}.patch").write_text(patch)
    print(f"{directory}: {len(patches)} patches")

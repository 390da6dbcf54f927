# SPDX-License-Identifier: GPL-2.0-or-later
"""Writes the series for each kernel to build/kernel-patch/VERSION/."""

import shutil
import sys

from scripts.guest import SetupError
from scripts.guest.modules import BUILD
from scripts.series import VERSIONS, files

for version in VERSIONS:
    try:
        series = files(version)
    except SetupError as error:
        sys.exit(f"error: {error}")
    shutil.rmtree(directory := BUILD / "kernel-patch" / version, ignore_errors=True)
    directory.mkdir(parents=True)
    for name, text in series.items():
        (directory / name).write_text(text)
    print(f"{directory}: a cover letter and {len(series) - 1} patches")

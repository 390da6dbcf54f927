# SPDX-License-Identifier: GPL-2.0-or-later
"""Vectors from other implementations, which are not part of this project."""

import json
import os
from pathlib import Path
from typing import Any

import pytest


def outside_vectors(name: str) -> Any:
    """Return a JSON file from the folder that OUTSIDE_VECTORS names, or skip the test."""
    if not os.environ.get("OUTSIDE_VECTORS"):
        pytest.skip("OUTSIDE_VECTORS is not set")
    return json.loads(Path(os.environ["OUTSIDE_VECTORS"], name).read_text())

# SPDX-License-Identifier: GPL-2.0-or-later
"""Each module here has a list of tables, TABLES."""

import importlib
import pkgutil

from scripts.bench.tables import Table


def all_tables() -> list[Table]:
    names = (f"{__name__}.{module.name}" for module in pkgutil.iter_modules(__path__))
    return [table for name in names for table in importlib.import_module(name).TABLES]

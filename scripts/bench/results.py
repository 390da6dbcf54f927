# SPDX-License-Identifier: GPL-2.0-or-later
"""Everything that a run measured, as results.json keeps it."""

import dataclasses
import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from scripts.bench.tables import Result, Row
from scripts.guest.cache import CHECKOUT, SetupError

DIRECTORY = Path(os.environ.get("CWC_BENCH_RESULTS") or CHECKOUT / "build/bench")


@dataclass
class Run:
    cpu: str
    prefers_ymm: bool = False
    running_kernel: str = ""  # its release, with KERNEL=running
    rounds: int | None = None  # with ROUNDS=
    tables: dict[str, list[Result]] = field(default_factory=dict)

    def save(self) -> None:
        (DIRECTORY / "results.json").write_text(json.dumps(dataclasses.asdict(self)))

    @classmethod
    def load(cls) -> Self:
        try:
            fields = json.loads((DIRECTORY / "results.json").read_text())
        except FileNotFoundError as error:
            raise SetupError(f"there is no {error.filename}: run 'make bench' first") from None
        for results in fields["tables"].values():
            results[:] = (Result(Row(**r["row"]), r["ticks"], r["ratios"]) for r in results)
        return cls(**fields)

    def first_pair(self, table: str, *pairs: str) -> str | None:
        """Returns the first of these pairs, each "ours / peer", that this machine could run."""
        results = self.tables.get(table, [])
        return next((pair for pair in pairs if any(pair in r.ratios for r in results)), None)

    def ratio(self, table: str, row: Row, *pairs: str) -> float | None:
        """Returns the median for the first of the pairs that this machine could run."""
        pair = self.first_pair(table, *pairs)
        results = (result for result in self.tables.get(table, []) if result.row == row)
        return next((r.ratios[pair][1] for r in results if pair and pair in r.ratios), None)

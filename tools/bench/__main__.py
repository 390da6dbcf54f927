# SPDX-License-Identifier: GPL-2.0-or-later
"""Prints the benchmark's tables, and writes them as JSON and as a plot."""

import argparse
import dataclasses
import json
import os
import re
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

from tools.guest import Guest, GuestError, SetupError, host
from tools.guest.cache import CHECKOUT


def cpu_name() -> str:
    fields = dict(re.findall(r"^(.+?)\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.M))
    return f"{fields['model name']} (family {fields['cpu family']}, model {fields['model']})"


def timing_leaks() -> bool:
    """Runs the statistical check of each core.  It counts only if it sees the planted leak."""
    from tools.bench.engines import user_make

    names = {file.stem for file in CHECKOUT.glob("selftests/cores/*.c")} - {"harness"}
    programs = [user_make(name) for name in sorted(names)]
    print("== Welch's t, a fixed secret against random ones (a leak from 10 on)\n", flush=True)
    if not subprocess.run([programs[0], "leak-timing"], stderr=subprocess.DEVNULL).returncode:
        print("The planted leak went unseen: this machine is too noisy for the check.")
        return True
    statuses = [subprocess.run([program, "timing"]).returncode for program in programs]
    return any(statuses)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m tools.bench", description=__doc__)
    parser.add_argument("tables", nargs="*", help="names of tables, or 'timing' (default: all)")
    parser.add_argument(
        "--kernel",
        choices=["uml", "running"],
        default="uml",
        help="User-Mode Linux, or this machine's own kernel after 'make install'",
    )
    parser.add_argument("--rows", default="", help="a regular expression that selects rows")
    parser.add_argument("--rounds", type=int, default=41, choices=range(3, 102), metavar="3..101")
    options = parser.parse_args()

    host.install("bench")  # which has what the imports below need
    from tools.bench import engines, report, suites, tables

    chosen = [t for t in suites.all_tables() if t.name in options.tables or not options.tables]
    if unknown := set(options.tables) - {"timing", *(table.name for table in chosen)}:
        names = ", ".join(table.name for table in suites.all_tables())
        parser.error(f"no table {', '.join(sorted(unknown))}: choose from {names}")

    results = {}
    with ExitStack() as stack:
        places = {table.place for table in chosen}
        engine = {"user": engines.user()} if "user" in places else {}
        if "kernel" in places and options.kernel == "uml":
            engine["kernel"] = engines.in_guest(stack.enter_context(Guest("uml")))
        elif "kernel" in places:
            engine["kernel"] = stack.enter_context(engines.running_kernel())

        kernel = "6.12 as User-Mode Linux" if options.kernel == "uml" else os.uname().release
        print(f"CPU: {cpu_name()}\nKernel: {kernel}\n")
        for table in chosen:
            rows = [row for row in table.rows if re.search(options.rows, report.describe(row))]
            try:
                results[table.name] = [
                    tables.measure(table, row, engine[table.place], options.rounds) for row in rows
                ]
            except tables.WrongResult as error:
                sys.exit(f"error: {error}")
            print(report.text(table, results[table.name]), end="\n\n", flush=True)

    if not options.tables:
        document = {"cpu": cpu_name(), "kernel": kernel, "tables": results}
        text = json.dumps(document, default=dataclasses.asdict)
        (engines.BUILD / "results.json").write_text(text)
        report.plot(engines.BUILD / "results.svg", cpu_name(), results)
        print("Wrote build/bench/results.json and build/bench/results.svg\n")
    return ("timing" in options.tables or not options.tables) and timing_leaks()


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (SetupError, GuestError) as error:
        sys.exit(f"error: {error}")

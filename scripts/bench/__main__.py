# SPDX-License-Identifier: GPL-2.0-or-later
"""Prints the tables that are named.  With none, writes all to files, and prints a summary."""

import argparse
import dataclasses
import json
import os
import re
import subprocess
import sys
from contextlib import ExitStack
from typing import TextIO

from scripts.bench import cpu
from scripts.bench.tables import Engine
from scripts.guest import Guest, GuestError, SetupError, host
from scripts.guest.cache import CHECKOUT, progress


def timing_leaks(log: TextIO) -> bool:
    """Runs Welch's test on each implementation.  It counts only if it sees the planted leak."""
    from scripts.bench.engines import user_make

    names = {file.stem for file in CHECKOUT.glob("selftests/native/*.c")} - {"harness"}
    programs = [user_make(name) for name in sorted(names)]
    print("== Welch's t, a fixed secret against random ones (a leak from 10 on)\n", file=log)
    log.flush()
    control = subprocess.run([programs[0], "leak-timing"], stdout=log, stderr=subprocess.DEVNULL)
    if not control.returncode:
        print("The planted leak went unseen: this machine is too noisy for the timing check.")
        return True
    statuses = [subprocess.run([program, "timing"], stdout=log).returncode for program in programs]
    return any(statuses)


def start(place: str, kernel: str, stack: ExitStack) -> Engine:
    from scripts.bench import engines, tunnel

    if place == "user":
        return engines.user()
    if kernel == "running":
        running = tunnel.running_kernel if place == "tunnel" else engines.running_kernel
        return stack.enter_context(running())
    in_guest = tunnel.in_guest if place == "tunnel" else engines.in_guest
    guest = Guest("uml-7.3" if place == "kernel-7.3" else "uml")
    return in_guest(stack.enter_context(guest))


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m scripts.bench", description=__doc__)
    parser.add_argument("tables", nargs="*", help="names of tables, or 'timing' (default: all)")
    parser.add_argument(
        "--kernel",
        choices=["uml", "running"],
        default="uml",
        help="User-Mode Linux, or this machine's own kernel after 'make install'",
    )
    parser.add_argument("--rows", default="", help="a regular expression that selects rows")
    parser.add_argument("--rounds", type=int, choices=range(3, 102), metavar="3..101")
    options = parser.parse_args()

    host.install("bench")  # which has what the imports below need
    from scripts.bench import engines, report, suites, summary, tables

    chosen = [t for t in suites.all_tables() if t.name in options.tables or not options.tables]
    if unknown := set(options.tables) - {"timing", *(table.name for table in chosen)}:
        names = ", ".join(table.name for table in suites.all_tables())
        parser.error(f"no table {', '.join(sorted(unknown))}: choose from {names}")

    if options.kernel == "running":
        chosen = [table for table in chosen if table.place != "kernel-7.3"]

    uml = "6.12 as User-Mode Linux, and 7.3 where it says so"
    kernel = uml if options.kernel == "uml" else os.uname().release
    machine = f"CPU: {cpu.NAME}\nKernel: {kernel}\n"
    engines.BUILD.mkdir(parents=True, exist_ok=True)
    results = {}
    with ExitStack() as stack:
        log = sys.stdout
        if not options.tables:
            log = stack.enter_context(open(engines.BUILD / "results.txt", "w"))
        places = sorted({table.place for table in chosen})
        engine = {place: start(place, options.kernel, stack) for place in places}
        print(machine, file=log)
        for table in chosen:
            progress(f"Timing {table.name}")
            rows = [row for row in table.rows if re.search(options.rows, report.describe(row))]
            if options.rounds:
                table = dataclasses.replace(table, rounds=options.rounds, passes=1)
            try:
                results[table.name] = tables.measure_rows(table, rows, engine[table.place])
            except tables.WrongResult as error:
                sys.exit(f"error: {error}")
            print(report.text(table, results[table.name]), end="\n\n", file=log, flush=True)
        leaks = ("timing" in options.tables or not options.tables) and timing_leaks(log)

    if not options.tables:
        document = {"cpu": cpu.NAME, "kernel": kernel, "tables": results}
        text = json.dumps(document, default=dataclasses.asdict)
        (engines.BUILD / "results.json").write_text(text)
        report.plot(engines.BUILD / "results.svg", cpu.NAME, results)
        print(f"\n{machine}\n{summary.text(results)}\n")
        print(f"The check for timing leaks {'failed' if leaks else 'passed'}.", end=" ")
        print("The detail is in build/bench/results.txt, .json and .svg.")
    return leaks


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (SetupError, GuestError) as error:
        sys.exit(f"error: {error}")

# SPDX-License-Identifier: GPL-2.0-or-later
"""Welch's test: whether any implementation's time depends on its secret.

Its result depends on the machine's clock, so make bench runs it, and no test judges it.
"""

import argparse
import subprocess
import sys
from typing import TextIO

from scripts.bench.results import DIRECTORY
from scripts.guest import SetupError, host
from scripts.guest.cache import progress
from selftests.native.build import PROGRAMS, command


def failure(log: TextIO) -> str:
    """Returns what went wrong, if anything.  The test counts only if it sees a planted leak."""

    def passes(program: str, check: str) -> bool:
        arguments = [*command("native", program), check]
        return not subprocess.run(arguments, stdout=log, stderr=log).returncode

    print("== Welch's t, a fixed secret against random ones (a leak from 10 on)\n", file=log)
    print("The first is a planted leak, which must be found.", file=log, flush=True)
    if passes(PROGRAMS[0], "leak-timing"):
        return "this machine is too noisy, for a planted leak went unseen"
    leaking = [program for program in PROGRAMS if not passes(program, "timing")]
    return f"see results.txt for {' and '.join(leaking)}" if leaking else ""


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m selftests.native.welch", description=__doc__)
    parser.add_argument("--build", action="store_true", help="only build the programs")
    build_only = parser.parse_args().build

    progress(f"{'Building' if build_only else 'Running'} the check for timing leaks")
    host.install("library")
    host.install("native")
    for program in PROGRAMS:
        command("native", program)
    if build_only:
        return 0

    DIRECTORY.mkdir(parents=True, exist_ok=True)
    with open(DIRECTORY / "results.txt", "a") as log:
        cause = failure(log)
    print(f"\nThe check for timing leaks {f'failed: {cause}' if cause else 'passed'}.")
    return bool(cause)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except SetupError as error:
        sys.exit(f"error: {error}")

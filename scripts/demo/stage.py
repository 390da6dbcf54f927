# SPDX-License-Identifier: GPL-2.0-or-later
"""How the demo shows what it does."""

import sys
import textwrap
from dataclasses import dataclass

from scripts.hosts.network import Host, Network

BOLD, GREEN, CYAN = 1, 32, 36


class DemoError(Exception):
    """Something that the demo set out to show did not happen."""


def styled(style: int, text: str) -> str:
    return f"\033[{style}m{text}\033[0m" if sys.stdout.isatty() else text


def show(text: str) -> None:
    print(textwrap.indent(text.rstrip("\n").expandtabs(4), "  "), flush=True)


@dataclass
class Stage:
    net: Network
    scenes: int
    scene: int = 0

    def heading(self, text: str) -> None:
        self.scene += 1
        print(styled(BOLD, f"\n[{self.scene}/{self.scenes}] {text}\n"), flush=True)

    def say(self, text: str) -> None:
        show(textwrap.fill(text, 88))

    def type(self, host: Host, command: str) -> str:
        """Show a command, run it on the host, and show and return its output."""
        show(f"{styled(CYAN, f'{host.name}#')} {styled(BOLD, command)}")
        output = host.sh(command)
        if output:
            show(output)
        return output

    def expect(self, condition: object, what: str) -> None:
        if not condition:
            raise DemoError(f"this should be true, and is not: {what}")
        show(styled(GREEN, f"[ok] {what}"))

# SPDX-License-Identifier: GPL-2.0-or-later
"""A running guest, and the host's side of agent.c."""

import os
import re
import select
import shlex
import signal
import struct
import subprocess
import tempfile
import tty
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from scripts.guest import bochs, images, kernels, machines
from scripts.guest.machines import Parts
from scripts.guest.progress import progress

HEADER = struct.Struct("<qQQQ")
MAILBOX_SIZE = 252 << 20
RING_MESSAGE, RING_KILL = b"m", b"k"
TOO_LONG = -1
TIMEOUT = 600
MACHINES: dict[str, Callable[[Parts], list[str | Path]]] = {
    "uml": machines.uml,
    "uml-7.3": machines.uml,
    "bochs": bochs.machine,
    "arrow-lake": bochs.arrow_lake,
    "uml-bochs": bochs.nested_uml,
}

# A busy host can stall a guest for long, which is no fault of the guest's.
ARGUMENTS = """
    quiet panic=-1 mitigations=off cryptomgr.notests=1
    rcupdate.rcu_cpu_stall_timeout=300 watchdog_thresh=60
""".split()

WARNING = re.compile(
    r"^(WARNING: |BUG: |UBSAN: |Oops|Internal error: |kernel BUG|Call [Tt]race:)", re.M
)


class GuestError(Exception):
    """The guest died, hung, or could not carry a message."""


class KernelWarning(GuestError):
    """The guest's kernel logged a warning, an oops or a sanitizer's report."""


class CommandError(subprocess.CalledProcessError):
    def __str__(self) -> str:
        output = (self.stdout[-2000:] + self.stderr[-4000:]).decode(errors="replace")
        return f"{super().__str__()}\n{output}"


class Guest:
    """Boots a kernel with the checkout's modules installed but not loaded.

    It has no network, and nothing that it writes outlasts it.  Use it in a `with` statement.

    kernel: a name from kernels.named(); or "arrow-lake" or "uml-7.3", for one use each.
    build: a variant of that kernel to boot instead, from kernels.patched().
    edits: paths in the checkout, and the content that they have in this guest's build.
    arguments: more words for the kernel's command line.
    suite, packages: the root's Debian release, and what it has besides guest-*.txt.
    """

    def __init__(
        self,
        kernel: str,
        *,
        build: kernels.Kernel | None = None,
        edits: Mapping[str, bytes] | None = None,
        arguments: Sequence[str] = (),
        suite: str = "bookworm",
        packages: Sequence[str] = (),
    ) -> None:
        self.kernel = kernel
        self.log = ""  # all that the kernel has logged, up to the end of the last command
        self._kernel = build or kernels.get(kernel)
        self._machine = MACHINES.get(kernel, machines.qemu)
        self._arguments = [*ARGUMENTS, *arguments]
        self._root = images.root(suite, packages, self.machine)
        self._modules = images.module_disk(self._kernel, tuple((edits or {}).items()))
        self._resources = ExitStack()
        self.boot()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._resources.close()

    @property
    def machine(self) -> str:
        return self._kernel.machine

    @property
    def version(self) -> tuple[int, ...]:
        return kernels.version(self.kernel)

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def boot(self) -> None:
        """Starts the guest afresh."""
        self.close()
        with ExitStack() as stack:
            directory = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="cwc-")))
            self._console = stack.enter_context(open(directory / "console", "ab"))
            self._mailbox = stack.enter_context(open(directory / "mailbox", "w+b", buffering=0))
            self._mailbox.truncate(MAILBOX_SIZE)
            self._doorbell, port = os.openpty()
            stack.callback(os.close, self._doorbell)
            stack.callback(os.close, port)
            tty.setraw(port)

            disks = self._root, self._modules, directory / "mailbox"
            parts = Parts(self._kernel, self._arguments, disks, os.ttyname(port), directory)
            # In namespaces of its own, the machine has no network and leaves no process behind.
            jail = "bwrap --dev-bind / / --unshare-net --unshare-pid --die-with-parent".split()
            self._process = subprocess.Popen(
                [*jail, *self._machine(parts)],
                stdin=subprocess.DEVNULL,
                stdout=self._console,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
            self._exit = os.pidfd_open(self._process.pid)
            stack.callback(os.close, self._exit)
            stack.callback(self._stop)

            if not self._answered(TIMEOUT):
                raise self._lost("did not boot")
            self.log = ""
            try:
                self.run("")
            except KernelWarning:
                # Nothing of ours has loaded, and a vendor may never have tried so small a kernel.
                if not kernels.is_tree(self.kernel):
                    raise
                first = next(line for line in self.log.splitlines() if WARNING.match(line))
                progress(f"The kernel warned as it booted, before any module of ours: {first}")
            self._resources = stack.pop_all()

    def run(
        self, command: str, input: bytes = b"", check: bool = True, timeout: float = TIMEOUT
    ) -> subprocess.CompletedProcess[bytes]:
        """Runs a shell command, like subprocess.run().  Raises KernelWarning if there was one."""
        line = command.encode() + b"\0"
        request = HEADER.pack(0, len(line), len(input), 0) + line + input
        if len(request) > MAILBOX_SIZE:
            raise GuestError(f"the input does not fit the mailbox's {MAILBOX_SIZE} bytes")
        self._mailbox.seek(0)
        self._mailbox.write(request)
        os.write(self._doorbell, RING_MESSAGE)
        in_time = self._answered(timeout)
        if not in_time:
            os.write(self._doorbell, RING_KILL)
            if not self._answered(60):
                raise self._lost(f"hung in {command!r}")

        self._mailbox.seek(0)
        status, *lengths = HEADER.unpack(self._mailbox.read(HEADER.size))
        stdout, stderr, records = map(self._mailbox.read, lengths)
        log = "".join(re.findall(r"^\d[^;]*;(.*\n)", records.decode(), re.M))
        self.log += log
        if WARNING.search(log):
            raise KernelWarning(f"{self.kernel} warned during {command!r}:\n{log[-20000:]}")
        if status == TOO_LONG:
            raise GuestError(f"the output does not fit the mailbox's {MAILBOX_SIZE} bytes")
        if not in_time:
            raise subprocess.TimeoutExpired(command, timeout, stdout, stderr)
        if check and status:
            raise CommandError(status, command, stdout, stderr)
        return subprocess.CompletedProcess(command, status, stdout, stderr)

    def sh(self, command: str, timeout: float = TIMEOUT) -> str:
        return self.run(command, timeout=timeout).stdout.decode()

    def put(self, path: str, data: bytes, mode: int = 0o755) -> None:
        directory, file = shlex.quote(os.path.dirname(path) or "."), shlex.quote(path)
        self.run(f"mkdir -p {directory} && cat >{file} && chmod {mode:o} {file}", data)

    def get(self, path: str) -> bytes:
        return self.run(f"cat {shlex.quote(path)}").stdout

    def _answered(self, timeout: float) -> bool:
        os.killpg(self._process.pid, signal.SIGCONT)
        ready, _, _ = select.select([self._doorbell, self._exit], [], [], timeout)
        if self._exit in ready:
            raise self._lost("died")
        if self.kernel in kernels.IN_BOCHS:  # which takes a whole core even when idle
            os.killpg(self._process.pid, signal.SIGSTOP)
        return bool(ready and os.read(self._doorbell, 1))

    def _stop(self) -> None:
        self._process.kill()
        self._process.wait()

    def _lost(self, how: str) -> GuestError:
        self._stop()
        console = Path(self._console.name).read_text(errors="replace")
        return GuestError(f"the {self.kernel} guest {how}; its console ends:\n{console[-8000:]}")

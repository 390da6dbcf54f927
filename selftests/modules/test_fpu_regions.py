# SPDX-License-Identifier: GPL-2.0-or-later
"""With the FPU held, our modules call nothing of the kernel's that could take it or sleep.

Only arm64 from Linux 7.0 objects to that by itself.  So ftrace records each call to a function
that the modules import, and the test reads which of them came inside an FPU region.
"""

import re
from bisect import bisect

import pytest

from scripts.guest.cache import run as run_on_host
from selftests.harness import cpus
from selftests.harness.groups import STOCK
from selftests.kmod.kernel_api import run
from selftests.modules.samples import POOL, batch

pytestmark = [
    pytest.mark.kernels(*(name for name in STOCK if name != "i386"), "arm64-7.3", "bochs"),
    pytest.mark.short("arm64", "7.3"),
]

TRACING = "/sys/kernel/tracing"
BEGIN = {"kernel_fpu_begin", "kernel_fpu_begin_mask", "kernel_neon_begin"}
END = {"kernel_fpu_end", "kernel_neon_end"}
HARMLESS = {"__crypto_xor", "__crypto_memneq", "memcpy", "memset", "memmove"}
# What a static call reaches, where the modules import only its trampoline.
STATIC_CALLS = {"__cond_resched"}
HOLDERS = {*cpus.MODULES, "cwc_test"}


@pytest.fixture(scope="module")
def symbols(guest, tmp_path_factory):
    """Sets up the tracer, and yields the address, name and module of each function, in order."""
    imports = set(STATIC_CALLS)
    for module in cpus.MODULES:
        cpus.load(guest, module)
        file = tmp_path_factory.mktemp("module") / "module.ko"
        file.write_bytes(guest.get(guest.sh(f"modinfo -n {module}").strip()))
        imports.update(re.findall(r" UND (\w+)", run_on_host("readelf", "-sW", file)))
    # A function is chosen by its line's number, since each name would take a search of them all.
    guest.run(
        f"""set -e; modprobe cwc_test; mount -t tracefs - {TRACING}; cd {TRACING}
        cat >/tmp/imports; cut -d ' ' -f 1 available_filter_functions >/tmp/functions
        grep -nxFf /tmp/imports /tmp/functions | cut -d : -f 1 >set_ftrace_filter
        echo 0 >tracing_on; echo 8192 >buffer_size_kb; echo 1 >options/raw
        echo function >current_tracer""",
        input="\n".join(imports - HARMLESS).encode(),
    )
    found = re.findall(r"^(\w+) [tT] (\S+)(?:\t\[(\w+))?", guest.sh("cat /proc/kallsyms"), re.M)
    yield sorted((int(address, 16), name, module) for address, name, module in found)
    guest.run(f"cd {TRACING}; echo nop >current_tracer; echo 4 >buffer_size_kb; umount -l $PWD")


def calls_in_regions(guest, symbols, requests):
    """Returns the number of regions, and the calls that our modules made inside them."""

    def symbol(address):
        return symbols[bisect(symbols, (int(address, 16), "~")) - 1][1:]

    guest.run(f"cd {TRACING}; echo >trace; echo 1 >tracing_on")
    run(guest, [request for request, _ in requests], pool=POOL)
    trace = guest.sh(f"cd {TRACING}; echo 0 >tracing_on; cat trace per_cpu/*/stats")
    assert set(re.findall(r"^overrun: (\d+)", trace, re.M)) == {"0"}
    regions, holders, calls = 0, set(), set()
    for task, to, back in re.findall(r"^(\d+) \d+ \d+ (\w+) (\w+)$", trace, re.M):
        (function, _), (caller, module) = symbol(to), symbol(back)
        if function in BEGIN and module in HOLDERS:
            regions += 1
            holders.add(task)
        elif function in END:
            holders.discard(task)
        elif task in holders and module in cpus.MODULES:
            calls.add(f"{caller} calls {function}")
    return regions, calls


def test_nothing_foreign_is_called_with_the_fpu_held(guest, symbols):
    for impl in cpus.IMPLS:
        if impl.needs and cpus.tested_on(guest.kernel, impl):
            regions, calls = calls_in_regions(guest, symbols, batch(guest, impl, ["process"]))
            assert regions and not calls, (impl, calls)


@pytest.mark.kernels("6.12")
@pytest.mark.short("6.12")
def test_the_trace_shows_such_a_call(guest, symbols):
    """In this context the test module holds the FPU, while the portable code calls BLAKE2s."""
    requests = batch(guest, cpus.impls("auth256")["generic"], ["no-fpu"])
    _, calls = calls_in_regions(guest, symbols, requests)
    assert any(call.endswith("calls blake2s_final") for call in calls)

# SPDX-License-Identifier: GPL-2.0-or-later
"""No request leaves a secret on the stack, a long one lets others run, and ESP's are small."""

import pytest

from scripts.hosts.drivers import generic_driver, supported_drivers
from selftests.harness import cpus
from selftests.harness.groups import STOCK, only
from tools.cwc_check.modules import OURS

PARAMETERS = "/sys/module/cwc_probe/parameters"
# Words@depth that are left by setkey, encryption or a digest, decryption, and a forgery.
NOTHING = "0@0 0@0 0@0 0@0"
# Lengths, cuts and gaps.  The lengths are short, a packet, several strides and several parts.
FLAT = [(length, 0, 0) for length in (47, 56, 1420, 4711, 20_003)]
SHAPES = [*FLAT, (1420, 68, 0), (4711, 2001, 0), (1420, 68, 1)]


def ask(guest, questions):
    """Each question is the words that selftests/kmod/probe.c takes."""
    lines = (" ".join(map(str, question)) for question in questions)
    script = "".join(f"echo '{line}' >ask; cat answer\n" for line in lines)
    answers = guest.sh(f"set -e; modprobe cwc_probe; cd {PARAMETERS}\n{script}")
    return dict(zip(questions, answers.splitlines(), strict=True))


def algorithm(driver):
    """The type, name and key length, as the probe takes them."""
    if "cwc" in driver:
        return "aead", driver, 19 if driver.startswith("cwcesp") else 32
    if driver.startswith("panama"):
        return "skcipher", driver, 32
    return "shash", driver, 0 if driver.startswith("hash127") else 32


def driver_names(guest, impl):
    if "cwc_base" in impl.drivers:
        return [generic_driver(guest)]
    return [name for name in impl.drivers if not name.startswith("panamahash")]


# The "debug" kernel has KASAN, which gives every frame another size.
@pytest.mark.kernels("uml", *STOCK, "arm64-7.3", "clang", "bochs", "debug")
@pytest.mark.short("6.12", "arm64-7.3")
@pytest.mark.parametrize("impl", cpus.every_impl())
def test_nothing_that_depends_on_the_key_stays_on_the_stack(guest, impl):
    cpus.load(guest, impl.module)
    # UML's FPU is always usable.
    fpu_states = [1] if guest.kernel == "uml" else [1, 0]
    questions = [
        ("residue", *algorithm(name), *shape, fpu)
        for name in driver_names(guest, impl)
        for shape in SHAPES
        for fpu in fpu_states
    ]
    left = {each: words for each, words in ask(guest, questions).items() if words != NOTHING}
    assert not left, "\n".join(f"{question}: {words}" for question, words in left.items())


# The probe has interrupts off, and "debug" reports that GCM's setkey may sleep.
@pytest.mark.kernels("uml", "debug")
@pytest.mark.parametrize(
    ("kind", "name"),
    [("skcipher", "ctr(aes)"), pytest.param("aead", "gcm(aes)", marks=only(lambda k: k == "uml"))],
)
def test_the_probe_sees_what_the_kernels_own_code_leaves(guest, kind, name):
    (answer,) = ask(guest, [("residue", kind, name, 16, 200, 0, 0, 1)]).values()
    assert answer != NOTHING


# Our other kernels can be preempted anywhere, and there cond_resched() does nothing.
@pytest.mark.kernels("uml", *STOCK)
def test_a_long_request_that_may_sleep_reschedules(guest):
    cpus.load(guest, "cwc")
    names = [name for impl in cpus.usable(guest, "cwc") for name in driver_names(guest, impl)]
    algorithms = [("aead", "gcm(aes)", 16), *map(algorithm, [*names, "panama"])]
    questions = [("yields", *each, 40_000, cut, 0, 1) for each in algorithms for cut in (0, 5000)]
    assert ask(guest, questions) == dict.fromkeys(questions, "yes")


@pytest.mark.kernels("uml", *STOCK, "clang")
def test_a_packet_needs_no_request_context(guest):
    """ESP allocates one for each packet.  seqiv, which makes a second request, is the control."""
    cpus.load(guest, "cwc")
    names = "seqiv(rfc4106(gcm(aes)))", *(f"cwciv({name})" for name in supported_drivers(guest))
    questions = [("context", "aead", name, 0, 0, 0, 0, 1) for name in names]
    control, *ours = ask(guest, questions).values()
    assert int(control) > 0 and set(ours) <= {"0"}


@pytest.mark.kernels("arm64-7.3", "6.12")
@pytest.mark.parametrize("module", OURS)
def test_a_module_takes_none_of_the_per_cpu_space_that_all_share(guest, module):
    """That is only 8 KiB.  The control is a module of the kernel's that does take some."""
    ours, control = (guest.get(guest.sh(f"modinfo -n {m}").strip()) for m in (module, "x_tables"))
    assert b".data..percpu\0" in control and b".data..percpu\0" not in ours

# SPDX-License-Identifier: GPL-2.0-or-later
"""Which driver a name finds, and which parts the templates take."""

import errno

import pytest

from scripts.hosts.drivers import best_driver, drivers, plain_aes, supported_drivers
from selftests.harness import cpus
from selftests.harness.groups import STOCK, only
from selftests.kmod.kernel_api import Aead, run

UNLOAD = "for module in hash127 cwc; do test ! -e /sys/module/$module || rmmod $module; done"


def driver_for(guest, name):
    salt = 3 * name.startswith("cwcesp")
    (result,) = run(guest, [Aead(name, bytes(16 + salt), iv=bytes(11 - salt), assoc=bytes(16))])
    assert result.errno == 0
    return result.driver


@pytest.mark.kernels("uml", *set(STOCK) - {"i386"}, "bochs")
@pytest.mark.parametrize("first", ["true", "modprobe cwc"])
def test_name_finds_the_best_driver(guest, first):
    best = best_driver(guest)
    for name, expected in [("cwcesp(cwc(aes))", best), ("cwc(aes)", best.removeprefix("cwcesp-"))]:
        guest.run(f"{UNLOAD}; {first}")
        assert driver_for(guest, name) == expected

    registered = {each.driver for each in drivers(guest, "cwcesp(cwc(aes))")}
    assert {name for name in registered if "(" not in name} == set(supported_drivers(guest))


WITH_AES_INSTRUCTIONS = [
    pytest.param(name, marks=only(lambda kernel: kernel != "i386"))
    for name in ("cwc-aes-{}", "cwcesp-cwc-aes-{}")
]


@pytest.mark.parametrize("name", [*WITH_AES_INSTRUCTIONS, "cwcesp(cwc(camellia))"])
def test_other_names_load_the_module(guest, name):
    impl = cpus.impls("cwc")["ce" if guest.machine == "arm64" else "aesni"]
    name = name.format(impl.name)
    guest.run(UNLOAD)
    assert driver_for(guest, name).startswith(name[:7])


def test_templates_refuse_the_wrong_parts(guest):
    guest.run("modprobe cwc")
    aes = plain_aes(guest)
    names = [
        "cwc(cipher_null)",
        "cwc(nothing)",
        "cwcesp(gcm(aes))",
        f"cwc_base(cbc({aes}),{aes})",
        f"cwc_base(ctr(camellia-generic),{aes})",
        f"cwc_base(ctr({aes}))",
    ]
    for result in run(guest, [Aead(name, None) for name in names]):
        assert result.stage == "alloc"
        assert result.errno in (errno.ENOENT, errno.EINVAL)

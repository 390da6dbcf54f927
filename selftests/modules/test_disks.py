# SPDX-License-Identifier: GPL-2.0-or-later
"""What docs/disks.md says of cryptsetup and integritysetup, and the warning of a short tag."""

import os
import re
import time

import pytest

from scripts.guest import Guest
from selftests.harness.manual import commands
from selftests.kmod.kernel_api import Aead, run
from selftests.tools.report import NOBODY, Report, expect
from tools.cwc_check.dm_crypt import REMEDY

pytestmark = pytest.mark.kernels("6.12", "6.1", "7.3")

MANUAL = commands("docs/disks.md")
QUICK = """--batch-mode --key-file key --pbkdf pbkdf2 --pbkdf-force-iterations 1000 \
    --luks2-keyslots-size 1M --offset 4096 --integrity-no-wipe"""
SECTOR = 4096
DATA = os.urandom(SECTOR)


@pytest.fixture(scope="module")
def machine(kernel):
    with Guest(kernel, packages=["cryptsetup-bin", "dmsetup"]) as guest:
        guest.run(
            """set -e; modprobe -a af_alg loop dm-crypt dm-integrity
            sysctl crypto.af_alg_restrict=0 || true; rm /usr/sbin/charon-systemd
            head -c 32 /dev/urandom >/tmp/key"""
        )
        yield guest


@pytest.fixture
def sh(machine):
    def run_there(script, input=b"", check=True):
        return machine.run(f"set -e; cd /tmp\n{script}", input, check)

    run_there("truncate -s 4M disk")
    yield run_there
    run_there("dmsetup remove_all; rm disk")


def luks(cipher):
    return f"cryptsetup luksFormat --type luks2 -c {cipher} -s 256 --integrity aead disk"


def make_volume(sh, format):
    sh(f"{format} {QUICK}; cryptsetup open --disable-keyring --key-file key disk volume")


def write(sh, data, volume="volume"):
    sh(f"cat >data; dd if=data of=/dev/mapper/{volume} bs={SECTOR} oflag=direct conv=fsync", data)


def read(sh, volume="volume", check=True):
    return sh(f"dd if=/dev/mapper/{volume} bs={SECTOR} count=1 iflag=direct", check=check).stdout


@pytest.mark.thorough
def test_a_volume_with_a_short_tag_opens_and_is_reported(machine, sh):
    make_volume(sh, luks("aes-cwc-random"))
    assert "cwc: a tag of 5 bytes lets one forgery in 2^40 pass" in machine.log
    write(sh, DATA)

    report = expect(machine, "", "disk-short-tag")
    assert report.says("volume uses cwc(aes) with a 5-byte tag")
    key = re.search(rb" ([0-9a-f]{64}) ", sh("dmsetup table --showkeys volume").stdout)[1]
    assert key.decode() not in report.text

    sh("cryptsetup close volume; cryptsetup open --key-file key disk volume")
    assert read(sh) == DATA


@pytest.mark.thorough
def test_a_volume_whose_nonces_repeat_is_reported(machine, sh):
    def xor(a, b):
        return int.from_bytes(a) ^ int.from_bytes(b)

    make_volume(sh, luks("aes-cwc-plain64"))
    stored = []
    for data in DATA, DATA[::-1]:
        write(sh, data)
        stored.append(read(sh, "volume_dif"))
    assert xor(*stored) == xor(DATA, DATA[::-1])
    assert expect(machine, "", "disk-nonce-repeats").says("plain64")
    assert Report(machine, "", NOBODY).says("Only root can see whether a dm-crypt volume uses CWC")


@pytest.mark.thorough
@pytest.mark.parametrize("way", ["aes-gcm-random", "the remedy"])
def test_other_volumes_are_not_reported(machine, sh, way):
    (remedy,) = MANUAL["Why CWC is not for disks"]
    assert remedy.strip() in REMEDY
    format = remedy.strip().replace("NEW_DEVICE", "disk") if way == "the remedy" else luks(way)
    make_volume(sh, format)
    write(sh, DATA)
    assert read(sh) == DATA
    expect(machine, "")


@pytest.mark.thorough
def test_integritysetup_with_auth256(machine, sh):
    (script,) = MANUAL["Integrity with Auth256"]
    script = script.replace("DEVICE", "disk")
    assert sh(script.replace("--tag-size 32", ""), check=False).returncode
    assert "Invalid tag size" in machine.log

    sh(script)
    write(sh, DATA, "checked")
    assert read(sh, "checked") == DATA

    disk = sh("integritysetup close checked; cat disk").stdout
    altered = disk.replace(DATA[100:116], bytes(16))
    _, options, _, reopen = script.splitlines()
    sh(f"cat >disk\n{options}\n{reopen}", altered)
    assert read(sh, "checked", check=False) == b""


@pytest.mark.kernels("uml", soak=True)
def test_only_a_short_tag_is_warned_of_and_the_log_is_not_flooded(fresh_guest):
    def warnings(*sizes):
        jobs = [Aead("cwc(aes)", bytes(16), iv=bytes(11), tag_size=size) for size in sizes]
        assert {result.errno for result in run(fresh_guest, jobs)} == {0}
        return re.findall(r"cwc: a tag of (\d+) bytes", fresh_guest.log)

    assert warnings(*range(8, 17)) == []
    start = time.monotonic()
    assert warnings(4, 5, 6, 7) == ["4", "5", "6", "7"]
    count = len(warnings(*[4] * 200))
    # The kernel allows ten messages in five seconds.
    assert count <= 10 * (1 + (time.monotonic() - start) // 5)

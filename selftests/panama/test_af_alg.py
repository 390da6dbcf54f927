# SPDX-License-Identifier: GPL-2.0-or-later
"""PANAMA from user space. A stream goes on or fails; it never starts again."""

import errno
import json
import random
from functools import cache

import pytest

from scripts.reference.panama import panama_crypt, panama_hash

pytest_plugins = ["selftests.af_alg.fixtures"]

KEY, IV, OTHER_IV = (random.Random(seed).randbytes(32) for seed in range(3))
STREAM, OTHER_STREAM = (panama_crypt(KEY, iv, bytes(1000)) for iv in (IV, OTHER_IV))
SIZES = (1, 31, 32, 33, 7, 500, 396)

# Each script has a socket of its own. A step sends that many zeros, with an IV and MSG_MORE or
# without, and then makes reads of the sizes given.
SCRIPTS = {
    "one read": [(1000, IV, False, [1000])],
    "many reads": [(1000, IV, False, SIZES)],
    "many sends": [(n, None if i else IV, i < 6, [n]) for i, n in enumerate(SIZES)],
    "send after the end": [(40, IV, False, [40]), (40, None, False, [40]), (9, None, False, [9])],
    "new IV after the end": [(40, IV, False, [40]), (40, OTHER_IV, False, [40])],
    "new IV midway": [(40, IV, True, [40]), (40, OTHER_IV, False, [40])],
    "same IV midway": [(40, IV, True, [40]), (40, IV, True, [40]), (40, None, False, [40])],
}

PLAYER = """
import json, socket, sys

def read(op, size):
    try:
        return op.recv(size).hex()
    except OSError as error:
        return error.errno

def play(steps):
    op, _ = tfm.accept()
    for size, iv, more, reads in steps:
        flags = socket.MSG_MORE * more
        if iv:
            op.sendmsg_afalg([bytes(size)], op=socket.ALG_OP_ENCRYPT, iv=bytes.fromhex(iv),
                             flags=flags)
        else:
            op.send(bytes(size), flags)
        yield from (read(op, size) for size in reads)

key, scripts = json.load(sys.stdin)
tfm = socket.socket(socket.AF_ALG, socket.SOCK_SEQPACKET)
tfm.bind(("skcipher", "panama"))
tfm.setsockopt(socket.SOL_ALG, socket.ALG_SET_KEY, bytes.fromhex(key))
json.dump({name: list(play(steps)) for name, steps in scripts.items()}, sys.stdout)
"""


def test_reads_and_sends(af_alg):
    af_alg.put("/tmp/player.py", PLAYER.encode())
    scripts = json.dumps([KEY.hex(), SCRIPTS], default=bytes.hex).encode()
    got = json.loads(af_alg.run("python3 /tmp/player.py", input=scripts).stdout)

    first, other, refused = STREAM[:40].hex(), OTHER_STREAM[:40].hex(), errno.EINVAL
    assert got["one read"] == [STREAM.hex()]
    assert got["send after the end"] == [first, refused, refused]
    assert got["new IV after the end"] == got["new IV midway"] == [first, other]
    if af_alg.version < (6, 8):
        assert got["many reads"] == got["many sends"] == [STREAM[:1].hex()] + [refused] * 6
    else:
        assert "".join(got["many reads"]) == "".join(got["many sends"]) == STREAM.hex()
        assert got["same IV midway"] == [first, refused, refused]


@cache
def key_stream(size):
    return panama_crypt(KEY, IV, bytes(size))


@pytest.mark.parametrize("source", ["-i /tmp/zeros", "</tmp/zeros"])
def test_kcapi_enc(af_alg, source):
    """libkcapi 1.4 ends the message after each chunk, so only a short file need get through."""
    af_alg.put("/tmp/key", KEY)
    for size in (30_000, 100_000_000):
        done = af_alg.run(
            f"truncate -s {size} /tmp/zeros; "
            f"kcapi-enc -e -c panama --iv {IV.hex()} --keyfd 3 3</tmp/key {source}; "
            "status=$?; rm /tmp/zeros; exit $status",
            check=False,
        )
        assert done.stdout and done.stdout == key_stream(len(done.stdout))
        if size == 30_000 or not done.returncode:
            assert (done.returncode, len(done.stdout)) == (0, size)
        else:
            assert f"failed with error -{errno.EINVAL}" in done.stderr.decode()


@pytest.mark.kernels("6.12", "uml")
def test_kcapi_dgst(guest):
    message = random.Random(3).randbytes(300_001)
    assert guest.run("kcapi-dgst -c panamahash", input=message).stdout == panama_hash(message)

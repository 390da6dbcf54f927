# SPDX-License-Identifier: GPL-2.0-or-later
"""libcwc with more than 4 GiB in one call.

The reference would take hours on so much.  So what is hashed is zeros but for its two ends, and the
zeros are a power of the key, or for Auth256 products of nothing.
"""

import ctypes
import mmap
import random

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from scripts.reference import auth256, hash127
from scripts.reference.cwc import Cwc, P, cwc_hash, xor
from selftests.libcwc.binding import MAC_TYPES, Buffer

pytest_plugins = ["selftests.libcwc.binding"]
pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("long")]

END = 3 * 16384  # a whole number of every algorithm's blocks
SIZE = (2**32 // END + 3) * END
KEY, NONCE, ENDS = (random.Random(size).randbytes(size) for size in (32, 11, 2 * END))
HEAD, TAIL = ENDS[:END], ENDS[END:]


def zeros(size):
    memory = mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE)
    return memory, ctypes.addressof(ctypes.c_char.from_buffer(memory))


@pytest.fixture
def message():
    memory, address = zeros(SIZE)
    memory[:END], memory[-END:] = HEAD, TAIL
    yield memory, address
    memory.close()


def cwc_tag(length_block):
    cwc = Cwc(KEY)
    head, tail = (cwc_hash(cwc.hash_key, b"", end) - END for end in (HEAD, TAIL))
    digest = (head * pow(cwc.hash_key, (SIZE - END) // 12, P) + tail + length_block) % P
    return xor(cwc.block(digest.to_bytes(16)), cwc.stream(NONCE, 0, 16))


def test_associated_data(lib, message):
    tag = Buffer(16)
    with lib.new("key", KEY, 32) as key:
        assert lib.seal(key, NONCE, 11, message[1], SIZE, None, 0, None, tag, 16) == 0
    assert tag.raw == cwc_tag(SIZE << 64)


def test_text(lib, message):
    memory, at = message
    expected, tag = cwc_tag(SIZE), Buffer(16)
    counter = Cipher(algorithms.AES(KEY), modes.CTR(b"\x80" + NONCE + b"\0\0\0\1")).encryptor()
    with lib.new("key", KEY, 32) as key:
        assert lib.open(key, NONCE, 11, None, 0, at, SIZE, at, expected, 16) == 0
        for start in range(0, SIZE, END):
            sealed = {0: HEAD, SIZE - END: TAIL}.get(start, bytes(END))
            assert memory[start : start + END] == counter.update(sealed)
        assert lib.seal(key, NONCE, 11, None, 0, at, SIZE, at, tag, 16) == 0
    assert tag.raw == expected and memory[-END:] == TAIL


def test_hash127(lib, message):
    def value(data):
        return int.from_bytes(hash127.hash127(r, [0], hash127.words(data)), "little")

    r, tag = hash127.words(KEY[:16]), Buffer(16)
    with lib.new("hash127_key", KEY) as key:
        assert lib.hash127_words(key, bytes(16), message[1], SIZE, tag) == 0
    shift = pow(value(b""), (SIZE - END) // 4, P)
    expected = (value(HEAD) * shift + value(TAIL) - value(bytes(END))) % P
    assert int.from_bytes(tag, "little") == expected


@pytest.mark.parametrize("b", [1, 256])
def test_the_paper_s_auth256(lib, message, b):
    (r, r_at), tag = zeros(SIZE + END), Buffer(32)
    r[-END:] = HEAD
    assert lib.auth256_mac(b, r_at, len(r), KEY, message[1], SIZE, tag) == 0
    assert tag.raw == auth256.one_time(bytes(2 * END) + HEAD, KEY, ENDS, b)


@pytest.mark.parametrize("name", ["auth256", "panamahash"])
def test_one_call_equals_parts(lib, message, name):
    at, tag = message[1], Buffer(32)
    with lib.new("mac_key", MAC_TYPES["auth256"], KEY, 32) as key:
        if name == "auth256":
            assert lib.mac(key, at, SIZE, tag, 32) == 0
        else:
            assert lib.panama_hash(at, SIZE, tag) == 0
        kind = ("mac_stream", key) if name == "auth256" else ("panama_hash_stream",)
        with lib.new(*kind) as stream:
            for part in range(3):
                assert lib.mac_stream_update(stream, at + part * SIZE // 3, SIZE // 3) == 0
            assert lib.mac_stream_verify(stream, tag, 32) == 0

# SPDX-License-Identifier: GPL-2.0-or-later
"""libcwc's public calls, against the reference, and what libcwc(3) promises of them."""

import ctypes
import random
from errno import EBADMSG, EINVAL
from itertools import pairwise

import pytest

from scripts.reference import auth256, hash127, panama
from scripts.reference.cwc import Cwc
from selftests.harness import cpus
from selftests.libcwc.binding import MAC_TYPES, Buffer

pytest_plugins = ["selftests.libcwc.binding"]

KEY, NONCE, PAD, DATA, R = (random.Random(n).randbytes(n) for n in (32, 11, 33, 70_000, 40_000))
PAD = PAD[:32]
SIZES = 0, 1, 11, 16, 63, 64, 65, 767, 768, 1420, 4097, 20_000
MAX_LEN = 16 * (2**32 - 1)


def pieces(data):
    cuts = random.Random(len(data)).choices(range(len(data) + 1), k=5)
    return [data[a:b] for a, b in pairwise([0, *sorted(cuts), len(data)])]


def forgeries(tag):
    return [bytes([tag[0] ^ 1]) + tag[1:], tag[:-1] + bytes([tag[-1] ^ 0x80])]


def refused(lib, kind, *arguments):
    with pytest.raises(OSError) as caught, lib.new(kind, *arguments):
        pass
    return caught.value.errno == EINVAL


@pytest.fixture
def key(lib):
    with lib.new("key", KEY, 32) as address:
        yield address


@pytest.fixture
def stream(lib):
    with lib.new("stream") as address:
        yield address


@pytest.mark.parametrize("key_size", [16, 24, 32])
def test_seal_and_open(lib, key_size):
    for n, size in enumerate(SIZES):
        raw, ad, text, tag_size = KEY[:key_size], R[: SIZES[n - 3]], DATA[:size], 16 - n
        sealed = Cwc(raw, tag_size=tag_size).encrypt(NONCE, ad, text)
        assert lib.sealed(raw, NONCE, ad, text, tag_size) == sealed
        assert lib.opened(raw, NONCE, ad, sealed, tag_size) == text


def test_the_key_takes_this_cpu_s_best_impl(lib, key):
    usable = [name for name, impl in cpus.impls("cwc").items() if impl.needs <= cpus.host_flags()]
    assert lib.key_driver(key).decode() == usable[-1]


def test_null_stands_for_nothing(lib, key):
    tag = Buffer(16)
    assert lib.seal(key, NONCE, 11, None, 0, None, 0, None, tag, 16) == 0
    assert tag.raw == Cwc(KEY).encrypt(NONCE, b"", b"")
    for kind in "key", "stream", "mac_key", "mac_stream", "hash127_key", "panama":
        getattr(lib, f"{kind}_free")(None)


@pytest.mark.parametrize("in_place", [False, True])
def test_a_forgery_leaves_no_plaintext(lib, key, in_place):
    for size in SIZES:
        sealed = Cwc(KEY).encrypt(NONCE, b"ad", DATA[:size])
        for tag in forgeries(sealed[size:]):
            text = Buffer(sealed[:size], size)
            out = text if in_place else Buffer(b"\xa5" * size, size)
            before = out.raw
            assert lib.open(key, NONCE, 11, b"ad", 2, text, size, out, tag, 16) == -EBADMSG
            assert out.raw in (before, bytes(size))


@pytest.mark.parametrize("call", ["seal", "open"])
def test_bad_arguments_are_refused_and_nothing_is_written(lib, key, call):
    memory = Buffer(DATA[:400], 400)
    at = ctypes.addressof(memory)
    good = {"ad": at, "ad_len": 8, "text": at + 100, "size": 50}
    good |= {"out": at + 200, "tag": at + 300, "tag_size": 16}
    for bad in [
        *({"tag_size": size} for size in (0, 3, 17, 2**32 + 16)),
        *({name: size} for name in ("size", "ad_len") for size in (MAX_LEN + 1, 2**64 - 1)),
        *({"out": at + offset} for offset in (7, 51, 99, 101, 149, 251, 315)),
        {"size": MAX_LEN + 1, "out": at + 100, "tag": at + 20},
    ]:
        assert getattr(lib, call)(key, NONCE, 11, *(good | bad).values()) == -EINVAL, bad
        assert memory.raw == DATA[:400]
    for offset in 8, 50, 100, 150, 250, 316:
        error = getattr(lib, call)(key, NONCE, 11, *(good | {"out": at + offset}).values())
        assert error == (0 if call == "seal" else -EBADMSG)


@pytest.mark.parametrize("size", [0, 8, 10, 12, 16, 2**32 + 11])
def test_a_nonce_of_another_size_is_refused(lib, key, stream, size):
    text, tag = Buffer(DATA[:50], 50), Buffer(16)
    for call in lib.seal, lib.open:
        assert call(key, DATA, size, None, 0, text, 50, text, tag, 16) == -EINVAL
    assert (text.raw, tag.raw) == (DATA[:50], bytes(16))

    assert lib.stream_init(stream, key, DATA, size) == -EINVAL
    assert lib.stream_seal(stream, text, 50, text) == -EINVAL
    assert lib.stream_init(stream, key, NONCE, 11) == 0
    assert lib.stream_seal(stream, text, 50, text) == 0
    assert lib.stream_init(stream, key, DATA, size) == -EINVAL
    assert lib.stream_tag(stream, tag, 16) == 0
    assert text.raw + tag.raw == Cwc(KEY).encrypt(NONCE, b"", DATA[:50])


@pytest.mark.parametrize("size", [0, 16, 31, 33, 2**32 + 32])
def test_panama_refuses_a_key_or_an_iv_of_another_size(lib, size):
    assert refused(lib, "panama", DATA, size, DATA, 32)
    assert refused(lib, "panama", DATA, 32, DATA, size)


def test_a_tag_may_replace_an_input(lib, key):
    for size in SIZES[3:]:
        text, out = Buffer(DATA[:size], size), Buffer(size)
        assert lib.seal(key, text, 11, text, 12, text, size, out, text, 16) == 0
        assert out.raw + text[:16] == Cwc(KEY).encrypt(DATA[:11], DATA[:12], DATA[:size])
    for b in 1, 2:
        pad = Buffer(PAD, 33)
        assert lib.auth256_mac(b, R, len(R), pad, DATA, 99, ctypes.addressof(pad) + 1) == 0
        assert pad[1:] == auth256.one_time(R, PAD, DATA[:99], b)


def test_bad_keys_are_refused(lib):
    assert all(refused(lib, "key", DATA, size) for size in (0, 15, 19, 33, 2**32 + 16))
    assert all(refused(lib, "mac_key", 1, DATA, size) for size in (0, 16, 33, 2**32 + 32))
    assert all(refused(lib, "mac_key", kind, KEY, 32) for kind in (0, 4))


def through(call, stream, data):
    result = b""
    for piece in pieces(data):
        out = Buffer(len(piece))
        assert call(stream, piece, len(piece), out) == 0
        result += out.raw
    return result


def test_streams(lib, key, stream):
    def begin(ad):
        assert lib.stream_init(stream, key, NONCE, 11) == 0
        assert not any(lib.stream_ad(stream, piece, len(piece)) for piece in pieces(ad))

    for size in SIZES:
        ad, text, tag = R[: size // 3], DATA[:size], Buffer(16)
        sealed = Cwc(KEY).encrypt(NONCE, ad, text)
        begin(ad)
        assert through(lib.stream_seal, stream, text) == sealed[:size]
        assert lib.stream_tag(stream, tag, 16) == 0 and tag.raw == sealed[size:]
        for given in tag.raw, *forgeries(tag.raw):
            begin(ad)
            assert through(lib.stream_open_unverified, stream, sealed[:size]) == text
            assert lib.stream_verify(stream, given, 16) == (0 if given == tag.raw else -EBADMSG)


def test_a_stream_refuses_bad_calls_and_goes_on(lib, key, stream):
    text, tag = Buffer(DATA[:100], 100), Buffer(16)
    at = ctypes.addressof(text)

    def every_call():
        calls = lib.stream_seal, lib.stream_open_unverified
        passes = (call(stream, text, 1, text) for call in calls)
        ends = (call(stream, tag, 16) for call in (lib.stream_tag, lib.stream_verify))
        return {lib.stream_ad(stream, b"a", 1), *passes, *ends}

    assert every_call() == {-EINVAL}
    assert lib.stream_init(stream, key, NONCE, 11) == 0
    assert lib.stream_seal(stream, at, 40, at) == 0
    assert lib.stream_ad(stream, b"late", 4) == -EINVAL
    assert lib.stream_seal(stream, at + 40, 10, at + 41) == -EINVAL
    assert lib.stream_seal(stream, at, MAX_LEN - 39, at) == -EINVAL
    assert lib.stream_tag(stream, tag, 3) == -EINVAL
    assert lib.stream_seal(stream, at + 40, 60, at + 40) == 0
    assert lib.stream_tag(stream, tag, 16) == 0
    assert every_call() == {-EINVAL}
    assert text.raw + tag.raw == Cwc(KEY).encrypt(NONCE, b"", DATA[:100])


@pytest.mark.parametrize("size", [0, 100])
def test_a_stream_either_seals_or_opens(lib, key, stream, size):
    sealed, out, tag = Cwc(KEY).encrypt(NONCE, b"", DATA[:size]), Buffer(size), Buffer(16)

    assert lib.stream_init(stream, key, NONCE, 11) == 0
    assert lib.stream_open_unverified(stream, sealed, size, out) == 0
    assert lib.stream_tag(stream, tag, 16) == -EINVAL and tag.raw == bytes(16)
    assert lib.stream_seal(stream, DATA, 1, tag) == -EINVAL
    assert lib.stream_verify(stream, sealed[size:], 16) == 0

    assert lib.stream_init(stream, key, NONCE, 11) == 0
    assert lib.stream_seal(stream, DATA, size, out) == 0
    assert lib.stream_verify(stream, sealed[size:], 16) == -EINVAL
    assert lib.stream_open_unverified(stream, DATA, 1, tag) == -EINVAL
    assert lib.stream_tag(stream, tag, 16) == 0 and out.raw + tag.raw == sealed


def check_mac_stream(lib, new, message, expected):
    """new() makes a stream.  This ends one with a tag, and verifies with others."""
    for given in None, expected, expected[:16], *forgeries(expected):
        with new() as stream:
            assert not any(lib.mac_stream_update(stream, p, len(p)) for p in pieces(message))
            tag = Buffer(len(expected))
            for size in 15, len(expected) + 1:
                assert lib.mac_stream_verify(stream, DATA, size) == -EINVAL
            if given:
                error = 0 if expected.startswith(given) else -EBADMSG
                assert lib.mac_stream_verify(stream, given, len(given)) == error
            else:
                assert lib.mac_stream_tag(stream, tag, len(tag)) == 0 and tag.raw == expected
            assert lib.mac_stream_update(stream, b"a", 1) == -EINVAL
            assert lib.mac_stream_tag(stream, tag, len(tag)) == -EINVAL


def check_verify(verify, expected):
    assert [verify(tag) for tag in (expected, *forgeries(expected))] == [0, -EBADMSG, -EBADMSG]


@pytest.mark.parametrize("size", [16, 64, 1420, 20_000])
@pytest.mark.parametrize("name", MAC_TYPES)
def test_keyed_macs(lib, name, size):
    expected = auth256.SHASHES[name](KEY, DATA[:size])
    assert lib.digest(name, KEY, DATA[:size]) == expected
    with lib.new("mac_key", MAC_TYPES[name], KEY, 32) as key:
        check_verify(lambda tag: lib.mac_verify(key, DATA, size, tag, 32), expected)
        assert lib.mac_verify(key, DATA, size, expected, 0) == -EINVAL
        check_mac_stream(lib, lambda: lib.new("mac_stream", key), DATA[:size], expected)


def test_auth256wc_needs_its_nonce(lib):
    with lib.new("mac_key", MAC_TYPES["auth256wc"], KEY, 32) as key:
        tag = Buffer(32)
        assert lib.mac(key, DATA, 15, tag, 32) == -EINVAL
        with lib.new("mac_stream", key) as stream:
            assert lib.mac_stream_update(stream, DATA, 5) == 0
            assert lib.mac_stream_tag(stream, tag, 32) == -EINVAL
            assert lib.mac_stream_verify(stream, tag, 32) == -EINVAL
            assert tag.raw == bytes(32)
            assert lib.mac_stream_update(stream, DATA[5:], 45) == 0
            assert lib.mac_stream_tag(stream, tag, 32) == 0
        assert tag.raw == auth256.SHASHES["auth256wc"](KEY, DATA[:50])


@pytest.mark.parametrize("b", [1, 4])
def test_an_update_that_outruns_r_does_nothing(lib, b):
    with lib.new("auth256_stream", b, R, 256, PAD) as stream:
        assert lib.mac_stream_update(stream, DATA, 100) == 0
        assert lib.mac_stream_update(stream, DATA, 156) == -EINVAL
        assert lib.mac_stream_verify(stream, auth256.one_time(R, PAD, DATA[:100], b), 32) == 0


@pytest.mark.parametrize("b", [2**n for n in range(9)])
@pytest.mark.parametrize("size", [0, 16_384])
def test_the_paper_s_auth256(lib, b, size):
    needed, tag = auth256.padded_size(size, b), Buffer(32)
    expected = auth256.one_time(R, PAD, DATA[:size], b)
    assert lib.auth256_mac(b, R, needed, PAD, DATA, size, tag) == 0 and tag.raw == expected
    assert lib.auth256_mac(b, R, needed - 1, PAD, DATA, size, tag) == -EINVAL
    check_verify(lambda tag: lib.auth256_verify(b, R, needed, PAD, DATA, size, tag), expected)
    arguments = "auth256_stream", b, R, needed, PAD
    check_mac_stream(lib, lambda: lib.new(*arguments), DATA[:size], expected)


@pytest.mark.parametrize("b", [0, 3, 512])
def test_a_bad_b_is_refused(lib, b):
    assert lib.auth256_mac(b, R, len(R), PAD, DATA, 1, Buffer(32)) == -EINVAL
    assert refused(lib, "auth256_stream", b, R, len(R), PAD)


@pytest.mark.parametrize("size", SIZES)
def test_hash127(lib, size):
    expected, tag = hash127.shash(KEY + DATA[:size]), Buffer(16)
    assert lib.digest("hash127", b"", KEY + DATA[:size]) == expected
    check_verify(lambda tag: lib.hash127_verify(KEY, DATA, size, tag), expected)
    check_mac_stream(lib, lambda: lib.new("hash127_stream", KEY), DATA[:size], expected)

    with lib.new("hash127_key", KEY) as key:
        assert lib.hash127_words(key, PAD, DATA, size, tag) == (-EINVAL if size % 4 else 0)
        if size % 4 == 0:
            expected = hash127.hash127(*map(hash127.words, (KEY[:16], PAD[:16], DATA[:size])))
            assert tag.raw == expected
            check_verify(lambda tag: lib.hash127_words_verify(key, PAD, DATA, size, tag), expected)


@pytest.mark.parametrize("size", [0, 31, 32, 4097])
def test_panama(lib, size):
    text, expected = DATA[:size], panama.panama_hash(DATA[:size])
    assert lib.digest("panamahash", b"", text) == expected
    check_mac_stream(lib, lambda: lib.new("panama_hash_stream"), text, expected)
    with lib.new("panama", KEY, 32, PAD, 32) as stream:
        memory = Buffer(3)
        assert lib.panama_crypt(stream, memory, 2, ctypes.addressof(memory) + 1) == -EINVAL
        assert through(lib.panama_crypt, stream, text) == panama.panama_crypt(KEY, PAD, text)

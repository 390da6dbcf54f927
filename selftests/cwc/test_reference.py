# SPDX-License-Identifier: GPL-2.0-or-later
"""The CWC reference against other implementations."""

import pytest

from scripts.guest.cache import CHECKOUT
from scripts.reference.cwc import Cwc, ForgeryError
from selftests.harness.outside import outside_vectors


@pytest.mark.parametrize("name", ["published", "outside_random", "hash_zero_edge"])
def test_outside_vectors(name):
    vectors = outside_vectors(f"cwc_{name}.json")["vectors"]
    assert vectors
    for vector in vectors:
        key, nonce, assoc, plaintext, ciphertext, tag = (
            bytes.fromhex(vector[field])
            for field in ("key", "nonce", "aad", "plaintext", "ciphertext", "tag")
        )
        assert Cwc(key).encrypt(nonce, assoc, plaintext) == ciphertext + tag
        assert Cwc(key).decrypt(nonce, assoc, ciphertext + tag) == plaintext
        with pytest.raises(ForgeryError):
            Cwc(key).decrypt(nonce, assoc + b"\0", ciphertext + tag)


def test_example_in_the_manual():
    key = message = bytes(range(16))
    sealed = Cwc(key).encrypt(bytes(range(0xA0, 0xAB)), bytes(range(1, 9)), message)
    example = f"C   = {sealed[:16].hex()}\n    tag = {sealed[16:].hex()}\n"
    assert example in (CHECKOUT / "docs/formats.md").read_text()

# SPDX-License-Identifier: GPL-2.0-or-later
"""The CWC reference model against other implementations."""

import pytest

from selftests.outside import outside_vectors
from selftests.reference.cwc import Cwc, ForgeryError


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

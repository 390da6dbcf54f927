# SPDX-License-Identifier: GPL-2.0-or-later
"""The manual's example of a stream in chunks, and its Python."""

import random
import shutil
import subprocess
import sys

import pytest

from scripts.guest.cache import CHECKOUT, run
from scripts.reference.auth256 import auth256
from scripts.reference.cwc import Cwc
from selftests.libcwc.installed import MANUAL, listing, using

pytest_plugins = ["selftests.libcwc.installed"]

SALT, CHUNK, TAG = 32, 65536, 16
DATA = random.Random(1).randbytes(3 * CHUNK + 100)


@pytest.fixture(scope="module")
def folder(prefix, tmp_path_factory):
    """Where the manual's commands have been run."""
    there = tmp_path_factory.mktemp("stream")
    shutil.copy(CHECKOUT / "docs/examples/crypt-stream.c", there)
    (there / "message").write_bytes(DATA)
    (script,) = MANUAL["Encrypting a stream of any size"]
    strictly = script.replace("cc ", "cc -Wall -Wextra -Werror ")
    run(*using(prefix), "sh", "-ec", strictly, cwd=there)
    return there


@pytest.fixture
def crypt(prefix, folder):
    def through_pipes(way, data, key="key"):
        command = [*using(prefix), "./crypt-stream", way, key]
        return subprocess.run(command, input=data, capture_output=True, cwd=folder)

    return through_pipes


def test_the_manual_s_commands(folder):
    assert (folder / "opened").read_bytes() == DATA


@pytest.mark.parametrize("size", [0, 1, CHUNK - 1, CHUNK, CHUNK + 1, 2 * CHUNK])
def test_the_format_is_what_its_comment_says(crypt, folder, size):
    text = DATA[:size]
    sealed = crypt("encrypt", text).stdout
    cwc = Cwc(auth256((folder / "key").read_bytes(), sealed[:SALT]))
    chunks = [text[at : at + CHUNK] for at in range(0, size + 1, CHUNK)]
    nonces = (n.to_bytes(10) + bytes([n == len(chunks) - 1]) for n in range(len(chunks)))
    expected = (cwc.encrypt(nonce, b"", chunk) for nonce, chunk in zip(nonces, chunks, strict=True))
    assert sealed[SALT:] == b"".join(expected)
    opened = crypt("decrypt", sealed)
    assert (opened.returncode, opened.stdout) == (0, text)


def test_any_tampering_fails_and_releases_only_genuine_text(crypt):
    def split(sealed):
        step = CHUNK + TAG
        return [sealed[:SALT], *(sealed[at : at + step] for at in range(SALT, len(sealed), step))]

    salt, a, b, c, last = split(crypt("encrypt", DATA).stdout)
    other = split(crypt("encrypt", DATA).stdout)
    for parts in [
        [],
        [salt[:-1]],
        [salt],
        [salt, a, b, c],
        [salt, a, b[:-1]],
        [salt, a, b, c, last[:-1]],
        [salt, a, b, c, last, b"x"],
        [salt, a, b, c, last, last],
        [salt, b, a, c, last],
        [salt, a, a, b, c, last],
        [salt, a, c, last],
        [salt, last],
        [salt, a, other[2], c, last],
        [other[0], a, b, c, last],
        [salt, a, bytes([b[0] ^ 1]) + b[1:], c, last],
    ]:
        done = crypt("decrypt", b"".join(parts))
        assert done.returncode == 1 and b"cut short" in done.stderr
        assert DATA.startswith(done.stdout) and len(done.stdout) % CHUNK == 0


def test_a_key_file_of_another_size_is_refused(crypt):
    done = crypt("encrypt", b"text", key="message")
    assert (done.returncode, done.stdout) == (1, b"") and b"exactly 32" in done.stderr


def test_a_long_pipe_takes_constant_memory(prefix, folder):
    both = "./crypt-stream encrypt key | ./crypt-stream decrypt key"
    script = f"set -o pipefail; ulimit -v 16384; head -c 64M /dev/zero | {both} | wc -c"
    assert run(*using(prefix), "bash", "-c", script, cwd=folder) == f"{2**26}\n"


def test_the_manual_s_python(prefix):
    more = """
key = cwc.cwc_key_new(secret, 32)
print(secret.hex(), nonce.hex(), sealed.hex())
for arguments in (nonce, b"forged", sealed), (nonce + b"1", b"header", sealed), (nonce, b"", b""):
    try:
        unseal(key, *arguments)
    except (OSError, ValueError) as error:
        print(error)
try:
    seal(secret, nonce, b"", b"")
except Exception:
    print("refused")
"""
    printed = run(*using(prefix), sys.executable, "-c", listing("python") + more)
    opened, values, *errors = printed.splitlines()
    secret, nonce, sealed = map(bytes.fromhex, values.split())
    assert opened == "b'attack at dawn'"
    assert sealed == Cwc(secret).encrypt(nonce, b"header", b"attack at dawn")
    assert [error.split()[-1] for error in errors] == ["message", "argument", "tag", "refused"]

# SPDX-License-Identifier: GPL-2.0-or-later
"""libkcapi as a client, with the commands and examples of docs/af-alg.md."""

import random
import re

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from scripts.guest.cache import CHECKOUT, run
from scripts.guest.kernels import machine
from scripts.reference import auth256
from scripts.reference.cwc import Cwc
from selftests.harness.groups import only
from selftests.harness.manual import commands

pytest_plugins = ["selftests.af_alg.fixtures"]

MANUAL = commands("docs/af-alg.md")
COMPILE, SEAL = MANUAL["From C"]
KEY, NONCE, DATA = (random.Random(size).randbytes(size) for size in (16, 11, 300_000))
ASSOC = b"header"
# The examples are linked with the host's libkcapi.
compiled = only(lambda kernel: machine(kernel) == "amd64")


def send_buffer(guest):
    """212,992 bytes, but less on 32-bit machines."""
    return int(guest.sh("cat /proc/sys/net/core/wmem_default"))


@pytest.fixture(scope="session")
def examples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    (folder / "docs").symlink_to(CHECKOUT / "docs")
    run("sh", "-ec", COMPILE.replace("cc ", "cc -Wall -Wextra -Werror "), cwd=folder)
    return {file.name: file.read_bytes() for file in folder.iterdir() if file.is_file()}


@pytest.fixture
def sh(af_alg, examples):
    """Runs commands in a directory that has the examples and `data`."""

    def run_there(script, **options):
        return af_alg.run(f"set -e; cd /tmp/kcapi\n{script}", **options)

    for name, content in (examples | {"data": DATA}).items():
        af_alg.put(f"/tmp/kcapi/{name}", content)
    yield run_there
    af_alg.run("rm -r /tmp/kcapi")


@pytest.mark.kernels("7.3")
def test_opening_af_alg(guest):
    digest = "kcapi-dgst -c hash127 </proc/version"
    try:
        assert guest.run(digest, check=False).returncode
        (opening,) = MANUAL["Linux 7.3 closes AF_ALG"]
        assert len(guest.run(f"({opening}) >/dev/null && {digest}").stdout) == 16
    finally:
        guest.run("sysctl crypto.af_alg_restrict=1")


@pytest.mark.parametrize("size", [1, 66_579, "largest"])
def test_kcapi_enc(guest, sh, size):
    if size == "largest":
        # On 5.10, kcapi-enc never ends with a full buffer, for AES-GCM either.
        size = send_buffer(guest) - 4 - 14 - 8192 * (guest.version < (6,))
    encrypt, decrypt = MANUAL["Encrypting a file"]
    nonce = sh(f"head -c {size} data >message\n{encrypt}{decrypt}printf $nonce").stdout.decode()
    assoc, message = bytes.fromhex("c0ffee00"), DATA[:size]
    cwc = Cwc(sh("cat key").stdout, tag_size=14)
    sealed = assoc + cwc.encrypt(bytes.fromhex(nonce), assoc, message)
    assert sh("cat sealed opened").stdout == sealed + message

    forged = sealed[:-1] + bytes([sealed[-1] ^ 1])
    done = sh(f"cat >sealed; rm opened result; nonce={nonce}\n{decrypt}", input=forged, check=False)
    assert done.returncode and b"integrity violation" in done.stderr
    assert not any(sh("test ! -e opened; tail -c +5 result").stdout)


@pytest.mark.kernels("uml", soak=True)
def test_an_iv_is_cut_or_padded_to_11_bytes(sh):
    def seal(name, iv):
        options = f"-c '{name}' --keyfd 3 --iv {iv.hex()} --aad 00 --taglen 16 -i message -o sealed"
        script = f"head -c 16 data | tee key >message; kcapi-enc -e {options} 3<key; cat sealed"
        return sh(script).stdout[1:]

    assert "cuts a longer IV to 11" in (CHECKOUT / "docs/af-alg.md").read_text()
    for iv in NONCE + b"\1", NONCE + b"\2", NONCE[:8]:
        nonce = (iv + bytes(11))[:11]
        assert seal("cwc(aes)", iv) == Cwc(DATA[:16]).encrypt(nonce, b"\0", DATA[:16])
    assert seal("gcm(aes)", NONCE + b"\1") != seal("gcm(aes)", NONCE + b"\2")


def test_long_standard_input_fails_and_repeats_no_key_stream(sh):
    script = """head -c 16 data >key
        kcapi-enc -c 'cwc(aes)' --keyfd 3 --iv 00 --aad 00 --taglen 16 3<key"""
    done = sh(script, input=bytes(200_000), check=False)
    assert done.returncode and b"error -22" in done.stderr
    assert done.stdout.count(Cwc(DATA[:16]).stream(bytes(11), 1, 16)) == 1


@pytest.mark.parametrize("way", ["sendmsg", "vmsplice", "stream", "aio"])
@compiled
def test_c_example(sh, way):
    # Sizes around the 16 pages that a pipe holds: of the message, the request and the result.
    sizes = [size - less for size in (65_535, 65_536, 66_579) for less in (0, 6, 22)]
    sizes += [0, 1, 128 * 1024]
    script = f"""cat >start
        for size in {" ".join(map(str, sizes))}; do
            cat start data | head -c $((27 + size)) | ./cwc-seal {way}
        done"""
    expected = b"".join(ASSOC + Cwc(KEY).encrypt(NONCE, ASSOC, DATA[:size]) for size in sizes)
    assert sh(script, input=KEY + NONCE, timeout=120).stdout == expected


@compiled
def test_the_examples_commands(sh):
    assert re.match(rb"0000000 +h +e +a +d +e +r.*\n0000034\n", sh(SEAL).stdout, re.S)
    assert b"longer than" in sh("./cwc-seal stream <data", check=False).stderr
    (timing,) = MANUAL["Timing"]
    rates = re.findall(r"(\S+) +[\d.]+ MB/s", sh(timing).stdout.decode())
    assert rates == ["cwc(aes)", "gcm(aes)"]


SIZE_LIMIT = """
import socket
tfm = socket.socket(socket.AF_ALG, socket.SOCK_SEQPACKET)
tfm.bind(("aead", "cwc(aes)"))
tfm.setsockopt(socket.SOL_ALG, socket.ALG_SET_KEY, bytes(16))
op, _ = tfm.accept()
flags = socket.MSG_MORE | socket.MSG_DONTWAIT
print(op.sendmsg_afalg([bytes(SIZE)], op=socket.ALG_OP_ENCRYPT, iv=bytes(11), flags=flags))
try:
    op.send(b"x", flags)
except BlockingIOError:
    print("full", open("/proc/sys/net/core/wmem_default").read())
"""


def test_size_limit(af_alg):
    size = str(send_buffer(af_alg))
    output = af_alg.run("python3 -", input=f"SIZE = {size}\n{SIZE_LIMIT}".encode()).stdout.decode()
    assert output.split() == [size, "full", size]


def test_kcapi_dgst(sh):
    (script,) = MANUAL["Authenticating a file"]
    by_name = "kcapi-dgst -c auth256 --keyfd 3 --hex -i message 3<mac-key"
    digests = sh(f"head -c 150001 data >message\n{script}{by_name}").stdout.decode()
    assert digests == 2 * auth256.auth256(sh("cat mac-key").stdout, DATA[:150_001]).hex()


# Prints the AES-CTR encryption of a pattern, repeated.
LONG_MESSAGE = """
import socket, sys
size, key, pattern = int(sys.argv[1]), sys.stdin.buffer.read(32), sys.stdin.buffer.read()
tfm = socket.socket(socket.AF_ALG, socket.SOCK_SEQPACKET)
tfm.bind(("skcipher", "ctr(aes)"))
tfm.setsockopt(socket.SOL_ALG, socket.ALG_SET_KEY, key)
op, _ = tfm.accept()
for start in range(0, size, len(pattern)):
    piece = pattern[: size - start]
    op.sendmsg_afalg([piece], op=socket.ALG_OP_ENCRYPT, iv=(start // 16).to_bytes(16))
    sys.stdout.buffer.write(op.recv(len(piece)))
"""


@pytest.mark.slow
def test_kcapi_dgst_of_1_gib(af_alg):
    """The guest's whole memory is smaller than the message, and kcapi-dgst may have 8 MiB.

    The reference would take far too long over arbitrary data.  So the message is a repeated pattern
    plus Hash256's key stream, which Hash256 adds again.  Pairs of repeats then cancel.
    """
    size, key, pattern = 2**30, DATA[-32:], DATA[: 64 * 1021]
    hash_key = auth256.prf(key, b"\0")
    repeats, rest = divmod(size, len(pattern))
    survivors = pattern * (repeats % 2) + pattern[:rest]
    stream = Cipher(algorithms.AES256(hash_key), modes.CTR((size // 16).to_bytes(16))).encryptor()
    r = bytes(len(survivors)) + stream.update(bytes(64))
    expected = auth256.prf(key, b"\1" + auth256.pseudo_dot_product(r, survivors))

    af_alg.put("/tmp/long.py", LONG_MESSAGE.encode())
    af_alg.put("/tmp/key", key)
    digest = "ulimit -v 8192; kcapi-dgst -c auth256 --keyfd 3 3</tmp/key"
    done = af_alg.run(f"python3 /tmp/long.py {size} | ({digest})", hash_key + pattern, timeout=3600)
    assert done.stdout == expected

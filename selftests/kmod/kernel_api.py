# SPDX-License-Identifier: GPL-2.0-or-later
"""Batches of crypto API requests, run inside a guest's kernel by selftests/kmod.

    requests = [Aead("gcm(aes)", key=key, iv=iv, data=pool[:n]) for n in range(2049)]
    for request, result in zip(requests, run(guest, requests, pool=pool)):
        assert result.output == model(request)

Consecutive requests for one name share a tfm, which gets setkey only when the key changes.
"""

import struct
import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from io import BytesIO
from itertools import cycle, pairwise
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from scripts.guest import Guest

#: What a destination holds beforehand, where it is not also the source.
FILL = b"\xa5"
#: A scatterlist entry is physically contiguous, so a longer piece is cut into several.
MAX_PIECE = 120 * 1024
#: By kernel and driver, the requests that succeeded with data and with the FPU certainly at hand.
EXECUTED: Counter[tuple[str, str]] = Counter()

Context = Literal["process", "softirq", "no-fpu"]
CONTEXTS: tuple[Context, ...] = ("process", "softirq", "no-fpu")

# The records and constants of selftests/kmod/cwc_test.h.
_REQUEST = struct.Struct("<16II4B2H")
_REPLY = struct.Struct("<i4I4B")
_AEAD, _SKCIPHER, _AHASH, _SHASH = range(4)
_STAGES = ("alloc", "setkey", "setauthsize", "operation", "unsupported")
_KEYED, _DECRYPT, _CONTINUE, _EXPORT, _FINUP, _CHECKSUM = (1 << bit for bit in range(6))
_QUEUED, _BACKLOGGED = 1, 2
_FAULTS = {4: "wrote outside its buffers", 8: "changed its source", 16: "differed among threads"}
_MAX_DIGEST = 64


def _lengths(positions: Sequence[int], size: int) -> list[int]:
    """Cut size bytes at those positions that lie within them."""
    return [b - a for a, b in pairwise([0, *sorted(p for p in positions if p <= size), size])]


@dataclass(frozen=True)
class Layout:
    """The shape of a scatterlist. Each piece has pages of its own, and guard bytes around it.

    cuts are positions in the buffer, which for an AEAD begins with the associated data. One
    past the end is ignored; one at either end, or repeated, makes an empty entry. offsets
    say, in rotation, how far into a page each piece starts: 4095 makes it cross at once.
    """

    cuts: Sequence[int] = ()
    offsets: Sequence[int] = (0,)

    def lengths(self, size: int) -> list[int]:
        return [
            min(length - done, MAX_PIECE)
            for length in _lengths(self.cuts, size)
            for done in range(0, max(length, 1), MAX_PIECE)
        ]

    def pack(self, size: int) -> bytes:
        pieces = zip(self.lengths(size), cycle(self.offsets))
        return b"".join(struct.pack("<2I", *piece) for piece in pieces)


@dataclass(frozen=True)
class Request:
    """What all requests have. name is an algorithm's or a driver's.

    "softirq" is a tasklet, and "no-fpu" a region in which crypto_simd_usable() is false;
    setkey always runs in process context. After running alone, the request is repeated
    `rounds` times on each of `threads` threads at once, on the same tfm.
    """

    name: str
    key: bytes | None = None
    data: bytes = field(default=b"", repr=False)
    src: Layout = Layout()
    context: Context = "process"
    threads: int = 0
    rounds: int = 1


@dataclass(frozen=True)
class Cipher(Request):
    """Works in place unless given a dst. With checksum, only the output's CRC comes back."""

    iv: bytes = b""
    decrypt: bool = False
    dst: Layout | None = None
    checksum: bool = False


@dataclass(frozen=True)
class Aead(Cipher):
    """To decrypt, data is the ciphertext and then the tag."""

    assoc: bytes = field(default=b"", repr=False)
    tag_size: int = 16


@dataclass(frozen=True)
class Skcipher(Cipher):
    """splits are positions in data at which a new request takes over, as with AF_ALG.

    carry says what it inherits besides the IV buffer: "flag" sets the kernel's continuation
    flags, and "export" also moves the state by export and import. Linux 6.1 has neither.
    """

    splits: Sequence[int] = ()
    carry: Literal["iv", "flag", "export"] = "iv"


@dataclass(frozen=True)
class Hash(Request):
    """One digest call if splits is None. Otherwise init, updates cut at splits, and final.

    export moves the state to a fresh request between updates, and finup merges the last two
    calls. An shash takes no scatterlist: each piece of src is one more update.
    """

    api: Literal["ahash", "shash"] = "ahash"
    splits: Sequence[int] | None = None
    export: bool = False
    finup: bool = False


@dataclass(frozen=True, eq=False)
class Checksum:
    """Stands for an output that stayed in the guest, and compares equal to those bytes."""

    size: int
    crc: int

    def __eq__(self, other: object) -> bool:
        if isinstance(other, bytes):
            return (self.size, self.crc) == (len(other), zlib.crc32(other))
        return isinstance(other, Checksum) and (self.size, self.crc) == (other.size, other.crc)

    def __hash__(self) -> int:
        return self.crc


@dataclass(frozen=True)
class Result:
    #: Positive, or 0 for success.
    errno: int
    #: "alloc", "setkey", "setauthsize" or "operation"; or "unsupported", where this kernel
    #: cannot provide the context or the carry.
    stage: str
    driver: str
    #: The ciphertext and tag, plaintext or digest; None after an error.
    output: bytes | Checksum | None
    #: All of the destination, after an error too. An AEAD's begins with room for assoc.
    destination: bytes = field(repr=False)
    #: The IV buffer afterwards.
    iv: bytes
    #: How many of the updates or requests that splits made succeeded.
    steps: int
    #: A call completed asynchronously; and one did so after -EBUSY.
    queued: bool
    backlogged: bool


class _Pool:
    """The bytes that a batch's requests point into, each string stored once."""

    def __init__(self, shared: bytes) -> None:
        self.shared = shared
        self.content = bytearray(shared)
        self.offsets: dict[bytes, int] = {}

    def span(self, data: bytes, search: bool = False) -> tuple[int, int]:
        if data not in self.offsets:
            found = self.shared.find(data) if search else -1
            if found >= 0:
                return found, len(data)
            self.content += bytes(-len(self.content) % 4)
            self.offsets[data] = len(self.content)
            self.content += data
        return self.offsets[data], len(data)


def _assoc(request: Request) -> bytes:
    return request.assoc if isinstance(request, Aead) else b""


def _pack(request: Request, pool: _Pool) -> bytes:
    assoc, size, src = _assoc(request), len(request.data), request.src
    flags = _KEYED * (request.key is not None)
    iv, dst, steps, output_size, tag_size = b"", b"", [], size, 0

    if isinstance(request, Hash):
        kind = _AHASH if request.api == "ahash" else _SHASH
        flags |= _EXPORT * request.export | _FINUP * request.finup
        dst = Layout(offsets=src.offsets).pack(_MAX_DIGEST)
        if kind == _SHASH:
            src = Layout([*src.cuts, *(request.splits or ())], src.offsets)
            if request.splits is not None or len(src.lengths(size)) > 1:
                steps = src.lengths(size)
        elif request.splits is not None:
            steps = _lengths(request.splits, size)
    elif isinstance(request, Skcipher):
        kind, steps = _SKCIPHER, _lengths(request.splits, size)
        flags |= {"iv": 0, "flag": _CONTINUE, "export": _CONTINUE | _EXPORT}[request.carry]
    else:
        assert isinstance(request, Aead)
        kind, tag_size = _AEAD, request.tag_size
        output_size = max(size - tag_size, 0) if request.decrypt else size + tag_size

    if isinstance(request, Cipher):
        iv = request.iv
        flags |= _DECRYPT * request.decrypt | _CHECKSUM * request.checksum
        if request.dst:
            dst = request.dst.pack(len(assoc) + output_size)
        else:
            size = max(size, output_size)

    return _REQUEST.pack(
        *pool.span(request.name.encode() + b"\0"),
        *pool.span(request.key or b""),
        *pool.span(iv),
        *pool.span(assoc, search=True),
        *pool.span(request.data, search=True),
        *pool.span(struct.pack(f"<{len(steps)}I", *steps)),
        *pool.span(src.pack(len(assoc) + size)),
        *pool.span(dst),
        *(output_size, kind, CONTEXTS.index(request.context), flags, tag_size),
        *(request.threads, request.rounds),
    )


def _unpack(request: Request, replies: BytesIO) -> Result:
    err, steps, size, crc, dst_size, stage, events, driver_size, iv_size = _REPLY.unpack(
        replies.read(_REPLY.size)
    )
    driver, iv, destination = map(replies.read, (driver_size, iv_size, dst_size))
    faults = [fault for bit, fault in _FAULTS.items() if events & bit]
    if isinstance(request, Hash):
        if destination[size:].strip(FILL):
            faults.append("wrote past its digest")
        destination = destination[:size]
    if faults:
        raise AssertionError(f"{request}, of {len(request.data)} bytes, {' and '.join(faults)}")

    output: bytes | Checksum = destination[len(_assoc(request)) :][:size]
    if isinstance(request, Cipher) and request.checksum:
        output = Checksum(size, crc)
    return Result(
        errno=-err,
        stage=_STAGES[stage],
        driver=driver.decode(),
        output=None if err else output,
        destination=destination,
        iv=iv,
        steps=steps,
        queued=bool(events & _QUEUED),
        backlogged=bool(events & _BACKLOGGED),
    )


def run(
    guest: "Guest", requests: Sequence[Request], pool: bytes = b"", timeout: float = 600
) -> list[Result]:
    """Run the requests in order, in one call to the guest.

    Any data or assoc that is a slice of pool, or that repeats, is not sent again. A write
    outside the buffers, a changed source and threads that disagree raise AssertionError.
    """
    strings = _Pool(pool)
    records = b"".join(_pack(request, strings) for request in requests)
    batch = struct.pack("<I", len(requests)) + records + strings.content
    command = (
        "{ test -e /proc/cwc_test || modprobe cwc_test; } && "
        "exec 3<>/proc/cwc_test && cat >&3 && cat <&3"
    )
    replies = BytesIO(guest.run(command, input=batch, timeout=timeout).stdout)
    results = [_unpack(request, replies) for request in requests]
    EXECUTED.update(
        (guest.kernel, result.driver)
        for request, result in zip(requests, results, strict=True)
        if request.data and request.context == "process" and not result.errno
    )
    return results

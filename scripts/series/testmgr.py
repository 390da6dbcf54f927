# SPDX-License-Identifier: GPL-2.0-or-later
"""The patches for testmgr and tcrypt, with the vectors of scripts/vectors/."""

import functools
import importlib
import re

from scripts.guest.cache import CHECKOUT
from scripts.series.tree import Tree

Vector = dict[str, bytes | int]

# The member that holds the length of each, in testmgr's structures.
LENGTHS = {
    "aead": {"key": "klen", "assoc": "alen", "ptext": "plen", "ctext": "clen"},
    "cipher": {"key": "klen", "ptext": "len"},
    "hash": {"key": "ksize", "plaintext": "psize"},
}
TESTS = {"aead": "alg_test_aead", "cipher": "alg_test_skcipher", "hash": "alg_test_hash"}

SPEED_TESTS = """\
	case 701:
		test_aead_speed("cwc(aes)", ENCRYPT, sec,
				NULL, 0, 16, 8, speed_template_16_24_32);
		test_aead_speed("cwc(aes)", DECRYPT, sec,
				NULL, 0, 16, 8, speed_template_16_24_32);
		test_aead_speed("cwcesp(cwc(aes))", ENCRYPT, sec,
				NULL, 0, 16, 16, aead_speed_template_19);
		test_aead_speed("cwcesp(cwc(aes))", DECRYPT, sec,
				NULL, 0, 16, 16, aead_speed_template_19);
		break;

	case 702:
		test_cipher_speed("panama", ENCRYPT, sec, NULL, 0,
				  speed_template_32);
		break;

"""  # noqa: E101


@functools.cache
def vectors() -> dict[str, list[Vector]]:
    """Each algorithm's vectors."""
    found: dict[str, list[Vector]] = {}
    for kbuild in sorted(CHECKOUT.glob("crypto/*.kbuild")):
        found |= importlib.import_module(f"scripts.vectors.{kbuild.stem}").testmgr()
    return found


def kind_of(vector: Vector) -> str:
    return "hash" if "digest" in vector else "aead" if "assoc" in vector else "cipher"


def array_name(algorithm: str) -> str:
    return re.sub(r"\W+", "_", f"{algorithm} tv_template")


def initialiser(vector: Vector) -> str:
    lines = []
    for member, value in vector.items():
        if isinstance(value, int):
            lines.append(f"\t\t.{member}\t= {value},\n")
            continue
        escaped = "".join(f"\\x{byte:02x}" for byte in value)
        rows = "\n\t\t\t  ".join(f'"{row}"' for row in re.findall(".{1,48}", escaped) or [""])
        lines.append(f"\t\t.{member}\t= {rows},\n")
        if length := LENGTHS[kind_of(vector)].get(member):
            lines.append(f"\t\t.{length}\t= {len(value)},\n")
    return "".join(lines)


def description(algorithm: str, kind: str, aes: str) -> str:
    """An element of alg_test_descs[], from after its opening brace to after the next one's."""
    generic = algorithm.replace("cwc(aes)", f"cwc_base(ctr({aes}),{aes})")
    if generic == algorithm:
        generic += "-generic"
    suite = f"__VECS({array_name(algorithm)})"
    if algorithm.startswith("cwcesp"):
        members = f"__{suite}", ".einval_allowed = 1", ".aad_iv = 1"
        suite = "{\n" + "".join(f"\t\t\t\t{member},\n" for member in members) + "\t\t\t}"
    return (
        f'\t\t.alg = "{algorithm}",\n'
        f'\t\t.generic_driver = "{generic}",\n'
        f"\t\t.test = {TESTS[kind]},\n"
        f"\t\t.suite = {{\n\t\t\t.{kind} = {suite}\n\t\t}}\n"
        "\t}, {\n"
    )


def testmgr(tree: Tree) -> None:
    source = tree["crypto/testmgr.c"]
    (aes,) = re.findall(r"rfc4309\(ccm_base\(ctr\((.*?)\)", source)
    known = re.findall(r'^\t\t\.alg = "(.*)"', source, re.M)

    for algorithm, suite in sorted(vectors().items()):
        kind = kind_of(suite[0])
        head = f"static const struct {kind}_testvec {array_name(algorithm)}[] = {{\n\t{{\n"
        body = "\t}, {\n".join(map(initialiser, suite))
        tree.insert("crypto/testmgr.h", r"^#endif.*_TESTMGR_H", head + body + "\t}\n};\n\n")

        # The table is sorted.
        following = re.escape(min(name for name in known if name > algorithm))
        place = rf'^(#if.*\n)?\t\t\.alg = "{following}"'
        tree.insert("crypto/testmgr.c", place, description(algorithm, kind, aes))
    tree.commit(
        "crypto: testmgr - Add CWC, hash127, Auth256 and PANAMA",
        "The vectors come from reference models in Python, which share no code\n"
        "with the kernel's implementations.",
    )


def tcrypt(tree: Tree) -> None:
    checks = "".join(f'\t\tret = min(ret, tcrypt_test("{name}"));\n' for name in sorted(vectors()))
    cases = f"\tcase 700:\n{checks}\t\tbreak;\n\n{SPEED_TESTS}"
    tree.insert("crypto/tcrypt.c", r"^\t}\n\n\treturn ret;\n}\n\nstatic int __init", cases)
    tree.commit(
        "crypto: tcrypt - Add CWC, hash127, Auth256 and PANAMA",
        "Mode 700 runs their testmgr tests, 701 times CWC and 702 the PANAMA\n"
        "cipher.  The hashes can be timed with mode=400 alg=NAME.",
    )

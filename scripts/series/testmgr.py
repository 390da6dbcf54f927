# SPDX-License-Identifier: GPL-2.0-or-later
"""Adds the vectors of scripts/vectors/ to testmgr, and modes for them to tcrypt."""

import functools
import re

from scripts.series.tree import Tree
from scripts.vectors import auth256, cwc, hash127, panama

# For each of testmgr's structures, the members that hold the lengths of others.
LENGTHS = {
    "aead": {"key": "klen", "assoc": "alen", "ptext": "plen", "ctext": "clen"},
    "cipher": {"key": "klen", "ptext": "len"},
    "hash": {"key": "ksize", "plaintext": "psize"},
}
AEAD_SPEED = '\t\ttest_aead_speed("{}", {}, sec,\n\t\t\t\tNULL, 0, 16, {});\n'
AEADS = {"cwc(aes)": "8, speed_template_16_24_32", "cwcesp(cwc(aes))": "16, aead_speed_template_19"}


@functools.cache
def vectors() -> dict[str, list[dict[str, bytes | int]]]:
    return auth256.testmgr() | cwc.testmgr() | hash127.testmgr() | panama.testmgr()


def member(kind: str, name: str, value: bytes | int) -> str:
    if isinstance(value, int):
        return f"\t\t.{name}\t= {value},\n"
    rows = (cwc.c_bytes(value[at : at + 12]) for at in range(0, len(value) or 1, 12))
    text = f"\t\t.{name}\t= " + "\n\t\t\t  ".join(rows) + ",\n"
    return text + (member(kind, LENGTHS[kind][name], len(value)) if name in LENGTHS[kind] else "")


def add_vectors(tree: Tree) -> None:
    source = (tree.root / "crypto/testmgr.c").read_text()
    (aes,) = re.findall(r"rfc4309\(ccm_base\(ctr\((.*?)\)", source)
    for name, suite in sorted(vectors().items()):
        kind = "hash" if "digest" in suite[0] else "aead" if "assoc" in suite[0] else "cipher"
        array = re.sub(r"\W+", "_", f"{name} tv_template")
        rows = ("".join(member(kind, *item) for item in vector.items()) for vector in suite)
        text = f"static const struct {kind}_testvec {array}[] = {{\n\t{{\n" + "\t}, {\n".join(rows)
        tree.add("crypto/testmgr.h", text + "\t}\n};\n\n", r"^#endif.*_TESTMGR_H")

        fields = [f'.alg = "{name}"', f".test = alg_test_{kind.replace('cipher', 'skcipher')}"]
        if kind == "aead":
            generic = name.replace("cwc(aes)", f"cwc_base(ctr({aes}),{aes})")
            fields.append(f'.generic_driver = "{generic}"')
        esp = ", .einval_allowed = 1, .aad_iv = 1" if name.startswith("cwcesp") else ""
        fields.append(f".suite.{kind} = {{\n\t\t\t____VECS({array}){esp}\n\t\t}}")
        # The table is sorted by name.
        following = min(each for each in re.findall(r'\t\.alg = "(.*)"', source) if each > name)
        text = "".join(f"\t\t{field},\n" for field in fields) + "\t}, {\n"
        tree.add("crypto/testmgr.c", text, rf'^(#if.*\n)?\t\t\.alg = "{re.escape(following)}"')


def add_modes(tree: Tree) -> None:
    ways = "ENCRYPT", "DECRYPT"
    modes = {
        700: "".join(f'\t\tret = min(ret, tcrypt_test("{name}"));\n' for name in sorted(vectors())),
        701: "".join(AEAD_SPEED.format(name, way, AEADS[name]) for name in AEADS for way in ways),
        702: '\t\ttest_cipher_speed("panama", ENCRYPT, sec, NULL, 0, speed_template_32);\n',
    }
    cases = "".join(f"\tcase {mode}:\n{code}\t\tbreak;\n\n" for mode, code in modes.items())
    tree.add("crypto/tcrypt.c", cases, r"^\t}\n\n\treturn ret;\n}\n\nstatic int __init")

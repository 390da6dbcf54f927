# SPDX-License-Identifier: GPL-2.0-or-later
"""Why a module, ours or the kernel's, does not load."""

from __future__ import annotations

import functools
import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from .system import RELEASE, ROOT, read, run
from .verdict import OK, Verdict, combine, failed

OURS = "cwc", "hash127", "auth256", "panama", "xfrm_cwc"
KCONFIG = {
    "af_alg": "CRYPTO_USER_API",
    "algif_aead": "CRYPTO_USER_API_AEAD",
    "algif_hash": "CRYPTO_USER_API_HASH",
    "algif_skcipher": "CRYPTO_USER_API_SKCIPHER",
    "authenc": "CRYPTO_AUTHENC",
    "cbc": "CRYPTO_CBC",
    "ctr": "CRYPTO_CTR",
    "echainiv": "CRYPTO_ECHAINIV",
    "esp4": "INET_ESP",
    "esp4_offload": "INET_ESP_OFFLOAD",
    "esp6": "INET6_ESP",
    "esp6_offload": "INET6_ESP_OFFLOAD",
    "pcrypt": "CRYPTO_PCRYPT",
    "tcrypt": "CRYPTO_TEST",
    "xfrm_algo": "XFRM_ALGO",
    "xfrm_user": "XFRM_USER",
}
# Of files with the same name, modprobe and systemd read the last.
CONFIGURATION = "/lib", "/usr/lib", "/usr/local/lib", "/run", "/etc"
REBUILD = (
    'Without DKMS, run "make modules && make install" in the source tree. With it, as root:\n'
    "dkms autoinstall"
)


def loaded(module: str) -> bool:
    return os.path.exists(f"/sys/module/{module}/initstate")


@functools.cache
def filename(module: str) -> str:
    """Returns the module's file, "(builtin)", or nothing if modprobe would not find it."""
    name = run("modinfo", "--field=filename", module).stdout.strip()
    # modinfo answers from its index, even if the file is gone.
    return name if name == "(builtin)" or os.path.exists(name) else ""


def present(module: str) -> bool:
    return loaded(module) or filename(module) == "(builtin)"


def rules(directory: str) -> Iterator[tuple[Path, list[str]]]:
    """Yields the words of each line in modprobe.d or modules-load.d, and its file."""
    found = (file for top in CONFIGURATION for file in Path(top, directory).glob("*.conf"))
    files = {file.name: file for file in found}
    for file in files.values():
        for line in read(file).replace("\\\n", "").splitlines():
            yield file, line.replace("-", "_").split()


def present_at_boot(module: str) -> bool:
    listed = any(words == [module] for _, words in rules("modules-load.d"))
    return listed or filename(module) == "(builtin)"


def boot_command(module: str) -> str:
    return f"echo {module} >>/etc/modules-load.d/cwc-local.conf"


def blocked(module: str) -> Verdict:
    places = [
        str(file)
        for file, words in rules("modprobe.d")
        # An install rule that goes on to load the module says --ignore-install.
        if words[:2] in (["blacklist", module], ["install", module])
        and "__ignore_install" not in words
    ]
    arguments = read("/proc/cmdline").replace("-", "_")
    if re.search(rf"\b(modprobe\.|module_)blacklist=(\S*,)?{module}\b", arguments):
        places.append("the kernel's command line (then reboot)")
    return combine(
        *(
            failed(
                "module-blocked",
                f"This system's configuration blocks the module {module}.",
                f"If the block is no longer needed, remove {module} from {place}.",
            )
            for place in places
        )
    )


def absent(module: str) -> Verdict:
    tree = Path("/lib/modules", RELEASE)
    if any(tree.rglob(f"{module}.ko*")):
        return failed(
            "not-indexed", f"modprobe's index for {RELEASE} lacks modules.", "As root:\ndepmod"
        )
    if module not in OURS:
        return failed(
            "module-missing",
            f"The kernel {RELEASE} has no {module}.",
            f"Install all of its modules, or boot a kernel with CONFIG_{KCONFIG[module]}.",
        )
    if module == "xfrm_cwc" and filename("cwc"):
        return failed(
            "xfrm-unsupported",
            f"xfrm_cwc was not built for {RELEASE}: it needs x86 or arm64, and an ftrace that "
            "sees a function's arguments (CONFIG_DYNAMIC_FTRACE_WITH_ARGS or _REGS).",
            "Boot a kernel that has those, or one built with ipsec/xfrm.patch.",
        )
    if tuple(map(int, re.findall(r"\d+", RELEASE)[:2])) < (5, 10):
        return failed("not-built", f"Linux {RELEASE} is too old.", "Boot Linux 5.10 or later.")
    headers = ""
    if not (tree / "build").exists():
        headers = f"Install the kernel's headers (on Debian, linux-headers-{RELEASE}). "
    return failed("not-built", f"The modules are not built for {RELEASE}.", headers + REBUILD)


def gone(module: str) -> Verdict:
    """Finds whether a module that works now will be missing after a reboot."""
    if not loaded(module) or filename(module):
        return OK
    cause = (
        f"Modules of ours are loaded, but are no longer installed for {RELEASE}. "
        "The next boot of this kernel will have no CWC."
    )
    if module != "cwc" and filename("cwc"):
        cause = f"{module} is loaded, but is no longer installed. The next boot will not have it."
    if any(Path("/lib/modules", RELEASE).rglob(f"{module}.ko*")):
        return failed("module-gone", cause, "modprobe's index lacks it. As root:\ndepmod")
    return failed("module-gone", cause, f"Install linux-cwc again. {REBUILD}")


def signature_rejected(module: str) -> Verdict:
    # Where DKMS keeps its certificate on Ubuntu, and elsewhere.
    certificate = "/var/lib/shim-signed/mok/MOK.der"
    if not os.path.exists(certificate):
        certificate = "/var/lib/dkms/mok.pub"
    cause = "The kernel loads only modules signed with a key that it trusts, and "
    enrol = (
        "run this as root, then reboot, and choose Enroll MOK at the console:\n"
        f"mokutil --import {certificate}"
    )
    if signer := run("modinfo", "--field=signer", module).stdout.strip():
        cause += f'it does not trust "{signer}".'
        return failed("signature-rejected", cause, f"Enrol that key. For DKMS's, {enrol}")
    remedy = f"Install the modules with DKMS, which signs them. To enrol its key, {enrol}"
    return failed("signature-rejected", cause + "ours are unsigned.", remedy)


def signatures_enforced() -> bool:
    lockdown = re.search(r"\[(?!none)", read("/sys/kernel/security/lockdown"))
    return bool(lockdown) or read("/sys/module/module/parameters/sig_enforce") == "Y"


@functools.cache
def obstacle(module: str) -> Verdict:
    """Finds what keeps a module from loading, without trying to load it."""
    if present(module):
        return OK
    if not filename(module):
        return absent(module)
    if read("/proc/sys/kernel/modules_disabled") == "1":
        return failed(
            "modules-disabled",
            "kernel.modules_disabled is 1, so no module loads until the next boot.",
            f"Have it load before that is set. As root, and then reboot:\n{boot_command(module)}",
        )
    unsigned = signatures_enforced() and not run("modinfo", "--field=signer", module).stdout.strip()
    return combine(blocked(module), signature_rejected(module) if unsigned else OK)


def fips_mode() -> Verdict:
    if read("/proc/sys/crypto/fips_enabled") != "1":
        return OK
    return failed(
        "fips-mode",
        "The kernel is in FIPS mode (fips=1). Our algorithms are not approved, so no module loads.",
        "Use AES-GCM. Or take fips=1 off the kernel's command line, and reboot.",
    )


@functools.cache
def load(module: str) -> Verdict:
    """Loads a module, as its first use would.  Without root, only looks for an obstacle."""
    verdict = obstacle(module)
    if verdict != OK or loaded(module) or not ROOT:
        return verdict
    result = run("modprobe", module)
    if not result.returncode:
        return OK
    if re.search("Key was rejected|Required key", result.stderr) or (
        "not permitted" in result.stderr and signatures_enforced()
    ):
        return signature_rejected(module)
    return failed(
        "load-failed",
        "\n".join([result.stderr.strip(), *log(module)[-3:]]),
        f"If {shlex.quote(filename(module))} is damaged or was built for another kernel, "
        "install it again. dmesg may say more.",
    )


def log(module: str) -> list[str]:
    """Returns what a module has logged since the boot, if we may read that."""
    return re.findall(rf"^(?:\[[^]]*\] )?({module}: .*)", run("dmesg").stdout, re.M)


def log_readable() -> bool:
    return not run("dmesg").returncode

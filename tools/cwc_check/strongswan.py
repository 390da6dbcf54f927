# SPDX-License-Identifier: GPL-2.0-or-later
"""Whether strongSwan can negotiate our algorithms.  Nothing here starts or talks to charon."""

from __future__ import annotations

import functools
import glob
import os
import re
from pathlib import Path

from .strongswan_conf import Settings
from .system import read
from .verdict import NOT_APPLICABLE, OK, Verdict, combine, failed, needs_root

PLUGIN = "libstrongswan-cwc.so"
BUILD = "make strongswan && make -C ipsec/strongswan install PLUGINDIR={}"
RESTART = "systemctl restart strongswan"
# These take none of charon's settings, but for those that the plugin reads there itself.
CLIENTS = "charon-cmd", "charon-nm"


def find(*patterns: str) -> list[Path]:
    """Looks where distributions put strongSwan, and where its own default does."""
    tops = "/usr", "/usr/local", ""
    files = (file for top in tops for each in patterns for file in glob.glob(f"{top}/{each}"))
    return list(dict.fromkeys(Path(file).resolve() for file in files))


def plugin_problem(daemon: Path) -> Verdict:
    others = find("lib*/ipsec/plugins", "lib*/strongswan/plugins", "lib/*-linux-*/ipsec/plugins")
    directory = others[0] if others else Path("/usr/lib/ipsec/plugins")
    remedy = (
        "Install a libstrongswan-cwc package built on this release. Or, as root in the source "
        f"tree:\n{BUILD.format(directory)}\n{RESTART}"
    )
    if not (directory / PLUGIN).exists():
        return failed("plugin-missing", f"{directory} has no {PLUGIN}.", remedy)
    # The test that the plugin makes as it loads: see cwc_plugin.c.
    built = re.search(r"built for strongSwan (\S+)", read(directory / PLUGIN))
    version = built[1] if built else "of no known version"
    if not re.search(rf"(?<!\d){re.escape(version)}(?![0-9A-Za-z])", read(daemon)):
        cause = f"The plugin was built for strongSwan {version}, and {daemon} is another release."
        return failed("plugin-mismatch", cause, remedy)
    return OK


def settings_problem(daemon: Path, file: Path) -> Verdict:
    try:
        settings = Settings(file)
    except PermissionError as error:
        return needs_root(f"Only root can read {error.filename}.")
    except OSError as error:
        return failed("plugin-disabled", f"{error.filename}: {error.strerror}.", "Restore it.")

    def get(key: str) -> str:
        inherits = daemon.name not in CLIENTS or key in ("send_vendor_id", "plugins.cwc.prefer")
        return settings.get(f"{daemon.name}.{key}", *[f"charon.{key}"] * inherits).lower()

    def enabled(key: str) -> bool:
        return get(key) in ("yes", "true", "enabled", "1")

    verdicts = []
    if enabled("load_modular"):
        priority = re.fullmatch(r"0*[1-9]\d*", get("plugins.cwc.load"))
        loads = enabled("plugins.cwc.load") or bool(priority)
        remedy = f"Put cwc {{ load = yes }} in {file.parent}/strongswan.d/charon/cwc.conf."
    else:
        loads = "cwc" in get("load").replace("!", " ").split()
        remedy = f"In {file}, set charon.load_modular = yes, or add cwc to charon.load."
    if daemon.name in CLIENTS:
        remedy = (
            f"Add cwc to any {daemon.name}.load of your own. If you have none, install the plugin "
            f"again, with its {file.parent}/strongswan.d/cwc-clients.conf."
        )
    if not loads:
        cause = f"strongSwan's configuration does not load the cwc plugin into {daemon.name}."
        verdicts.append(failed("plugin-disabled", cause, f"{remedy} Then:\n{RESTART}"))
    if not any(map(enabled, ("plugins.cwc.prefer", "send_vendor_id", "accept_private_algs"))):
        verdicts.append(
            failed(
                "private-algorithms-off",
                "strongSwan sends no vendor ID, so its peer will refuse private algorithms.",
                "Set charon.plugins.cwc.prefer = yes. Or, if your connections name AES-CWC, on "
                "both peers as root:\nprintf 'charon {\\n send_vendor_id = yes\\n}\\n' "
                f">{file.parent}/strongswan.d/send-vendor-id.conf\n{RESTART}",
            )
        )
    return combine(*verdicts)


def process_problem(daemon: Path) -> Verdict:
    for process in Path("/proc").glob("[0-9]*"):
        if read(process / "comm") != daemon.name:
            continue
        if not (mapped := read(process / "maps")):
            return needs_root(f"Only root can see whether {daemon.name} has loaded the plugin.")
        if PLUGIN not in mapped:
            cause = f"{daemon.name} is running without the cwc plugin."
            remedy = f"As root:\n{RESTART}\nIf that does not help, its log says why."
            return failed("plugin-not-loaded", cause, remedy)
    return OK


@functools.cache
def check() -> Verdict:
    private = (f"lib*/{top}/charon{end}" for top in ("ipsec", "strongswan") for end in ("", "-nm"))
    daemons = find("*bin/charon-systemd", "*bin/charon-cmd", *private)
    if not daemons:
        return NOT_APPLICABLE
    files = find("etc/strongswan.conf", "etc/strongswan/strongswan.conf")
    file = Path(os.getenv("STRONGSWAN_CONF") or (files[0] if files else "/etc/strongswan.conf"))
    verdicts = []
    for daemon in daemons:
        verdict = combine(plugin_problem(daemon), settings_problem(daemon, file))
        verdicts.append(process_problem(daemon) if verdict == OK else verdict)
    return combine(*verdicts)

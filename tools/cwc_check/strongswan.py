# SPDX-License-Identifier: GPL-2.0-or-later
"""Whether strongSwan can negotiate our algorithms.  Nothing here starts or talks to charon."""

from __future__ import annotations

import contextlib
import functools
import os
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from . import connections
from .strongswan_conf import Settings
from .strongswan_lexer import Invalid, TooLarge
from .system import find, read
from .verdict import NOT_APPLICABLE, OK, Problem, Verdict, combine, failed, needs_root

PLUGIN = "libstrongswan-cwc.so"
PREFER = "plugins.cwc.prefer"
YES, NO = ("yes", "true", "enabled", "1"), ("no", "false", "disabled", "0")
UNREADABLE = Invalid, TooLarge, OSError
SERVICES = {"charon-systemd": "strongswan", "charon": "strongswan-starter"}
# These take none of charon's settings, but for those that the plugin reads there itself.
CLIENTS = "charon-cmd", "charon-nm"
RESTART_WARNING = (
    "A restart interrupts every tunnel, and their traffic then leaves in the clear unless you have "
    "the manual's drop rule."
)


def daemons() -> list[Path]:
    private = (f"lib*/{top}/charon{end}" for top in ("ipsec", "strongswan") for end in ("", "-nm"))
    return find("*bin/charon-systemd", "*bin/charon-cmd", *private)


def configuration() -> Path:
    files = find("etc/strongswan.conf", "etc/strongswan/strongswan.conf")
    return Path(os.getenv("STRONGSWAN_CONF") or (files[0] if files else "/etc/strongswan.conf"))


def plugin_directory() -> Path:
    found = find("lib*/ipsec/plugins", "lib*/strongswan/plugins", "lib/*-linux-*/ipsec/plugins")
    return found[0] if found else Path("/usr/lib/ipsec/plugins")


def processes(name: str) -> Iterator[Path]:
    """Yields each one's directory in /proc.  Those of containers and chroots have other files."""
    for process in Path("/proc").glob("[0-9]*"):
        if read(process / "comm") != name:
            continue
        try:
            if not (process / "root").samefile("/"):
                continue
        except FileNotFoundError:  # it has exited
            continue
        except PermissionError:
            pass
        yield process


@functools.cache
def restart() -> str:
    """A host may have both services.  Restarting the idle one would start a second daemon."""
    running = [name for name in SERVICES if any(processes(name))]
    installed = [daemon.name for daemon in daemons() if daemon.name in SERVICES]
    return "".join(f"\nsystemctl restart {SERVICES[name]}" for name in (running or installed)[:1])


def plugin_problem(daemon: Path) -> Verdict:
    directory = plugin_directory()
    remedy = (
        "Install a libstrongswan-cwc package built on this release. Or, as root in the source "
        "tree:\nmake strongswan && make -C ipsec/strongswan install "
        f"PLUGINDIR={shlex.quote(str(directory))}{restart()}"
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


def nested(key: str, value: str) -> list[str]:
    """Returns the lines that make a setting.  strongSwan takes no key with dots in a file."""
    section, dot, rest = key.partition(".")
    if not dot:
        return [f"{key} = {value}"]
    return [f"{section} {{", *(f"  {line}" for line in nested(rest, value)), "}"]


@dataclass(frozen=True)
class DaemonSettings:
    """strongswan.conf, as one daemon sees it."""

    daemon: str
    file: Path
    settings: Settings

    def keys(self, key: str) -> list[str]:
        inherits = self.daemon not in CLIENTS or key in ("send_vendor_id", PREFER)
        return [f"{top}.{key}" for top in (self.daemon, *["charon"] * inherits, "libstrongswan")]

    def get(self, key: str) -> str:
        return self.settings.get(*self.keys(key))

    def enabled(self, key: str) -> bool:
        return self.get(key).lower() in YES

    def command(self, drop_in: str, values: dict[str, str]) -> str:
        """Returns a command that makes these settings, whatever the files say now.

        A new file in strongswan.d is tidier, but only the end of strongswan.conf overrides all.
        """
        folder, section, file = self.file.parent / "strongswan.d", "charon", self.file
        taken = [each for key in values for each in self.keys(key) if self.settings.has(each)]
        if any(each.startswith(f"{self.daemon}.") for each in taken):
            section = self.daemon
        if not taken and folder.is_dir() and self.settings.includes(folder / "*.conf"):
            file = folder / drop_in
        # The empty line ends a last line that has no newline.
        lines = ["", *(each for key in values for each in nested(f"{section}.{key}", values[key]))]
        return f"printf '%s\\n' {shlex.join(lines)} >>{shlex.quote(str(file))}"


def missing_load_settings(view: DaemonSettings) -> dict[str, str]:
    """Returns what must be set before the daemon loads the plugin."""
    own = view.get("plugins.cwc.load").lower()
    if view.enabled("load_modular"):
        is_priority = re.fullmatch(r"[-+]?0*[1-9]\d*|0x0*[1-9a-f][0-9a-f]*", own)
        loads = view.enabled("plugins.cwc.load") or is_priority
        return {} if loads else {"plugins.cwc.load": "yes"}
    missing = {"plugins.cwc.load": "yes"} if own in NO else {}
    listed = view.get("load").split()
    if not {"cwc", "cwc!"} & {*listed}:
        quoted = re.sub(r'["\\]', r"\\\g<0>", " ".join([*listed, "cwc"]))
        missing["load"] = f'"{quoted}"'
    return missing


def loading_problem(view: DaemonSettings) -> Verdict:
    if not (missing := missing_load_settings(view)):
        return OK
    folder = view.file.parent / "strongswan.d"
    if view.daemon in CLIENTS:
        remedy = (
            f"Add cwc to any load setting of your own in the {view.daemon} section. If you have "
            f"none, install the plugin again, with its {folder}/cwc-clients.conf."
        )
    elif "load" in missing and not view.get("load").strip():
        remedy = (
            f"The daemon is using its built-in list of plugins. Restore the {view.file} that came "
            "with strongSwan, which turns on load_modular, and restart the daemon."
        )
    else:
        step = "add cwc to the list of plugins to load" if "load" in missing else "enable it"
        remedy = f"To {step}, as root:\n{view.command('load-cwc.conf', missing)}{restart()}"
    cause = f"strongSwan's configuration does not load the cwc plugin into {view.daemon}."
    return failed("plugin-disabled", cause, remedy)


def vendor_id_problem(view: DaemonSettings) -> Verdict:
    if any(map(view.enabled, (PREFER, "send_vendor_id", "accept_private_algs"))):
        return OK
    effect = "This puts AES-CWC ahead of each AES-GCM in your ESP proposals."
    command = view.command("prefer-cwc.conf", {PREFER: "yes"})
    with contextlib.suppress(*UNREADABLE):
        if any(each.names_our_algorithms() for each in connections.configured()):
            effect = "Your connections that name AES-CWC or auth256 need it."
            command = view.command("send-vendor-id.conf", {"send_vendor_id": "yes"})
    return failed(
        "private-algorithms-off",
        "strongSwan sends no vendor ID, so its peer will refuse private algorithms.",
        f"{effect} On both peers, as root:\n{command}{restart()}",
    )


def spelling_problem(view: DaemonSettings) -> Verdict:
    """charon says nothing of a setting that it does not know, or of a value that it cannot read."""
    sections = f"{view.daemon}.plugins.cwc", "charon.plugins.cwc"
    names = {name for section in sections for name in view.settings.names(section)}
    if unknown := names - {"load", "prefer"}:
        cause = f"The cwc plugin has no setting {min(unknown)[:40]!r}, so charon ignores it."
        return failed("setting-ignored", cause, "Its settings are load and prefer, in lower case.")
    if view.get(PREFER).lower() not in ("", *YES, *NO):
        cause = f"The cwc plugin's prefer is {view.get(PREFER)[:40]!r}, which charon takes for no."
        return failed("setting-ignored", cause, "Write yes or no, with nothing after it.")
    return OK


def reading_problem(error: Exception, consequence: str) -> Verdict:
    if isinstance(error, Invalid):
        return failed("settings-invalid", f"{error} {consequence}", error.remedy)
    if isinstance(error, PermissionError):
        return needs_root(f"Only root can read {error.filename}.")
    if isinstance(error, OSError):
        cause = f"{error.filename}: {error.strerror}. {consequence}"
        return failed("settings-invalid", cause, "Restore it.")
    cause = f"cwc-check did not read strongSwan's settings: {error}."
    remedy = "Look for an include that takes in the wrong files."
    return Verdict("unknown", (Problem("settings-too-large", cause, remedy),))


def settings_problem(daemon: Path, file: Path) -> Verdict:
    try:
        view = DaemonSettings(daemon.name, file, Settings(file))
        if (misspelt := spelling_problem(view)) != OK:
            return misspelt
        return combine(loading_problem(view), vendor_id_problem(view))
    except UNREADABLE as error:
        return reading_problem(error, "Do not restart strongSwan until that is mended.")


def connections_problem() -> Verdict:
    try:
        connections.configured()
    except Invalid as error:
        return reading_problem(error, "swanctl cannot load your connections as they are written.")
    except UNREADABLE:
        pass  # They hold secrets, so most users may not read them, and the plugin needs none.
    return OK


def is_outdated(process: Path, mapping: str) -> bool:
    """Whether a line of a process's maps is of another plugin than the one installed."""
    try:
        loaded = (process / "map_files" / mapping.split()[0].lstrip("0")).read_bytes()
        return loaded != (plugin_directory() / PLUGIN).read_bytes()
    except OSError:  # Even root may not read map_files in a container.
        return mapping.endswith("(deleted)")


def process_problem(daemon: Path) -> Verdict:
    remedy = f"Restart it. As root:{restart()}"
    if daemon.name in CLIENTS:
        remedy = "Disconnect, wait until it has exited, and connect again."
    for process in processes(daemon.name):
        if not (maps := read(process / "maps")):
            return needs_root(f"Only root can see whether {daemon.name} has loaded the plugin.")
        mappings = [line for line in maps.splitlines() if PLUGIN in line]
        if not mappings:
            cause = (
                f"{daemon.name} is running without the cwc plugin. If it has been restarted since "
                "the plugin was installed, its log says why."
            )
            return failed("plugin-not-loaded", cause, remedy)
        if is_outdated(process, mappings[0]):
            cause = f"{daemon.name} is still running a cwc plugin that has since been replaced."
            return failed("plugin-outdated", cause, remedy)
    return OK


def fallbacks() -> list[str]:
    """Says how an IKE daemon could come to add an SA with another cipher than AES-CWC."""
    file, found = configuration(), daemons()
    try:
        views = [DaemonSettings(daemon.name, file, Settings(file)) for daemon in found]
        prefers = any(view.enabled(PREFER) for view in views)
        configured = connections.configured()
    except UNREADABLE:
        return ["cwc-check cannot read strongSwan's settings, to see which ciphers they allow."]
    reasons = ["The cwc plugin's prefer setting falls back to AES-GCM."] * prefers
    reasons += (
        f"The connection {each.name} of {each.file} allows other ciphers than AES-CWC."
        for each in configured
        if not each.only_cwc()
    )
    reasons += (
        f"{daemon.name} is running, with connections that cwc-check cannot see."
        for daemon in found
        if (daemon.name in CLIENTS or not configured) and any(processes(daemon.name))
    )
    return reasons


def with_warning(problem: Problem) -> Problem:
    restarts = restart() and restart() in problem.remedy
    return replace(problem, remedy=f"{RESTART_WARNING} {problem.remedy}") if restarts else problem


@functools.cache
def check() -> Verdict:
    if not (found := daemons()):
        return NOT_APPLICABLE
    verdicts = [connections_problem()]
    for daemon in found:
        verdict = combine(plugin_problem(daemon), settings_problem(daemon, configuration()))
        verdicts.append(process_problem(daemon) if verdict == OK else verdict)
    verdict = combine(*verdicts)
    return replace(verdict, problems=tuple(map(with_warning, verdict.problems)))

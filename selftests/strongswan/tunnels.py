# SPDX-License-Identifier: GPL-2.0-or-later
"""Variants of the site-to-site example."""

from scripts.hosts.gateway import example
from scripts.hosts.network import Host
from selftests.ipsec.leaks import NETWORKS


def dual_stack(host: Host, other: Host, outer: int = 4, if_id: int = 0) -> str:
    """Return the host's half, for both IP versions. An if_id makes it route-based."""
    local, remote = (", ".join(NETWORKS[each.name].values()) for each in (host, other))
    return f"""{example(f"site-to-site/{host.name}.conf")}
        connections {{ {other.name} {{
            local_addrs = {host.address[outer]}
            remote_addrs = {other.address[outer]}
            children {{ site {{
                local_ts = {local}
                remote_ts = {remote}
                if_id_in = {if_id}
                if_id_out = {if_id}
            }} }}
        }} }}\n"""

# SPDX-License-Identifier: GPL-2.0-or-later
"""The plugin in strongSwan's other daemons, and against an IKE daemon that is not strongSwan."""

import datetime
import re

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from scripts.hosts.gateway import DEBIAN_12, DEBIAN_13, LOG, PSK, gateway, site
from scripts.hosts.network import wait_until
from selftests.ipsec.transfer import transfer

pytest_plugins = ["selftests.ipsec.fixtures"]
pytestmark = [pytest.mark.kernels("uml"), pytest.mark.thorough]

CLIENTS = "charon-cmd strongswan-nm strongswan-starter strongswan-charon".split()
CLIENTS += ["libstrongswan-standard-plugins"]
CWC, GCM = "ESP:AES_CWC_16-128", "ESP:AES_GCM_16-128"
each_release = pytest.mark.parametrize("suite", [DEBIAN_12, DEBIAN_13])


def log_to_file(peer, daemon):
    log = f"filelog {{ file {{ path = {LOG}\n flush_line = yes\n lib = 2\n }} }}"
    peer.put("/etc/strongswan.d/log.conf", f"{daemon} {{ {log} }}\n")
    peer.put(LOG, "")


def self_signed(name):
    key = rsa.generate_private_key(65537, 2048)
    subject, now = x509.Name.from_rfc4514_string(f"CN={name}"), datetime.datetime.now()
    day = datetime.timedelta(days=1)
    builder = x509.CertificateBuilder(subject, subject, key.public_key(), 1, now - day, now + day)
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName(name)]), False)
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    return (
        builder.sign(key, hashes.SHA256()).public_bytes(pem).decode(),
        key.private_bytes(pem, serialization.PrivateFormat.TraditionalOpenSSL, plain).decode(),
    )


@each_release
@pytest.mark.parametrize("proposal", ["aes128cwc16", "aes128gcm16"])
def test_charon_cmd(net, suite, proposal):
    with gateway(net.west, suite, CLIENTS) as west, gateway(net.east) as east:
        for peer, release in (west, suite), (east, DEBIAN_12):
            peer.prepare(release)
            if "gcm" in proposal:
                peer.prefer()
        for owner in west, east:
            certificate, key = self_signed(f"{owner.name}.example.com")
            owner.put("/etc/swanctl/private/own.pem", key)
            for peer in west, east:
                peer.put(f"/etc/swanctl/x509/{owner.name}.pem", certificate)
        roaming = """remote_addrs = %any\n pools = one
            local { auth = pubkey\n certs = east.pem\n }
            remote { auth = pubkey\n certs = west.pem\n }"""
        pool = "pools { one { addrs = 10.1.0.9/32\n } }\n"
        child = f"esp_proposals = {proposal}\n remote_ts = dynamic\n start_action = none"
        east.start(site("east", child, roaming) + pool)

        log_to_file(west, "charon-cmd")
        west.sh(
            f"""cd /etc/swanctl
            charon-cmd --host 192.0.2.2 --profile ikev2-pub --esp-proposal {proposal} \\
                --identity west.example.com --remote-identity east.example.com \\
                --cert x509/west.pem --cert x509/east.pem --rsa private/own.pem >>{LOG} 2>&1 &"""
        )
        west.wait_for_log("established with SPIs")
        transfer(west, "10.1.0.9", east, east.site[4], size=20000)
        assert east.cipher() == CWC


@each_release
def test_charon_nm_loads_the_plugin_beside_its_own(net, suite):
    """Without NetworkManager it gets no further."""
    with gateway(net.west, suite, CLIENTS) as west:

        def loaded():
            log_to_file(west, "charon-nm")
            west.sh("/usr/lib/ipsec/charon-nm || true")
            return re.findall(r"plugin '(.*)': loaded successfully", west.log())

        before = loaded()
        west.prepare(suite)
        assert "kernel-netlink" in before and loaded() == [*before, "cwc"]


@pytest.mark.parametrize("esp", ["aes128gcm16!", "aes128cwc16-sha2_256-ecp256!"])
def test_ipsec_conf(net, esp):
    with gateway(net.west, DEBIAN_12, CLIENTS) as west, gateway(net.east) as east:
        for peer in west, east:
            peer.prepare(DEBIAN_12)
            peer.prefer()
        east.start(site("east", "esp_proposals = aes128gcm16-ecp256"))
        lines = f"""keyexchange=ikev2 authby=psk auto=start esp={esp}
            left=192.0.2.1 leftid=west.example.com leftsubnet=10.1.0.0/16
            right=192.0.2.2 rightid=east.example.com rightsubnet=10.2.0.0/16""".split()
        west.put("/etc/ipsec.conf", "\n\t".join(["conn site", *lines]) + "\n")
        west.put("/etc/ipsec.secrets", f": PSK 0x{PSK.hex()}\n")
        log_to_file(west, "charon")
        west.sh("/usr/lib/ipsec/starter --daemon charon --nofork >/dev/null 2>&1 &")
        west.wait_for_log("established with SPIs")
        transfer(west, west.site[4], east, east.site[4], size=20000)
        assert east.cipher() == CWC


def test_libreswan_gets_gcm(net):
    packages = "libreswan", "grep", "sed"
    with gateway(net.west) as west, gateway(net.east, DEBIAN_12, packages) as east:
        west.prepare(DEBIAN_12)
        west.prefer()
        west.start(site("west", "esp_proposals = aes128gcm16-ecp256\n start_action = none"))
        lines = """authby=secret esp=aes_gcm128-null;dh19 ike=aes128-sha2_256;dh19 esn=no
            left=192.0.2.2 leftid=@east.example.com leftsubnet=10.2.0.0/16 leftupdown=%disabled
            right=192.0.2.1 rightid=@west.example.com rightsubnet=10.1.0.0/16""".split()
        east.put("/etc/ipsec.conf", "\n\t".join(["conn site", *lines]) + "\n")
        east.put("/etc/ipsec.secrets", f"@east.example.com @west.example.com : PSK 0x{PSK.hex()}\n")
        east.sh(
            f"""mkdir -p /run/pluto /var/lib/ipsec/nss; cd /usr/libexec/ipsec
            touch /etc/hosts /etc/resolv.conf
            certutil -N -d sql:/var/lib/ipsec/nss --empty-password
            ./pluto --config /etc/ipsec.conf --nofork --stderrlog >{LOG} 2>&1 &
            until ./whack --listen; do kill -0 $!; sleep 0.1; done
            ./addconn site || {{ tail {LOG}; exit 1; }}"""
        )
        for initiate in west.initiate, lambda: east.sh("ipsec whack --name site --initiate"):
            initiate()
            transfer(west, west.site[4], east, east.site[4], size=20000)
            west.sh("swanctl --rekey --child site")
            wait_until(lambda: f"INSTALLED, TUNNEL, {GCM}/ECP_256\n" in west.sas(), "the rekeying")
            transfer(west, west.site[4], east, east.site[4], size=20000)
            west.sh("swanctl --terminate --ike east")
        assert "CWC" not in west.log()

# SPDX-License-Identifier: GPL-2.0-or-later
"""make demo runs to its end, and shows what it promises."""

import re
import subprocess

import pytest


@pytest.mark.kernels("6.12")
def test_demo(kernel, pytestconfig):
    command = ["make", "--silent", "demo"]
    output = subprocess.check_output(command, cwd=pytestconfig.rootpath, text=True)
    assert f"Linux {kernel}." in output
    assert len(set(re.findall(r"aead 'cwc\(aes\)' 0x([0-9a-f]{38}) 128", output))) == 2
    assert re.search(r"driver +: cwciv\(cwcesp-cwc-aes-", output)
    assert "3 packets transmitted, 3 received" in output
    sent, received = re.findall(r"([0-9a-f]{64})  -", output)[:2]
    assert sent == received
    assert re.search(r"SPI +00000001\n", output)
    assert "replay 0 failed 1" in output
    assert "INSTALLED, TUNNEL, ESP:AES_CWC_16-256" in output

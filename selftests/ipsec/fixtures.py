# SPDX-License-Identifier: GPL-2.0-or-later
"""A pytest plugin: test modules name it in pytest_plugins."""

from collections.abc import Iterator

import pytest

from selftests.ipsec.network import Network, two_hosts
from tools.guest import Guest


@pytest.fixture
def net(guest: Guest) -> Iterator[Network]:
    with two_hosts(guest) as network:
        yield network

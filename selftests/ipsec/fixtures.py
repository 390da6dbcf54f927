# SPDX-License-Identifier: GPL-2.0-or-later
"""A pytest plugin: test modules name it in pytest_plugins."""

from collections.abc import Iterator

import pytest

from scripts.guest import Guest
from scripts.hosts.network import Network, two_hosts


@pytest.fixture
def net(guest: Guest) -> Iterator[Network]:
    with two_hosts(guest) as network:
        yield network

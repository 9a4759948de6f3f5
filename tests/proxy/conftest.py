import contextlib

import pytest

from tests.proxy.process import Proxy


@pytest.fixture
def behind_proxy(tmp_path):
    """Start a mock upstream and the proxy before it; both end with the test."""
    with contextlib.ExitStack() as running:

        def start(upstream, *options, base=""):
            running.enter_context(upstream)
            return upstream, running.enter_context(Proxy(tmp_path / "proxy", upstream.url + base, *options))

        yield start

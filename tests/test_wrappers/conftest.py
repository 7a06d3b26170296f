from contextlib import ExitStack
from functools import cache

import pytest

from tests.test_wrappers.running import NAMES, http, serving


@pytest.fixture(scope="session")
def url_of():
    """The URL of a server with the default options, started when first asked for."""
    with ExitStack() as servers:
        yield cache(lambda name: servers.enter_context(serving(name)))


@pytest.fixture(params=NAMES)
def name(request):
    """Each server in turn. A module about one server overrides this."""
    return request.param


@pytest.fixture
def url(url_of, name):
    return url_of(name)


@pytest.fixture
def client(url):
    with http(url) as client:
        yield client

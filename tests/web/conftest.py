from uuid import uuid4

import httpx
import pytest

from tests.support.servers import installation
from tests.support.site import Site
from tests.web.contract import check_against_openapi


@pytest.fixture
def name():
    """Sets a test's tasks and sites apart from the others on a shared site."""
    return uuid4().hex[:12]


@pytest.fixture(scope="session")
def http(running_site):
    """A client of the shared site that holds every answer to the OpenAPI document."""
    hooks = {"response": [check_against_openapi]}
    with httpx.Client(base_url=running_site.url, timeout=30, trust_env=False, event_hooks=hooks) as client:
        yield client


@pytest.fixture(scope="package")
def own_site(servers, tmp_path_factory):
    """A worker and a sink for tests that would disturb others. Ended work leaves its live tables at once."""
    folder = tmp_path_factory.mktemp("own-site")
    with (
        installation(servers, folder / "data", retention=0.2, partitions=1) as settings,
        Site(settings, folder) as site,
    ):
        site.start("worker", "sink")
        site.http.event_hooks = {"response": [check_against_openapi]}
        yield site

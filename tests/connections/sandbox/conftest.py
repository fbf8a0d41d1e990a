import httpx
import pytest


@pytest.fixture(scope="session")
def http(figma_server):
    with httpx.Client(base_url=figma_server.url, trust_env=False) as client:
        yield client


@pytest.fixture
def api(figma, http):
    """Requests as the owner, unless given other headers."""

    def request(path, *, method="GET", headers=None, json=None, timeout=5, **params):
        headers = {"X-Figma-Token": figma.owner.token} if headers is None else headers
        return http.request(method, path, params=params or None, headers=headers, json=json, timeout=timeout)

    return request

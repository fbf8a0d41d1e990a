"""Linked designs through a real server and its job worker."""

import threading
import time

import httpx
import pytest

from aicoven.cli.demo import settings_for
from benchmarks.harness import START_SECONDS, installation
from connections.sandbox import faults, sample


def wait_until_imported(client):
    deadline = time.monotonic() + START_SECONDS
    while (design := client.get("designs").json()["designs"][0])["status"] == "importing":
        assert time.monotonic() < deadline, design
        time.sleep(0.1)
    assert design["status"] == "ready", design


@pytest.fixture
def place(figma):
    with installation(**settings_for(figma), FIGMA_TOKEN=figma.owner.token) as place:
        place.declare([figma.sample.link()])
        yield place


def test_an_import_outlives_a_killed_server_and_its_document_follows_the_design_and_the_choice(place, figma):
    headers, asked = {"Authorization": f"Bearer {place.create_key()}"}, threading.Event()
    figma.on_request("*/nodes", lambda *_: asked.set())
    figma.fail("*/nodes", faults.silence())
    with place.serve("--workers", "1") as server:
        linked = httpx.post(f"{server.url}/api/v1/designs", json={"link": figma.sample.link("1:2")}, headers=headers)
        assert asked.wait(START_SECONDS)
        server.kill()

    path = f"designs/{linked.json()['id']}"
    with (
        place.serve("--workers", "1") as server,
        httpx.Client(base_url=f"{server.url}/api/v1/", headers=headers, timeout=START_SECONDS) as client,
    ):
        wait_until_imported(client)
        figma.log.clear()
        assert sample.TITLE_TEXT in client.get(path).json()["markdown"]
        assert figma.log.count(tier=1) == 0

        version = figma.edit(sample.KEY, sample.TITLE, {"characters": "New wording"})
        document = client.get(path).json()
        assert (document["revision"], "New wording" in document["markdown"]) == (version, True)
        preview = document["previews"][0]["url"]
        assert httpx.get(preview).headers["Content-Type"] == "image/png"

        place.declare([])
        assert client.get(path).status_code == httpx.get(preview).status_code == 403

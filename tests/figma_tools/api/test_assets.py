import time
from datetime import timedelta
from unittest.mock import patch

import pytest
from django.test import Client
from django.utils import timezone

from aicoven.covens.keys import revoke_key
from connections import actions
from connections.models import Choice, Connection
from connections.sandbox import faults, sample
from figma_tools.store.models import Copy
from figma_tools.store.upkeep import prune_store


@pytest.fixture
def url(agent, figma):
    """Of an SVG."""
    answer = agent.call("export_assets", link=figma.sample.link(sample.ICON))
    figma.log.clear()
    return answer["data"]["assets"][0]["url"]


def test_an_svg_is_never_a_page_of_our_origin(url):
    response = Client().get(url)
    assert response.content.startswith(b"<svg")
    assert response["Content-Disposition"].startswith("attachment")
    assert "sandbox" in response["Content-Security-Policy"]
    assert response["X-Content-Type-Options"] == "nosniff"


def test_a_link_spends_no_file_read_even_after_an_edit(url, figma):
    before = Client().get(url).content
    figma.edit(sample.KEY, sample.ICON, {"opacity": 0.5})
    assert Client().get(url).content == before
    assert figma.log.by_tier() == {3: 2}


def test_a_link_works_while_figma_is_down(url, figma):
    figma.fail("*", faults.html(502))
    assert Client().get(url).status_code == 200


ENDINGS = {
    "the file is unchosen": lambda agent, owner, figma: actions.remove_choice(Choice.objects.get(), actor=owner),
    "the key is revoked": lambda agent, owner, figma: revoke_key(agent.key, actor=owner),
    "the account stops serving": lambda agent, owner, figma: actions.stop_serving(
        owner, Connection.objects.get().account
    ),
    "the account loses the file": lambda agent, owner, figma: figma.sample.users.clear(),
    "the token is revoked": lambda agent, owner, figma: figma.revoke(figma.owner.token),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_link_dies_when_the_gate_would_refuse(url, agent, owner, figma, ending):
    ENDINGS[ending](agent, owner, figma)
    for address in (url, f"{url.rpartition('/')[0]}/assets.zip"):
        assert Client().get(address).status_code in (401, 403, 404, 409)
    assert figma.log.count(tier=1) == 0


def test_a_link_expires(url):
    with patch("figma_tools.signed.time.time", return_value=time.time() + 16 * 60):
        assert Client().get(url).status_code == 404


def test_a_link_gives_only_its_own_files(url):
    base, _, name = url.rpartition("/")
    assert Client().get(f"{base}/other.html").status_code == 404
    assert Client().get(f"{base[:-2]}/{name}").status_code == 404


def test_the_files_go_once_no_link_can_ask_for_them(url, figma):
    Copy.objects.update(used_at=timezone.now() - timedelta(hours=2))
    prune_store()
    assert "repeat the call" in Client().get(url).json()["error"]["message"]
    assert Copy.objects.exists()
    assert figma.log.count(tier=1) == 0

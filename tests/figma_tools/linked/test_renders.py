import time

import pytest
from django.test import Client
from django.utils import timezone

from aicoven.covens.keys import revoke_key
from connections import actions
from connections.models import Choice
from connections.sandbox import faults, sample
from figma_tools import signed
from figma_tools.linked import previews
from figma_tools.linked.models import FailedRender
from tests.agents import Agent, connect
from tests.figma_tools.linked.linking import chosen_file, during, link, listed, node, page, read, unlink, work

RENDERS = "/v1/images/*"


def blank(id):
    return node(id, opacity=0)


def imported(agent, figma, owner, frames):
    design = link(agent, chosen_file(figma, owner, page("0:1", "Page", frames)).link())
    work()
    return design


def test_the_first_six_frames_are_drawn_in_one_request(agent, owner, figma):
    document = read(agent, imported(agent, figma, owner, [node(f"1:{number}") for number in range(8)]))
    assert [preview["node_id"] for preview in document["previews"]] == [f"1:{number}" for number in range(6)]
    assert document["renders"] == "stored"
    assert "- Pictures: stored (6 of 6). Only the first 6" in document["markdown"]
    assert figma.log.count(tier=1) == 2


@pytest.mark.parametrize(
    ("frames", "status", "words"),
    [([node("1:1"), blank("1:2")], "partly_stored", "partly stored (1 of 2)"), ([blank("1:2")], "none", "none")],
)
def test_a_frame_that_draws_nothing_is_named_and_not_asked_for_again(agent, owner, figma, frames, status, words):
    design = imported(agent, figma, owner, frames)
    figma.log.clear()
    document = read(agent, design)
    assert document["renders"] == status
    assert f"- Pictures: {words}. Nothing is drawn for 1:2." in document["markdown"]
    assert figma.log.count(tier=1) == 0


@pytest.mark.parametrize("fault", [faults.error(500), faults.rate_limit(60), faults.error(400, "Render timeout")])
def test_a_failed_render_fails_no_import_and_isnt_repeated_by_every_read(agent, owner, figma, fault):
    figma.fail(RENDERS, fault, times=None)
    design = imported(agent, figma, owner, [node("1:1")])
    assert listed(agent)[0]["status"] == "ready"
    figma.log.clear()
    document = read(agent, design)
    assert (document["renders"], document["freshness"], figma.log.count(tier=1)) == ("failed", "confirmed", 0)
    assert "- Pictures: failed. " in document["markdown"]


@pytest.mark.parametrize("occasion", ["time", "edit", "link"])
def test_a_failed_render_is_tried_again_in_time_after_an_edit_or_when_linked_again(agent, figma, occasion):
    figma.fail(RENDERS, faults.error(500), times=None)
    design = link(agent, figma.sample.link(sample.MOBILE))
    assert read(agent, design)["renders"] == "failed"
    figma.clear_faults()
    {
        "time": lambda: FailedRender.objects.update(retry_at=timezone.now()),
        "edit": lambda: figma.edit(sample.KEY, sample.TITLE, {"characters": "New"}),
        "link": lambda: link(agent, figma.sample.link(sample.MOBILE)),
    }[occasion]()
    assert read(agent, design)["renders"] == "stored"


def test_one_failed_download_loses_no_other_picture(agent, owner, figma):
    figma.fail("/images/*", faults.reply(404), skip=2, times=None)
    document = read(agent, imported(agent, figma, owner, [node(f"1:{number}") for number in range(3)]))
    assert (document["renders"], len(document["previews"])) == ("partly_stored", 2)
    assert "answered 404" in document["markdown"]


def test_without_storage_nothing_is_drawn_and_the_document_says_so(agent, figma, settings):
    settings.AICOVEN_STORE_MEGABYTES = 0
    document = read(agent, link(agent, figma.sample.link(sample.MOBILE)))
    assert (document["renders"], document["previews"], figma.log.count(RENDERS)) == ("no_storage", [], 0)
    assert "- Pictures: no storage configured" in document["markdown"]


def test_a_choice_removed_while_pictures_are_drawn_withholds_the_text_too(agent, figma):
    design = link(agent, figma.sample.link(sample.MOBILE))
    during(figma, RENDERS, Choice.objects.all().delete)
    assert agent.get(f"designs/{design}").json()["error"]["kind"] == "not_chosen"


@pytest.fixture
def preview(agent, owner, member, figma):
    """A fellow member's key, the design, and its preview link."""
    connect(member, figma.member.token)
    reader = Agent(member)
    document = read(reader, link(reader, figma.sample.link(sample.MOBILE)))
    assert document["previews"][0]["url"] in document["markdown"]
    figma.log.clear()
    return reader, document["id"], document["previews"][0]["url"]


def test_a_preview_link_needs_no_key_and_serves_the_stored_picture(preview, figma):
    response = Client().get(preview[2])
    assert (response["Content-Type"], response.content[1:4]) == ("image/png", b"PNG")
    assert (response["Cache-Control"], response["X-Content-Type-Options"]) == ("no-store", "nosniff")
    assert "sandbox" in response["Content-Security-Policy"]
    assert len(figma.log) == figma.log.count("*/meta") == 1


@pytest.mark.parametrize("end", ["choice", "key", "membership", "connection", "link", "time"])
def test_a_preview_link_ends_at_once_with_what_it_rests_on(preview, owner, member, figma, monkeypatch, end):
    reader, design, address = preview
    later = time.time() + signed.LIFETIME_MINUTES * 60
    {
        "choice": lambda: actions.remove_choice(Choice.objects.get(), actor=owner),
        "key": lambda: revoke_key(reader.key, actor=owner),
        "membership": member.delete,
        "connection": lambda: actions.stop_serving(member, member.user.accounts.get()),
        "link": lambda: unlink(reader, design),
        "time": lambda: monkeypatch.setattr(time, "time", lambda: later),
    }[end]()
    assert Client().get(address).status_code in (401, 403, 404, 409)
    assert len(figma.log) == 0


def test_a_preview_link_ends_when_figma_takes_the_file_away(preview, figma):
    figma.sample.users = {figma.owner}
    assert Client().get(preview[2]).status_code in (403, 404)


def test_a_preview_link_that_was_cut_short_is_dead(preview):
    assert "incomplete" in Client().get(preview[2][:-2]).json()["error"]["message"]


def test_a_preview_link_never_has_anything_drawn_and_has_only_so_many_uses(preview, figma):
    figma.edit(sample.KEY, sample.TITLE, {"characters": "New"})
    messages = [Client().get(preview[2]).json()["error"]["message"] for _ in range(previews.USES + 5)]
    assert "design has changed" in messages[0]
    assert "has had its 10 uses" in messages[-1]
    assert len(figma.log) == figma.log.count("*/meta") == previews.USES


def test_only_a_raster_picture_is_shown_in_place():
    assert signed.download_response(b"", "image/png", "a.png")["Content-Disposition"].startswith("inline")
    assert signed.download_response(b"", "image/svg+xml", "a.svg")["Content-Disposition"].startswith("attachment")

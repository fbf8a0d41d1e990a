import time

import pytest

from aicoven import errors
from connections.links import FileLink, ShortLink
from connections.refusals import TokenRefused
from connections.sandbox import faults
from connections.sandbox.zeplin import sample
from connections.zeplin.client import ZeplinClient, every_page, resolve_short_link


@pytest.fixture
def client(zeplin):
    return ZeplinClient(zeplin.url, zeplin.owner.token)


def test_a_token_identifies_its_account_and_stays_out_of_repr(zeplin, client):
    assert (client.me().id, client.me().handle) == (zeplin.owner.id, "owner")
    assert zeplin.owner.token not in repr(client)


@pytest.mark.parametrize(("screens", "requests"), [(0, 1), (99, 1), (100, 2), (230, 3)])
def test_a_list_is_read_to_its_end(zeplin, client, screens, requests):
    project = zeplin.add_project("Large")
    ids = [project.add_screen(f"Screen {number}").id for number in range(screens)]
    assert [screen.id for screen in every_page(lambda offset: client.screens(project.id, offset=offset))] == ids
    assert len(zeplin.log) == requests


def test_an_unreadable_item_does_not_end_a_list(zeplin, client):
    project = zeplin.add_project("Large")
    screens = [project.add_screen(f"Screen {number}") for number in range(102)]
    screens.pop(3).id = {}
    listed = every_page(lambda offset: client.screens(project.id, offset=offset))
    assert [screen.id for screen in listed] == [screen.id for screen in screens]


def test_a_list_that_never_ends_is_cut():
    assert len(every_page(lambda offset: [offset] * 100, limit=250)) == 250


def test_components_and_tokens_include_the_linked_styleguide_under_their_own_names(zeplin, client):
    assert [one.name for one in client.components(sample.ID)] == ["Sailing", "Button", "Tag"]
    assert [one.name for one in client.components(sample.ID, zeplin.sample.screens[0].id)] == ["Sailing", "Button"]
    assert {"Buoy", "Muted Ink"} <= set(client.design_tokens(sample.ID, shape=dict)["colors"])


def test_each_refusal_has_its_own_error(zeplin, client):
    with pytest.raises(errors.NotFound, match="isn't a member"):
        ZeplinClient(zeplin.url, zeplin.outsider.token).project(sample.ID)
    zeplin.sample.versions_closed_to.add(zeplin.owner)
    with pytest.raises(errors.Forbidden, match="role"):
        client.screen_version(sample.ID, zeplin.sample.screens[0].id, shape=dict)
    zeplin.sample.archived = True
    for call in (client.project, client.screens):
        with pytest.raises(errors.Forbidden, match="archived"):
            call(sample.ID)
    zeplin.revoke(zeplin.owner.token)
    with pytest.raises(TokenRefused, match="Zeplin"):
        client.me()


@pytest.mark.parametrize("fault", [faults.html(200), faults.html(401), faults.reply(500, {"message": "<b>"})])
def test_a_proxys_page_or_an_outage_never_ends_the_token(zeplin, client, fault):
    zeplin.fail("*", fault)
    with pytest.raises(errors.Unreachable, match=r"^[^<]*$"):
        client.me()


@pytest.mark.parametrize(("ahead", "unit", "wait"), [(30, 1, 30), (30, 1000, 30), (-5, 1, 1), (9999, 1, 60)])
def test_the_reset_time_is_read_in_seconds_or_milliseconds(zeplin, client, monkeypatch, ahead, unit, wait):
    now = int(time.time())
    monkeypatch.setattr(time, "time", lambda: now)
    zeplin.fail("*", faults.reply(429, {}, {"Zeplin-RateLimit-Reset": str((now + ahead) * unit)}))
    with pytest.raises(errors.RateLimited) as caught:
        client.me()
    assert caught.value.retry_after == wait


def test_an_id_holding_a_path_is_refused_before_any_request(zeplin, client):
    with pytest.raises(errors.InvalidRequest):
        client.screen(sample.ID, "../../users/me")
    assert not zeplin.log


def test_a_short_link_is_resolved_without_a_token_from_json_or_a_redirect(zeplin):
    screen, short = zeplin.sample.screens[0], ShortLink(sample.SHORT_CODE)
    zeplin.fail("/short/*", faults.reply(302, headers={"Location": screen.link}))
    expected = FileLink(sample.ID, screen.id, vendor="zeplin")
    assert resolve_short_link(zeplin.url, short) == resolve_short_link(zeplin.url, short) == expected
    assert [request.token_sent for request in zeplin.log] == [False, False]


@pytest.mark.parametrize("target", ["https://zpl.io/again", f"https://www.figma.com/design/{'K' * 22}", "/login"])
def test_a_short_link_that_leads_elsewhere_is_refused_and_not_followed(zeplin, target):
    zeplin.short_links["odd"] = target
    with pytest.raises(errors.InvalidRequest):
        resolve_short_link(zeplin.url, ShortLink("odd"))
    assert len(zeplin.log) == 1


def test_an_unknown_short_link_is_not_found(zeplin):
    with pytest.raises(errors.NotFound):
        resolve_short_link(zeplin.url, ShortLink("unknown"))

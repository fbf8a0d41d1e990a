import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from aicoven.covens.models import Coven, Membership
from connections import actions, config
from connections.models import Account, Choice
from tests.agents import connect
from tests.connections.signing_in import database_as_text, offer_sign_in, sign_in

DECLARED = b"""
secrets: {token: "${ACME_TOKEN}"}
design_sources: {studio: {vendor: figma, auth: token, owner: owner}}
covens:
  studio: {owners: owner, members: member, design_sources: studio, choices: "https://figma.com/files/folder/555"}
"""


@pytest.fixture(autouse=True)
def signed_in(client, owner):
    client.force_login(owner.user)


@pytest.fixture
def account(owner, figma):
    return connect(owner, figma.owner.token)


def url(name, coven, *more):
    return reverse(f"connections:{name}", args=[coven.pk, *more])


def owners_changes(client, coven, choice, link):
    """The status of each request that only an owner may make."""
    return {
        client.post(url("choose", coven), {"link": link}).status_code,
        client.get(url("choose_confirm", coven), {"link": link}).status_code,
        client.post(url("remove_choice", coven, choice.pk)).status_code,
        client.post(url("set_level", coven), {"level": "comment"}).status_code,
        client.post(url("switch_signing", coven)).status_code,
    }


def account_changes(client, coven, account):
    names = ("replace_token", "sign_in_again", "disconnect")
    urls = [url("switch_account", coven, account.pk), *(reverse(f"connections:{n}", args=[account.pk]) for n in names)]
    return {client.post(each, {"on": "true"}).status_code for each in urls}


def test_a_new_coven_says_that_agents_can_open_nothing_and_offers_to_connect(client, coven):
    page = client.get(url("coven", coven)).text
    assert "can open no Figma file" in page
    assert f"/settings/apps/figma/token/?coven={coven.pk}" in page
    assert 'value="read" checked' in page


@pytest.mark.parametrize(("who", "status"), [("member", 403), ("outsider", 404), (None, 302)])
def test_only_an_owner_changes_the_coven_or_has_a_link_looked_up(client, request, account, owner, figma, who, status):
    choice = actions.choose(owner, figma.folder.link)
    client.logout()
    if who:
        visitor = request.getfixturevalue(who)
        connect(visitor, figma.member.token)
        client.force_login(visitor.user)
    before = database_as_text()
    figma.log.clear()
    assert owners_changes(client, owner.coven, choice, figma.sample.link()) == {status}
    assert account_changes(client, owner.coven, account) == {404 if who else 302}
    assert database_as_text() == before
    assert len(figma.log) == 0


def test_a_choice_of_another_coven_is_not_found(client, coven, outsider, figma):
    connect(outsider, figma.owner.token)
    choice = actions.choose(outsider, figma.sample.link())
    assert client.post(url("remove_choice", coven, choice.pk)).status_code == 404


def test_what_the_operator_declares_is_read_only(client, coven, member, figma, monkeypatch):
    monkeypatch.setenv("ACME_TOKEN", figma.owner.token)
    config.apply(DECLARED)
    studio, source = Coven.objects.get(slug="studio"), Account.objects.get()
    assert owners_changes(client, studio, Choice.objects.get(), figma.sample.link()) == {403}
    assert account_changes(client, studio, source) == account_changes(client, coven, source) == {403}
    assert client.post(url("switch_agreement", studio), {"on": "true"}).status_code == 403
    assert "The operator declares this coven" in client.get(url("coven", studio)).text
    assert "Declared by the operator" not in client.get(url("coven", coven)).text
    assert config.apply(DECLARED) == []


def test_a_member_of_a_declared_coven_still_decides_about_their_own_account(client, member, figma, monkeypatch):
    monkeypatch.setenv("ACME_TOKEN", figma.owner.token)
    config.apply(DECLARED)
    studio, own = Coven.objects.get(slug="studio"), actions.connect_token(member.user, "figma", figma.member.token)
    client.force_login(member.user)
    client.post(url("switch_account", studio, own.pk), {"on": "true"})
    client.post(url("switch_agreement", studio), {"on": "true"})
    assert own.connections.get().member == Membership.objects.get(allows_comments=True, coven=studio)


def test_confirming_shows_figmas_name_and_folder_and_chooses_nothing_yet(client, coven, account, figma):
    link = f"https://www.figma.com/design/{figma.sample.key}/Harmless-looking"
    page = client.get(url("choose_confirm", coven), {"link": link}).text
    assert figma.sample.name in page
    assert figma.folder.name in page
    assert "Harmless" not in page
    assert not Choice.objects.exists()
    assert figma.log.count(tier=1) == 0
    client.post(url("choose", coven), {"link": link})
    assert "already chosen" in client.get(url("choose_confirm", coven), {"link": link}).text


@pytest.mark.parametrize(
    ("link", "error"), [("", "Paste a link"), ("hello", "not a Figma"), ("A" * 22, "no such file")]
)
def test_a_refused_link_stays_in_its_field_with_the_reason(client, coven, account, link, error):
    form = client.post(url("choose", coven), {"link": link}).context["form"]
    assert form["link"].value() == link
    assert error in form.errors["link"][0]


def test_on_a_sign_in_projects_are_refused_with_an_offer_and_listed_as_not_reached(
    client, account, owner, figma, settings
):
    offer_sign_in(settings, figma)
    actions.choose(owner, figma.folder.link)
    assert "Not reached" not in client.get(url("coven", owner.coven)).text
    sign_in(owner, figma, figma.owner)
    page = client.post(url("choose", owner.coven), {"link": figma.folder.link}).text
    expected = ["Projects need a personal access token", "Use a Personal Access Token…", "Not reached", "added to it"]
    assert [text for text in [*expected, figma.folder.name] if text not in page] == []


def test_a_token_pasted_as_a_link_is_not_shown_again(client, coven, account, figma):
    page = client.post(url("choose", coven), {"link": figma.owner.token}).text
    assert "not a Figma or Zeplin link" in page
    assert figma.owner.token not in page


def test_names_from_figma_stay_text(client, coven, account, figma):
    link = figma.add_file(name='"><b>Bold').link()
    pages = [
        client.get(url("choose_confirm", coven), {"link": link}).text,
        client.post(url("choose", coven), {"link": link}, follow=True).text,
        client.get(reverse("connections:disconnect", args=[account.pk])).text,
    ]
    assert all("&lt;b&gt;Bold" in page and "<b>" not in page for page in pages)


def test_switches_set_a_state_so_a_second_click_changes_nothing(client, owner, account):
    for _ in range(2):
        client.post(url("switch_signing", owner.coven), {"on": "false"})
        client.post(url("switch_agreement", owner.coven), {"on": "true"})
        client.post(url("switch_account", owner.coven, account.pk))
    owner = Membership.objects.get(pk=owner.pk)
    assert (owner.coven.signs_comments, owner.allows_comments, owner.connections.count()) == (False, True, 0)
    assert owner.coven.entries.filter(action__in=["signing.changed", "posting.allowed"]).count() == 2


def test_an_unknown_level_is_a_bad_request(client, coven):
    assert client.post(url("set_level", coven), {"level": "admin"}).status_code == 400


def test_queries_do_not_grow_with_accounts_or_choices(client, owner, account, figma):
    def counts():
        for page in (url("coven", owner.coven), "/settings/apps/", f"/settings/apps/{account.pk}/disconnect/"):
            with CaptureQueriesContext(connection) as queries:
                assert client.get(page).status_code == 200
            yield len(queries)

    actions.choose(owner, figma.sample.link())
    few = list(counts())
    for number in range(3):
        connect(owner, figma.add_user(f"User {number}").token)
        actions.choose(owner, figma.add_file().link())
    assert list(counts()) == few

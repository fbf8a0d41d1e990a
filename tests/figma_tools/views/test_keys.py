import json
import tomllib
from datetime import timedelta
from uuid import UUID

import pytest
from django.contrib.sessions.models import Session
from django.utils import timezone
from pytest_django.asserts import assertContains, assertNotContains

from aicoven.covens.keys import create_key, find_key
from aicoven.covens.models import ApiKey, AuditEntry, Coven, KeyKind
from figma_tools.views.clients import clients_for
from tests.agents import Agent, connect
from tests.pages import signed_in, url


def new_key(client, member, **fields):
    return signed_in(client, member).post(url("tools:new_key", member), {"name": "Laptop", **fields})


def test_a_key_is_shown_once_and_kept_nowhere(client, owner):
    page = new_key(client, owner)
    secret = page.context["secret"]

    assertContains(page, secret)
    assert "no-store" in page["Cache-Control"]
    assert find_key(secret).member == owner
    kept = [*ApiKey.objects.values(), *AuditEntry.objects.values(), Session.objects.get().get_decoded(), client.cookies]
    assert secret not in str(kept)
    assertNotContains(client.get(url("tools:keys", owner)), secret)


def test_a_key_keeps_its_expiry_and_limits(client, agent, owner):
    page = new_key(client, owner, expires_at=30, calls_per_minute=5, page_chars=8000, tools=["list_files"])
    key, agent.secret = page.context["key"], page.context["secret"]

    assert (key.calls_per_minute, key.page_chars) == (5, 8000)
    assert timedelta(days=29) < key.expires_at - timezone.now() <= timedelta(days=30)
    assert agent.tool_names() == ["list_files"]


@pytest.mark.parametrize(
    "bad",
    [
        {"name": " "},
        {"kind": "loop"},
        {"kind": "grant"},
        {"calls_per_minute": 601},
        {"calls_per_minute": 0},
        {"page_chars": 10},
        {"tools": ["rm"]},
        {"expires_at": -1},
    ],
)
def test_a_bad_field_gets_its_own_error_and_no_key(client, member, bad):
    page = new_key(client, member, **bad)
    assert page.context["form"].errors.keys() == bad.keys()
    assertContains(page, "errorlist")
    assert not ApiKey.objects.exists()


def test_a_member_can_have_only_so_many_keys(client, owner, monkeypatch):
    monkeypatch.setattr("figma_tools.views.keys.MAX_KEYS", 1)
    new_key(client, owner)
    assertContains(new_key(client, owner), "Revoke one first")
    assert ApiKey.objects.count() == 1


def test_an_owner_sees_and_revokes_every_key_and_a_member_only_their_own(client, owner, member):
    owners, _ = create_key(owner, name="The owner’s")
    grant, _ = create_key(member, name="claude.ai", kind=KeyKind.GRANT)

    assert list(signed_in(client, member).get(url("tools:keys", member)).context["keys"]) == [grant]
    assert client.post(url("tools:revoke_key", member, owners.pk)).status_code == 404

    page = signed_in(client, owner).post(url("tools:revoke_key", owner, grant.pk), follow=True)
    assert (list(page.context["keys"]), list(page.context["ended"])) == ([owners], [grant])


def test_a_revoked_key_is_refused_on_its_next_call(client, agent, owner):
    agent.call("list_files")
    signed_in(client, owner).post(url("tools:revoke_key", owner, agent.key.pk))
    assert agent.fail("list_files")["kind"] == "unauthenticated"


def test_a_loop_key_acts_as_a_member_only_while_their_switch_is_on(client, agent, owner, member, figma):
    connect(member, figma.member.token)
    loop = Agent(owner, kind=KeyKind.LOOP)
    assert loop.post("runs", {"member": "member"}).status_code == 403

    signed_in(client, member).post(url("tools:allow_loops", member), {"allowed": "yes"})
    loop.start_run(member="member")
    loop.call("list_files")

    client.post(url("tools:allow_loops", member), {"allowed": "no"})
    assert loop.fail("list_files")["kind"] == "forbidden"


@pytest.mark.parametrize(("name", "server"), [('Acme "$(x)"', "aicoven-acme-x"), ("設計", "aicoven-0000")])
def test_the_snippets_parse_whatever_the_coven_is_called(coven, settings, name, server):
    coven.name = name
    coven.pk = UUID(int=0)
    snippets = {client.name: client.snippet for client in clients_for(coven, "acv_k")}
    address, headers = f"{settings.AICOVEN_URL}/mcp", {"Authorization": "Bearer acv_k"}

    assert json.loads(snippets["Cursor"]) == {"mcpServers": {server: {"url": address, "headers": headers}}}
    assert json.loads(snippets["VS Code"])["servers"][server] == {"type": "http", "url": address, "headers": headers}
    assert tomllib.loads(snippets["Codex"])["mcp_servers"][server] == {"url": address, "http_headers": headers}
    assert f" {server} {address} " in snippets["Claude Code"]
    assert snippets["claude.ai"] == snippets["ChatGPT"] == address


@pytest.mark.parametrize("names", [("設計", "商店"), ("Northwind Traders Group Web", "Northwind Traders Group App")])
def test_the_snippet_of_one_coven_does_not_replace_that_of_another(names):
    covens = [Coven(id=UUID(digit * 32), name=name) for digit, name in zip("12", names, strict=True)]
    assert clients_for(covens[0])[0].snippet != clients_for(covens[1])[0].snippet

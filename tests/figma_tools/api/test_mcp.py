import base64

import pytest
from django.test import Client
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from mcp_types import _v2025_11_25, _v2026_07_28

from aicoven.covens.keys import revoke_key
from aicoven.covens.models import AuditEntry, Level
from connections import actions
from connections.sandbox import sample
from figma_tools.api.envelope import MAX_BATCH
from figma_tools.api.mcp import INSTRUCTIONS
from tests.figma_tools.api.speakers import CAPABILITIES_KEY, HANDSHAKE, STATELESS, VERSION_KEY, Speaker, request_for

TYPES = {STATELESS: _v2026_07_28, HANDSHAKE: _v2025_11_25}
PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
NOTIFICATION = {"jsonrpc": "2.0", "method": "notifications/initialized"}


@pytest.fixture(params=[STATELESS, HANDSHAKE])
def mcp(request, agent):
    return Speaker(agent, request.param)


def failure(response):
    return response.status_code, response.json()["error"]["code"]


def test_tools_are_those_of_rest_with_titles_and_hints(mcp, agent, owner):
    actions.set_level(owner, Level.COMMENT)
    listed = TYPES[mcp.version].ListToolsResult.model_validate(mcp.result("tools/list")).tools
    assert [tool.name for tool in listed] == agent.tool_names()
    assert all(tool.title and tool.output_schema is None for tool in listed)
    assert [tool.name for tool in listed if not tool.annotations.read_only_hint] == ["add_comment"]


def test_the_list_follows_the_level_at_once(mcp, owner):
    assert "add_comment" not in mcp.tool_names()
    actions.set_level(owner, Level.COMMENT)
    assert "add_comment" in mcp.tool_names()


def test_a_call_gives_the_text_and_pictures_of_rest_and_no_structured_content(mcp, agent, figma):
    link = figma.sample.link(sample.BUTTON)
    agent.call("render_frame", link=link)
    over_rest, result = agent.call("render_frame", link=link), mcp.call("render_frame", link=link)
    TYPES[mcp.version].CallToolResult.model_validate(result)
    assert "structuredContent" not in result
    assert result["content"] == [
        {"type": "text", "text": over_rest["text"]},
        {"type": "image", "mimeType": "image/png", "data": over_rest["images"][0]["data"]},
    ]


def test_a_refusal_is_a_result_with_its_kind_and_remedy(mcp, figma):
    result = mcp.call("read_comments", link=figma.add_file(None).link())
    assert result["isError"]
    assert result["content"][0]["text"].startswith("not_chosen: ")
    assert "Connections page" in result["content"][0]["text"]
    assert len(figma.log) == 0


def test_bad_arguments_are_told_to_the_model(mcp):
    assert mcp.text("read_comments").startswith("invalid_request: link")


def test_an_unknown_tool_is_invalid_params_and_is_recorded(mcp):
    assert failure(mcp.ask("tools/call", name="paint")) == (200, -32602)
    assert AuditEntry.objects.get(tool="paint").outcome == "not_found"


def test_calls_are_runs_of_their_own_unless_the_header_names_one(mcp, agent):
    mcp.call("list_files"), mcp.call("list_files")
    run = agent.start_run()
    mcp.call("list_files")
    first, second, third = (str(entry.run_id) for entry in AuditEntry.objects.filter(tool="list_files").order_by("id"))
    assert first != second
    assert third == run["id"]


def test_an_unknown_run_is_named_in_a_list_and_in_a_call(mcp, agent):
    agent.run = "gone"
    response = mcp.ask("tools/list")
    assert (response.status_code, response.json()["error"]["data"]["kind"]) == (200, "not_found")
    assert mcp.text("list_files").startswith("not_found: This key has no such run")


@pytest.mark.parametrize("method", ["server/discover", "initialize", "ping", "tools/list", "tools/call"])
def test_a_revoked_key_is_challenged_whatever_it_asks(mcp, agent, owner, method):
    revoke_key(agent.key, actor=owner)
    response = mcp.ask(method, name="list_files", protocolVersion=HANDSHAKE)
    assert response.status_code == 401
    assert response["WWW-Authenticate"].startswith("Bearer")


def test_a_browser_session_is_no_key(owner, client):
    client.force_login(owner.user)
    assert client.post("/mcp", {}, content_type="application/json").status_code == 401


def test_a_caller_may_discover_and_then_shake_hands(agent):
    found = _v2026_07_28.DiscoverResult.model_validate(Speaker(agent).result("server/discover"))
    assert {STATELESS, HANDSHAKE} <= set(found.supported_versions)
    response = Speaker(agent, HANDSHAKE).ask("initialize", protocolVersion=HANDSHAKE)
    assert _v2025_11_25.InitializeResult.model_validate(response.json()["result"]).instructions == found.instructions
    assert "Mcp-Session-Id" not in response
    assert len(INSTRUCTIONS) <= 512


@pytest.mark.parametrize(
    ("offered", "agreed"),
    [("2025-03-26", "2025-03-26"), ("2025-06-18", "2025-06-18"), (STATELESS, HANDSHAKE), ("1.0", HANDSHAKE)],
)
@pytest.mark.parametrize("with_header", [False, True])
def test_the_handshake_agrees_on_a_version_that_has_one(agent, offered, agreed, with_header):
    body = {"jsonrpc": "2.0", "id": "a", "method": "initialize", "params": {"protocolVersion": offered}}
    answer = Speaker(agent).post(body, {"MCP-Protocol-Version": offered if with_header else None}).json()
    assert (answer["id"], answer["result"]["protocolVersion"]) == ("a", agreed)


def test_a_notification_is_accepted_and_runs_nothing(mcp):
    body, headers = request_for(mcp.version, "tools/call", {"name": "list_files"})
    del body["id"]
    response = mcp.post(body, headers)
    assert (response.status_code, response.content) == (202, b"")
    assert not AuditEntry.objects.filter(tool="list_files")


@pytest.mark.parametrize(
    ("body", "code"),
    [
        (b"", -32700),
        (b'{"jsonrpc": "2.0"', -32700),
        (b'"\xff"', -32700),
        pytest.param(b"[" * 100_000, -32700, id="deep"),
        (b"[]", -32600),
        (b'{"jsonrpc": "1.0", "id": 1, "method": "ping"}', -32600),
        (b'{"jsonrpc": "2.0", "id": null, "method": "ping"}', -32600),
        (b'{"jsonrpc": "2.0", "id": 1, "method": 5}', -32600),
        (b'{"jsonrpc": "2.0", "id": 1, "method": "ping", "params": [1]}', -32600),
    ],
)
def test_a_bad_envelope_gets_its_code(agent, body, code):
    assert failure(Speaker(agent).post(body)) == (400, code)


@pytest.mark.parametrize("version", [None, "2025-03-26"])
def test_each_request_of_a_batch_gets_its_own_answer(agent, figma, version):
    call = PING | {"id": "a", "method": "tools/call", "params": {"name": "list_files"}}
    batch = [PING, NOTIFICATION, [PING], PING | {"id": 2, "method": "resources/list"}, call]
    response = Speaker(agent).post(batch, {"MCP-Protocol-Version": version})
    assert response.status_code == 200
    answers = [(answer["id"], answer.get("error", {}).get("code")) for answer in response.json()]
    assert answers == [(1, None), (None, -32600), (2, -32601), ("a", None)]
    assert figma.sample.key in response.json()[-1]["result"]["content"][0]["text"]


def test_a_batch_of_notifications_has_no_answer(agent):
    response = Speaker(agent).post([NOTIFICATION] * 2)
    assert (response.status_code, response.content) == (202, b"")


@pytest.mark.parametrize(("version", "size"), [("2025-06-18", 1), (STATELESS, 1), (None, MAX_BATCH + 1)])
def test_a_batch_is_refused_in_later_revisions_and_when_too_long(agent, version, size):
    assert failure(Speaker(agent).post([PING] * size, {"MCP-Protocol-Version": version})) == (400, -32600)


@pytest.mark.parametrize("message", [PING, NOTIFICATION])
def test_a_revoked_keys_batch_is_challenged(agent, owner, message):
    revoke_key(agent.key, actor=owner)
    response = Speaker(agent).post([message])
    assert (response.status_code, response["WWW-Authenticate"][:6]) == (401, "Bearer")


@pytest.mark.parametrize("name", ["MCP-Protocol-Version", "Mcp-Method", "Mcp-Name"])
@pytest.mark.parametrize("value", [None, HANDSHAKE, "=?base64?!?="])
def test_a_header_that_is_missing_or_differs_from_the_body_is_refused(agent, name, value):
    body, headers = request_for(STATELESS, "tools/call", {"name": "list_files"})
    response = Speaker(agent).post(body, headers | {name: value})
    assert failure(response) == (400, -32020)
    assert response.json()["id"] == body["id"]


def test_a_name_may_come_in_base64(agent):
    body, headers = request_for(STATELESS, "tools/call", {"name": "list_files"})
    headers["Mcp-Name"] = f"=?base64?{base64.b64encode(b'list_files').decode()}?="
    assert Speaker(agent).post(body, headers).json()["result"]["isError"] is False


@pytest.mark.parametrize("missing", [VERSION_KEY, CAPABILITIES_KEY])
def test_a_stateless_request_must_say_its_version_and_capabilities(agent, missing):
    body, headers = request_for(STATELESS, "tools/list", {})
    del body["params"]["_meta"][missing]
    assert failure(Speaker(agent).post(body, headers)) == (400, -32602)


@pytest.mark.parametrize("version", ["2099-01-01", "1999-01-01"])
def test_an_unknown_version_is_told_the_known_ones(agent, version):
    response = Speaker(agent, version).ask("tools/list")
    assert failure(response) == (400, -32022)
    assert response.json()["error"]["data"]["requested"] == version
    assert STATELESS in response.json()["error"]["data"]["supported"]


def test_an_unknown_method_is_a_404_only_where_that_ends_no_session(agent):
    assert failure(Speaker(agent).ask("ping")) == (404, -32601)
    assert failure(Speaker(agent, HANDSHAKE).ask("resources/list")) == (200, -32601)


@pytest.mark.parametrize(("origin", "status"), [("http://testserver", 200), ("https://a.example", 403), ("null", 403)])
def test_only_our_own_origin_may_call(mcp, origin, status):
    body, headers = request_for(mcp.version, "tools/list", {})
    assert mcp.post(body, headers | {"Origin": origin}).status_code == status


@pytest.mark.parametrize("method", ["GET", "DELETE", "PUT"])
def test_only_post_is_allowed(agent, method):
    response = Client().generic(method, "/mcp", headers=agent.headers)
    assert (response.status_code, response["Allow"]) == (405, "POST")


def test_a_trailing_slash_changes_nothing(agent):
    assert Client().post("/mcp/", PING, content_type="application/json", headers=agent.headers).json()["result"] == {}


WORDS = st.sampled_from(["name", "arguments", "_meta", "protocolVersion", VERSION_KEY, "list_files", STATELESS, "\0"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | WORDS, lambda inner: st.lists(inner) | st.dictionaries(WORDS, inner)
)


@settings(derandomize=True, max_examples=60, deadline=None, suppress_health_check=list(HealthCheck))
@given(method=st.sampled_from(["initialize", "tools/list", "tools/call"]), params=st.dictionaries(WORDS, VALUES))
def test_any_parameters_get_a_json_rpc_answer(mcp, method, params):
    body, headers = request_for(mcp.version, method, {})
    answer = mcp.post(body | {"params": body["params"] | params}, headers).json()
    assert answer["id"] == body["id"]
    assert ("result" in answer) != ("error" in answer)

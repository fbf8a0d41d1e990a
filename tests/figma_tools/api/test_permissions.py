"""Every API route and tool, for an owner, a member, an outsider and nobody. A new one fails until it is listed."""

import re
from urllib.parse import urlsplit

import pytest
from django.test import Client

from aicoven.covens.keys import revoke_key
from aicoven.covens.models import Level
from connections import actions
from connections.sandbox import sample
from figma_tools.api import urls
from figma_tools.registry import TOOLS
from tests.agents import Agent, connect
from tests.figma_tools.api.calls import sample_calls
from tests.figma_tools.api.speakers import Speaker

CAST = ("owner", "member", "outsider", "nobody")
FRAME = f"https://www.figma.com/design/{sample.KEY}?node-id={sample.BUTTON}"
PING = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}

# For each route: the method, the path, the body, and the status that each of the cast gets.
# The run, the design and the links are the owner's.
ROUTES = {
    "mcp": [("POST", "/mcp", PING, (200, 200, 200, 401))],
    "mcp/": [("POST", "/mcp/", PING, (200, 200, 200, 401))],
    "tools": [("GET", "/api/v1/tools", None, (200, 200, 200, 401))],
    "tool": [("POST", "/api/v1/tools/read_file", {"link": FRAME}, (200, 200, 403, 401))],
    "runs": [("POST", "/api/v1/runs", {}, (201, 201, 201, 401))],
    "run_events": [("GET", "/api/v1/runs/{run}/events", None, (200, 404, 404, 401))],
    "references": [("POST", "/api/v1/references", {"text": FRAME}, (200, 200, 200, 401))],
    "designs": [
        ("GET", "/api/v1/designs", None, (200, 200, 200, 401)),
        ("POST", "/api/v1/designs", {"link": FRAME, "task": "T-1"}, (200, 200, 403, 401)),
    ],
    "design": [
        ("GET", "/api/v1/designs/{design}", None, (200, 200, 404, 401)),
        ("DELETE", "/api/v1/designs/{design}", None, (204, 204, 404, 401)),
    ],
    "task_archive": [("GET", "/api/v1/tasks/T-1/archive", None, (200, 200, 404, 401))],
    # Whoever holds one of these acts as the key that made it.
    "preview": [("GET", "{preview}", None, (200,) * 4), ("GET", "/api/v1/links/preview/x", None, (404,) * 4)],
    "download": [("GET", "{download}", None, (200,) * 4), ("GET", "/api/v1/links/files/x/a.svg", None, (404,) * 4)],
    "schema": [("GET", "/api/v1/schema", None, (200,) * 4)],
    "docs": [("GET", "/api/v1/docs", None, (200,) * 4)],
    "^api(?:/|$)": [("GET", "/api/v1/other", None, (404,) * 4)],
}

# What each tool gives the outsider, whose own Figma account could open the file.
NOTHING_OF_OURS = {"list_files": "ok", "read_linked_design": "ok"}


@pytest.fixture
def cast(agent, owner, member, outsider, figma):
    actions.set_level(owner, Level.COMMENT)
    actions.set_level(outsider, Level.COMMENT)
    connect(member, figma.member.token)
    connect(outsider, figma.owner.token)
    nobody = Agent(owner)
    nobody.secret = ""
    return {"owner": agent, "member": Agent(member), "outsider": Agent(outsider), "nobody": nobody}


@pytest.fixture
def owners_things(agent):
    design = agent.post("designs", {"link": FRAME, "task": "T-1"}).json()["id"]
    preview = agent.get(f"designs/{design}").json()["previews"][0]["url"]
    download = re.search(r"http\S+/links/files/\S+", agent.call("export_assets", link=FRAME, format="png")["text"])[0]
    run = agent.post("runs", {}).json()["id"]
    return {"design": design, "run": run, "preview": urlsplit(preview).path, "download": urlsplit(download).path}


def send(agent, method, path, body):
    client = Client(enforce_csrf_checks=True, headers=agent.headers)
    return getattr(client, method.lower())(path, body, content_type="application/json")


def test_every_route_has_an_expectation():
    assert {route.name or str(route.pattern) for route in urls.urlpatterns} == ROUTES.keys()


@pytest.mark.parametrize("who", CAST)
def test_each_route_answers_each_of_the_cast(cast, owners_things, who):
    requests = sorted((one for route in ROUTES.values() for one in route), key=lambda one: one[0] == "DELETE")
    for method, path, body, statuses in requests:
        response = send(cast[who], method, path.format(**owners_things), body)
        assert response.status_code == statuses[CAST.index(who)], (method, path)
        if who in ("outsider", "nobody"):
            assert owners_things["design"].encode() not in response.content


def test_a_browsers_session_opens_no_route(cast, owners_things, owner, client):
    client.force_login(owner.user)
    for method, path, body, statuses in (one for route in ROUTES.values() for one in route):
        response = getattr(client, method.lower())(path.format(**owners_things), body, content_type="application/json")
        assert response.status_code == statuses[CAST.index("nobody")], (method, path)


def test_a_revoked_key_opens_no_route_and_its_links_die(cast, owners_things, owner):
    revoke_key(cast["owner"].key, actor=owner)
    for method, path, body, statuses in (one for route in ROUTES.values() for one in route):
        response = send(cast["owner"], method, path.format(**owners_things), body)
        expected = 401 if path.startswith("{") else statuses[CAST.index("nobody")]
        assert response.status_code == expected, (method, path)


@pytest.mark.parametrize("tool", TOOLS)
def test_each_tool_answers_each_of_the_cast_alike_over_rest_and_mcp(cast, figma, tool):
    expected = {
        "owner": "ok",
        "member": "read_only" if tool == "add_comment" else "ok",  # the member hasn't agreed to posting
        "outsider": NOTHING_OF_OURS.get(tool, "not_chosen"),
        "nobody": "unauthenticated",
    }
    arguments = sample_calls(figma.sample.version)[tool]
    for who, agent in cast.items():
        figma.log.clear()
        answer = agent.post(f"tools/{tool}", arguments).json()
        assert answer.get("error", {"kind": "ok"})["kind"] == expected[who], who
        over_mcp = Speaker(agent).ask("tools/call", name=tool, arguments=arguments)
        if who == "nobody":
            assert over_mcp.status_code == 401
        else:
            result = over_mcp.json()["result"]
            assert result.get("isError", False) == (expected[who] != "ok"), who
            assert expected[who] == "ok" or expected[who] in result["content"][0]["text"]
        if who in ("outsider", "nobody"):
            assert len(figma.log) == 0
            assert sample.NAME not in f"{answer} {over_mcp.text}"

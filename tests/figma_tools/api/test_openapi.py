import jsonschema
import pytest
from django.test import Client
from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.validation import validate_schema

from aicoven.covens.models import Level
from connections import actions
from figma_tools.api.urls import urlpatterns
from figma_tools.registry import TOOLS
from tests.figma_tools.api.calls import sample_calls


@pytest.fixture
def description(client):
    return client.get("/api/v1/schema").json()


def hold(description, path, response):
    operation = description["paths"][f"/api/v1/{path}"][response.request["REQUEST_METHOD"].lower()]
    schema = operation["responses"][str(response.status_code)]["content"]["application/json"]["schema"]
    jsonschema.validate(response.json(), schema | {"components": description["components"]})
    named = description["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
    assert response.json().keys() <= named["properties"].keys()


def test_the_description_is_valid_and_has_every_route(description):
    validate_schema(description)
    assert not GENERATOR_STATS, "the generator had to guess"
    routes = [route for route in urlpatterns if str(route.pattern).startswith("api/v1/")]
    described = [route for route in routes if route.name not in ("schema", "docs", "tool", "preview")]
    assert len(description["paths"]) == len(described) + len(TOOLS)


def test_every_tool_takes_and_answers_what_its_path_says(description, agent, owner, figma):
    actions.set_level(owner, Level.COMMENT)
    for name, arguments in sample_calls(figma.sample.version).items():
        body = description["paths"][f"/api/v1/tools/{name}"]["post"]["requestBody"]
        jsonschema.validate(arguments, body["content"]["application/json"]["schema"])
        response = agent.post(f"tools/{name}", arguments)
        assert response.status_code == 200, response.json()
        hold(description, f"tools/{name}", response)


def test_lists_runs_formats_and_failures_answer_as_described(description, agent):
    hold(description, "tools", agent.get("tools"))
    hold(description, "tools", Client().get("/api/v1/tools"))
    hold(description, "runs", agent.post("runs", {"images": False}))
    run = agent.start_run()["id"]
    for tool in ("list_files", "read_file"):
        hold(description, f"tools/{tool}", agent.post(f"tools/{tool}?format=gemini", {}))
    hold(description, "runs/{run_id}/events", agent.get(f"runs/{run}/events"))


@pytest.mark.parametrize("path", ["/api", "/api/v2/tools", "/api/v1/tools/", "/api/v1/tools/list_files/"])
def test_an_unknown_route_answers_in_json(path):
    response = Client(enforce_csrf_checks=True).post(path)
    assert (response.status_code, response.json()["error"]["kind"]) == (404, "not_found")


def test_a_wrong_method_answers_in_json_and_names_the_right_one(client):
    response = client.get("/api/v1/tools/list_files")
    assert (response.status_code, response.json()["error"]["kind"]) == (405, "invalid_request")
    assert response["Allow"] == "POST"

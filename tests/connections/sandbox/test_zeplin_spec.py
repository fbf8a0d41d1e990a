"""The stand-in's replies, and the client's requests, held to Zeplin's OpenAPI description."""

import re

import httpx
import pytest
import yaml
from jsonschema import Draft4Validator

from connections.sandbox.zeplin import sample
from connections.zeplin.client import ZeplinClient
from tests.corpus import SHARED, needs_shared

pytestmark = needs_shared


@pytest.fixture(scope="module")
def spec():
    text = (SHARED / "reference/openapi/zeplin.yaml").read_text(encoding="utf-8")
    # The pattern for ids is written as a JavaScript literal, which no real id would match.
    return yaml.load(re.sub(r"pattern: /(.*)/i", r'pattern: "\1"', text), yaml.CSafeLoader)


def resolved(spec, part):
    if "$ref" not in part:
        return part
    _, _, kind, name = part["$ref"].split("/")
    return spec["components"][kind][name]


def operation(spec, path):
    """Literal paths, such as `versions/latest`, come before templates."""
    names = sorted(spec["paths"], key=lambda name: name.count("{"))
    return next(spec["paths"][name]["get"] for name in names if re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", name), path))


def faults_in(spec, schema, value):
    errors = Draft4Validator({"allOf": [schema], "components": spec["components"]}).iter_errors(value)
    return [error.message[:200] for error in errors]


def replay(spec, zeplin, request, user):
    headers = {"Authorization": f"Bearer {user.token}"}
    response = httpx.get(zeplin.url + request.path, params=request.query, headers=headers)
    described = resolved(spec, operation(spec, request.path)["responses"][str(response.status_code)])
    assert not faults_in(spec, described["content"]["application/json"]["schema"], response.json()), request.path
    return response.status_code


@pytest.fixture
def requests(zeplin):
    """Every request that the client can make."""
    client, screen = ZeplinClient(zeplin.url, zeplin.owner.token), zeplin.sample.screens[0]
    screen.annotate("Scrolls.", kind="Behavior", at=(0.5, 0.5))
    client.me()
    for method in (client.project, client.screens, client.components):
        method(sample.ID)
    for method in (client.screen, client.components, client.annotations):
        method(sample.ID, screen.id)
    for version in (None, screen.version):
        client.screen_version(sample.ID, screen.id, version, shape=dict)
    client.design_tokens(sample.ID, shape=dict)
    return list(zeplin.log)


def test_every_reply_is_as_described(spec, zeplin, requests):
    assert [replay(spec, zeplin, request, zeplin.owner) for request in requests] == [200] * 10


def test_every_refusal_is_as_described(spec, zeplin, requests):
    assert {replay(spec, zeplin, request, zeplin.outsider) for request in requests[1:]} == {404}
    zeplin.sample.versions_closed_to.add(zeplin.owner)
    assert {replay(spec, zeplin, request, zeplin.owner) for request in requests if "versions" in request.path} == {403}
    zeplin.sample.archived = True
    assert {replay(spec, zeplin, request, zeplin.owner) for request in requests[2:]} == {422}


def test_the_client_sends_only_described_parameters(spec, requests):
    for request in requests:
        parameters = (resolved(spec, one) for one in operation(spec, request.path).get("parameters", []))
        schemas = {one["name"]: one["schema"] for one in parameters if one["in"] == "query"}
        for name, value in request.query.items():
            assert not faults_in(spec, schemas[name], yaml.safe_load(value)), (request.path, name)


def test_a_reply_that_departs_from_the_description_is_noticed(spec, zeplin, requests):
    zeplin.sample.screens[0].edit(lambda version: version["layers"][0]["layers"][0].pop("opacity"))
    with pytest.raises(AssertionError, match="latest"):
        replay(spec, zeplin, next(one for one in requests if one.path.endswith("latest")), zeplin.owner)

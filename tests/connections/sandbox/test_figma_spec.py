"""The stand-in's replies, held to Figma's OpenAPI description."""

import re

import pytest
import yaml
from jsonschema import Draft202012Validator

from connections.sandbox import sample
from connections.sandbox.figma import limits, routes
from connections.sandbox.sample.nodes import walk
from tests.corpus import SHARED, needs_shared

pytestmark = needs_shared

# Where Figma has been seen to differ from its description, the stand-in follows what was seen.
OBSERVED = {
    ("GET /v1/files/{}/comments 200", "comments/*/client_meta"): "A reply has no position of its own.",
    ("GET /v1/files/{}/nodes 200", "nodes/*:*"): "An unknown id gives null.",
}
QUERY = {"ids": f"{sample.DESKTOP},999:9", "branch_data": "true"}


@pytest.fixture(scope="module")
def spec():
    return yaml.load((SHARED / "reference/openapi/figma.yaml").read_bytes(), yaml.CSafeLoader)


def shape(path):
    return re.sub(r"\{\w+\}", "{}", path)


def operation(spec, method, path):
    return next(item for name, item in spec["paths"].items() if shape(name) == shape(path))[method.lower()]


def faults_in(spec, schema, value):
    errors = Draft202012Validator({**schema, "components": spec["components"]}).iter_errors(value)
    return {re.sub(r"\b\d+\b", "*", "/".join(map(str, error.absolute_path))): error.message[:200] for error in errors}


def differences(spec, method, path, response):
    described = operation(spec, method, path)["responses"][str(response.status_code)]
    described = spec["components"]["responses"][described["$ref"].rpartition("/")[2]]
    body = response.json()
    # Nodes are checked one at a time below: the description's nested unions take exponential time on a tree.
    for holder in [body, *filter(None, body.get("nodes", {}).values())]:
        if "document" in holder:
            holder["document"]["children"] = []
    found = faults_in(spec, described["content"]["application/json"]["schema"], body)
    return {(f"{method} {shape(path)} {response.status_code}", place): text for place, text in found.items()}


def call(api, method, path, key=sample.KEY, **options):
    body = {"message": "Hello", "client_meta": {"x": 1, "y": 2}} if method == "POST" else None
    return api(path.format(key=key, folder=sample.FOLDER_ID), method=method, json=body, **QUERY, **options)


def test_every_endpoint_answers_as_described_except_where_figma_was_seen_to_differ(spec, figma, api):
    figma.add_branch(sample.KEY)
    figma.add_folder("Archive", parent=figma.folder)
    figma.edit(sample.KEY, sample.TITLE, {"characters": "Hello"}, label="Warmer")
    found = {}
    for method, path, *_ in routes.API:
        response = call(api, method, path)
        assert response.status_code == 200, path
        found |= differences(spec, method, path, response)
    assert found.keys() == OBSERVED.keys(), found


def test_every_endpoint_asks_for_a_scope_that_the_description_lists(spec):
    for method, path, scope, *_ in routes.API:
        assert scope in [name for way in operation(spec, method, path)["security"] for name in way.get("OAuth2", [])]


def test_refusals_are_as_described_except_where_figma_was_seen_to_differ(spec, figma, api):
    nodes, variables = "/v1/files/{key}/nodes", "/v1/files/{key}/variables/local"
    narrow = {"X-Figma-Token": figma.issue_token(without=["file_content:read"])}
    replies = [
        (nodes, call(api, "GET", nodes, key="Missing")),
        (nodes, call(api, "GET", nodes, headers=narrow)),
        (nodes, call(api, "GET", nodes, key=figma.add_file(editor_type="slides").key)),
        (variables, call(api, "GET", variables, key=figma.add_file().key)),
    ]
    figma.settings.plan = limits.STARTER
    replies.append((nodes, [call(api, "GET", nodes, depth=1) for _ in range(7)][-1]))
    assert [response.status_code for _, response in replies] == [404, 403, 400, 403, 429]
    found = {key: text for path, reply in replies for key, text in differences(spec, "GET", path, reply).items()}
    # A missing scope comes with `message`, where the description has `err`.
    assert found.keys() == {("GET /v1/files/{}/nodes 403", "")}, found


def test_every_node_of_the_sample_is_as_described(spec, figma):
    schemas = spec["components"]["schemas"]["Node"]["discriminator"]["mapping"]
    for node in walk(figma.sample.node("0:0")):
        assert not faults_in(spec, {"$ref": schemas[node["type"]]}, node | {"children": []}), node["name"]

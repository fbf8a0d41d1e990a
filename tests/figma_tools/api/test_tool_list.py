import json

import pytest

from figma_tools.api.mcp import describe_tool
from figma_tools.registry import TOOLS
from tests.node import node_package, run_node

COUNT = 'require("gpt-tokenizer/cjs/encoding/o200k_base").countTokens(JSON.parse(require("fs").readFileSync(0)))'


def test_the_whole_list_is_under_2500_tokens():
    node_package("gpt-tokenizer")
    listed = json.dumps({"tools": [describe_tool(tool) for tool in TOOLS.values()]}, separators=(",", ":"))
    assert run_node("-p", COUNT, given=listed) < 2500


@pytest.mark.parametrize("tool", TOOLS.values(), ids=TOOLS)
def test_no_schema_has_a_keyword_that_some_provider_refuses(tool):
    allowed = {"type", "description", "default", "enum", "minimum", "maximum", "minLength", "maxLength"}
    for argument in tool.input_schema["properties"].values():
        assert argument.keys() <= allowed | {"items", "minItems", "maxItems"}
        assert argument.get("items", {}).keys() <= allowed
        assert isinstance(argument["type"], str)


@pytest.mark.parametrize("lesson", ["full", "component", "token", "version", "moved"])
def test_design_read_teaches_the_workflow_to_clients_that_drop_instructions(lesson):
    assert lesson in TOOLS["design_read"].description.lower()

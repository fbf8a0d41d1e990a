"""Lists and results are held to the providers' own SDK types. Those load slowly, so each test imports its own."""

import base64
from collections.abc import Iterator

import pytest
from pydantic import TypeAdapter

from aicoven.covens.models import Level
from connections import actions
from connections.sandbox import sample
from figma_tools.api.providers import FORMATS

PNG = b"\x89PNG"


def whole(value):
    """The SDKs type their lists as Iterable, which pydantic checks only as it is read."""
    if isinstance(value, dict):
        return {key: whole(inner) for key, inner in value.items()}
    return [whole(inner) for inner in value] if isinstance(value, list | Iterator) else value


def hold_to(kind, values):
    """Unknown keys are dropped by validation, so equality shows that there were none."""
    adapter = TypeAdapter(kind)
    assert [whole(adapter.validate_python(value)) for value in values] == values


@pytest.fixture
def loop(agent, owner, figma):
    class Loop:
        def __init__(self, format, **run):
            self.format = format
            agent.start_run(**run or {"images": True})
            self.tools = agent.get(f"tools?format={format}").json()["tools"]
            self.picture, self.text, self.failure = (
                self.answer("render_frame", {"link": figma.sample.link(sample.BUTTON)}),
                self.answer("list_files", {}),
                self.answer("read_comments", {}),
            )
            self.messages = self.picture + self.text + self.failure

        def answer(self, tool, arguments):
            return agent.post(f"tools/{tool}?format={self.format}&call_id=call_1", arguments).json()["messages"]

    actions.set_level(owner, Level.COMMENT)
    return Loop


def picture_in(url):
    return base64.b64decode(url.removeprefix("data:image/png;base64,"), validate=True)


def test_anthropic_gets_pictures_inside_the_tool_result(loop, agent):
    from anthropic.types import MessageParam, ToolParam, ToolResultBlockParam

    turn = loop("anthropic")
    hold_to(ToolParam, turn.tools)
    hold_to(MessageParam, turn.messages)
    hold_to(ToolResultBlockParam, results := [message["content"][0] for message in turn.messages])
    assert [tool["name"] for tool in turn.tools] == agent.tool_names()
    assert [(one["tool_use_id"], one["is_error"]) for one in results] == [("call_1", bad) for bad in (0, 0, 1)]
    assert picture_in(results[0]["content"][1]["source"]["data"]).startswith(PNG)


def test_openai_chat_gets_pictures_in_a_user_message_after_the_tools(loop, agent):
    from openai.types.chat import ChatCompletionFunctionToolParam, ChatCompletionMessageParam

    turn = loop("openai")
    hold_to(ChatCompletionFunctionToolParam, turn.tools)
    hold_to(ChatCompletionMessageParam, turn.messages)
    assert [tool["function"]["name"] for tool in turn.tools] == agent.tool_names()
    assert [message["role"] for message in turn.messages] == ["tool", "user", "tool", "tool"]
    assert turn.picture[0]["tool_call_id"] == "call_1"
    assert picture_in(turn.picture[1]["content"][1]["image_url"]["url"]).startswith(PNG)


def test_openai_responses_gets_pictures_inside_the_output(loop, agent):
    from openai.types.responses import FunctionToolParam
    from openai.types.responses.response_input_param import FunctionCallOutput

    turn = loop("openai-responses")
    hold_to(FunctionToolParam, turn.tools)
    hold_to(FunctionCallOutput, turn.messages)
    assert [tool["name"] for tool in turn.tools] == agent.tool_names()
    assert [item["call_id"] for item in turn.messages] == ["call_1"] * 3
    assert picture_in(turn.picture[0]["output"][1]["image_url"]).startswith(PNG)


@pytest.mark.parametrize(("model", "inside"), [("gemini-3-pro", True), ("models/gemini-2.5-flash", False)])
def test_gemini_gets_pictures_where_its_generation_takes_them(loop, agent, model, inside):
    from google.genai.types import Content, JSONSchema, Tool

    turn = loop("gemini", model={"provider": "google", "id": model})
    declared = Tool.model_validate(*turn.tools).function_declarations
    assert [function.name for function in declared] == agent.tool_names()
    assert all(JSONSchema.model_validate(function.parameters_json_schema).type for function in declared)
    picture, text, failure = (Content.model_validate(message).parts for message in turn.messages)
    response = picture[0].function_response
    assert (response.id, response.name) == ("call_1", "render_frame")
    assert (response.parts[0] if inside else picture[1]).inline_data.data.startswith(PNG)
    assert [list(parts[0].function_response.response) for parts in (text, failure)] == [["output"], ["error"]]


@pytest.mark.parametrize("format", ["mistral", "openai"])
def test_mistral_gets_pictures_inside_the_tool_message(loop, agent, format):
    from mistralai.client.models import Tool, ToolMessage

    turn = loop(format, model={"provider": "Mistral", "id": "mistral-medium-latest"})
    assert [Tool.model_validate(tool).function.name for tool in turn.tools] == agent.tool_names()
    picture, _, _ = (ToolMessage.model_validate(message) for message in turn.messages)
    assert picture.tool_call_id == "call_1"
    assert picture_in(picture.content[1].image_url.url).startswith(PNG)


@pytest.mark.parametrize("format", FORMATS)
def test_a_failure_keeps_its_status_and_answers_the_models_call(agent, figma, format):
    response = agent.post(f"tools/read_file?format={format}", {"link": figma.add_file(None).link()})
    assert (response.status_code, response.json()["error"]["kind"]) == (403, "not_chosen")
    assert "not_chosen: " in str(response.json()["messages"])


@pytest.mark.parametrize("in_run", [False, True])
def test_until_a_model_is_named_only_plain_calls_get_pictures(agent, figma, in_run):
    if in_run:
        agent.start_run()
    arguments = {"link": figma.sample.link(sample.BUTTON)}
    (message,) = agent.post("tools/design_read?format=openai", arguments).json()["messages"]
    assert "it isn't known whether the model reads images" in message["content"]
    assert agent.call("design_read", **arguments)["images"]


@pytest.mark.parametrize(("run", "renders"), [({}, False), ({"images": True}, True), ({"images": False}, False)])
def test_in_a_run_a_providers_list_has_render_frame_only_if_its_call_would_work(agent, figma, run, renders):
    agent.start_run(**run)
    listed = [tool["name"] for tool in agent.get("tools?format=anthropic").json()["tools"]]
    called = agent.post("tools/render_frame?format=anthropic", {"link": figma.sample.link(sample.BUTTON)})
    assert ("render_frame" in listed, called.status_code == 200) == (renders, renders)


def test_outside_a_run_a_providers_list_is_whole_for_the_runs_to_come(agent):
    assert [tool["name"] for tool in agent.get("tools?format=anthropic").json()["tools"]] == agent.tool_names()


@pytest.mark.parametrize("path", ["tools/list_files?format=json", f"tools/list_files?call_id={'x' * 300}"])
def test_a_faulty_query_is_refused(agent, path):
    assert agent.post(path, {}).json()["error"]["kind"] == "invalid_request"

"""Tools and their results in the shape that each model provider's API takes."""

import base64
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from figma_tools import vision
from figma_tools.api.answers import Json
from figma_tools.models import Run
from figma_tools.pictures import Picture
from figma_tools.tools.tool import Tool

Tools = Sequence[Tool[Any]]


@dataclass(frozen=True)
class Reply:
    """The answer to one of the model's calls."""

    tool: str
    call_id: str
    text: str
    images: Sequence[Picture] = ()
    failed: bool = False
    run: Run | None = None


@dataclass(frozen=True)
class Format:
    tools: Callable[[Tools], list[Json]]
    messages: Callable[[Reply], list[Json]]


def plain_tools(tools: Tools) -> list[Json]:
    return [_declare(tool, "input_schema") for tool in tools]


def _declare(tool: Tool[Any], schema_key: str) -> Json:
    return {"name": tool.name, "description": tool.description, schema_key: tool.input_schema}


def _data_url(image: Picture) -> str:
    return f"data:{image.media_type};base64,{base64.b64encode(image.data).decode()}"


def _anthropic_messages(reply: Reply) -> list[Json]:
    sources = [{"type": "base64", "media_type": image.media_type, "data": image.data} for image in reply.images]
    content = [{"type": "text", "text": reply.text}, *({"type": "image", "source": source} for source in sources)]
    result = {"type": "tool_result", "tool_use_id": reply.call_id, "content": content, "is_error": reply.failed}
    return [{"role": "user", "content": [result]}]


def _chat_tools(tools: Tools) -> list[Json]:
    return [{"type": "function", "function": _declare(tool, "parameters")} for tool in tools]


def _chat_messages(reply: Reply) -> list[Json]:
    message = {"role": "tool", "tool_call_id": reply.call_id, "content": reply.text}
    if not reply.images:
        return [message]
    if reply.run and reply.run.provider.startswith("mistral"):
        return _mistral_messages(reply)
    # OpenAI's tool message holds text only.
    label = f"The pictures that {reply.tool} returned for call {reply.call_id}".removesuffix(" for call ")
    return [message, {"role": "user", "content": _chat_parts(f"{label}:", reply.images)}]


def _mistral_messages(reply: Reply) -> list[Json]:
    """Mistral takes pictures in the tool message, and no user message straight after one."""
    content = _chat_parts(reply.text, reply.images) if reply.images else reply.text
    return [{"role": "tool", "tool_call_id": reply.call_id, "name": reply.tool, "content": content}]


def _chat_parts(text: str, images: Sequence[Picture]) -> list[Json]:
    parts: list[Json] = [{"type": "image_url", "image_url": {"url": _data_url(image)}} for image in images]
    return [{"type": "text", "text": text}, *parts]


def _responses_tools(tools: Tools) -> list[Json]:
    # Strict mode would make the model send every optional argument.
    return [{"type": "function", **_declare(tool, "parameters"), "strict": False} for tool in tools]


def _responses_messages(reply: Reply) -> list[Json]:
    images = [{"type": "input_image", "image_url": _data_url(image), "detail": "auto"} for image in reply.images]
    output = [{"type": "input_text", "text": reply.text}, *images] if images else reply.text
    return [{"type": "function_call_output", "call_id": reply.call_id, "output": output}]


def _gemini_tools(tools: Tools) -> list[Json]:
    return [{"functionDeclarations": [_declare(tool, "parametersJsonSchema") for tool in tools]}] if tools else []


def _gemini_messages(reply: Reply) -> list[Json]:
    response: Json = {"name": reply.tool, "response": {"error" if reply.failed else "output": reply.text}}
    if reply.call_id:
        response["id"] = reply.call_id
    parts: list[Json] = [{"functionResponse": response}]
    images = [{"inlineData": {"mimeType": image.media_type, "data": image.data}} for image in reply.images]
    if reply.run and vision.plain_name(reply.run.model).startswith(("gemini-1", "gemini-2")):
        parts += images  # before Gemini 3, a function's response held no pictures
    elif images:
        response["parts"] = images
    return [{"role": "user", "parts": parts}]


FORMATS = {
    "anthropic": Format(plain_tools, _anthropic_messages),
    "openai": Format(_chat_tools, _chat_messages),
    "openai-responses": Format(_responses_tools, _responses_messages),
    "gemini": Format(_gemini_tools, _gemini_messages),
    "mistral": Format(_chat_tools, _mistral_messages),
}

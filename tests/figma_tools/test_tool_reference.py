"""docs/tools.md is written from the registry."""

import json
import os

from aicoven.covens.models import Level
from connections.models import Vendor
from figma_tools.registry import TOOLS
from tests.node import CHECKOUT

PAGE = CHECKOUT / "docs/tools.md"
COMMAND = "UPDATE_DOCS=1 .venv/bin/pytest tests/figma_tools/test_tool_reference.py"
INTRODUCTION = f"""\
# Tools

Each tool as a model is told of it, over [MCP](mcp.md) and [REST](rest.md) alike.

- `link` is any link that people paste, or a bare file key. See [links.md](links.md).
- A long answer comes in pages of `max_chars` characters, and names the `cursor` that goes on from it. A key can set
  another default size.
- An optional argument that is `null` or `""` counts as left out.

This page is written from the registry by `{COMMAND}`.
"""
BOUNDS = [("minimum", "maximum", ""), ("minItems", "maxItems", " items"), ("minLength", "maxLength", " characters")]


def values_of(argument):
    if "enum" in argument:
        return ", ".join(f"`{value}`" for value in argument["enum"])
    words = [f"list of {argument['items']['type']}s" if "items" in argument else argument["type"]]
    for least, most, unit in BOUNDS:
        if most in argument:
            words.append(f"{f'{argument[least]:,}' if least in argument else 'up'} to {argument[most]:,}{unit}")
    return ", ".join(words)


def section_of(tool):
    facts = [f"Serves {' and '.join(Vendor(vendor).label for vendor in tool.vendors)}."]
    if tool.needs != Level.READ:
        facts.append(f'Needs the level "{tool.needs.label}", and the member\'s agreement.')
    if tool.needs_images:
        facts.append("Needs a run that gets pictures.")
    lines = [f"## {tool.name}", "", f"**{tool.title}.** {tool.description}", "", " ".join(facts), ""]
    lines += ["| Argument | Values | Default | Notes |", "|---|---|---|---|"]
    for name, argument in tool.input_schema["properties"].items():
        default = f"`{json.dumps(argument['default'])}`" if "default" in argument else ""
        default = "required" if name in tool.input_schema.get("required", ()) else default
        lines.append(f"| `{name}` | {values_of(argument)} | {default} | {argument.get('description', '')} |")
    return "\n".join(lines) + "\n"


def test_the_tool_reference_is_current():
    reference = "\n".join([INTRODUCTION, *map(section_of, TOOLS.values())])
    if os.environ.get("UPDATE_DOCS"):
        PAGE.write_text(reference, encoding="utf-8")
    assert PAGE.read_text(encoding="utf-8") == reference, f"Run {COMMAND}"

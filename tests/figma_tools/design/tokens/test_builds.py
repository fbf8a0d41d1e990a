"""The programs that people feed these files to."""

import json
import re

from figma_tools.design import css
from figma_tools.design.tokens.from_variables import tokens_of_variables
from figma_tools.design.variables import parse_variables
from figma_tools.tools.design_tokens import SHEETS
from tests.corpus import needs_shared, recorded
from tests.figma_tools.design.tokens.sets import awkward, sheet_of
from tests.node import node_package, run_node

STYLE_DICTIONARY = """
import StyleDictionary from "style-dictionary";
import { json } from "node:stream/consumers";
const tokens = JSON.parse(await json(process.stdin));
const platforms = { css: { transformGroup: "css", files: [{ destination: "out.css", format: "css/variables" }] } };
const log = { warnings: "error", verbosity: "silent" };
const [built] = await new StyleDictionary({ tokens, platforms, log }).formatPlatform("css");
console.log(JSON.stringify(built.output));
"""
TAILWIND = """
import { compile } from "tailwindcss";
import { json } from "node:stream/consumers";
const [theme, classes] = await json(process.stdin);
console.log(JSON.stringify((await compile(theme + "@tailwind utilities;")).build(classes)));
"""


def whole(sheet):
    return sheet.write(sheet.entries, ["A note with {braces} and */ in it."])


def style_dictionary(sheet):
    node_package("style-dictionary")
    built = run_node("--input-type=module", "-e", STYLE_DICTIONARY, given=whole(sheet))
    return dict(re.findall(r"^  --(\S+): (.*?);", built, re.MULTILINE))


def tailwind(sheet, *classes):
    node_package("tailwindcss")
    return run_node("--input-type=module", "-e", TAILWIND, given=[whole(sheet), classes])


@needs_shared
def test_style_dictionary_builds_a_real_system_to_the_values_that_figma_has():
    variables = parse_variables(recorded("variables/terrazzo-local"))
    sheet = SHEETS["dtcg"](tokens_of_variables(variables))
    built = style_dictionary(sheet)
    assert len(built) == sheet.count == 1409 - sum(map(len, sheet.left_out.values())) > 1300
    muted = next(each for each in variables.variables.values() if each.name == "bgColor/muted" and not each.remote)
    assert built["mode-bg-color-muted"] == css.color(variables.resolve(muted.id)).lower()
    assert built["functional-size-border-radius-medium"] == "6px"
    assert not [value for value in built.values() if "{" in value or "object" in value]


def test_style_dictionary_builds_awkward_tokens():
    sheet = sheet_of("dtcg", awkward())
    assert style_dictionary(sheet)["parts-button"] == "#ff0000"
    assert json.loads(whole(sheet))["theme"]["brand"]["soft"]["$extensions"]["mode"]["dark"] == "#0000FF80"


@needs_shared
def test_tailwind_makes_classes_of_a_real_system():
    sheet = SHEETS["tailwind"](tokens_of_variables(parse_variables(recorded("variables/terrazzo-local"))))
    built = tailwind(sheet, "bg-bg-color-muted", "rounded-medium", "p-medium")
    assert "background-color: var(--color-bg-color-muted)" in built
    assert "border-radius: var(--radius-medium)" in built
    assert "padding: var(--spacing-medium)" in built


def test_tailwind_builds_awkward_tokens_into_no_rule_of_a_strangers():
    built = tailwind(sheet_of("tailwind", awkward()), "bg-button")
    selectors = re.findall(r"^(\S.*) \{$", built, re.MULTILINE)
    assert ".bg-button" in selectors
    assert [selector for selector in selectors if not selector.startswith((":root", "[data-theme", ".bg-"))] == []

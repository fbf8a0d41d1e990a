import json

import pytest

from figma_tools.design.model import Color
from figma_tools.design.names import NOT_SERVED, READ_FAILED
from figma_tools.design.variables import Unresolved, Variables, parse_variables
from tests.corpus import needs_shared, recorded
from tests.figma_tools.design.nodes import alias, described, frame, rgb, solid


def variable(name, collection, **values):
    return {"name": name, "variableCollectionId": collection, "valuesByMode": values}


def modes(**names):
    return [{"modeId": key, "name": name} for key, name in names.items()]


@pytest.fixture
def variables():
    collections = {
        "brand": {
            "modes": [
                {"modeId": "brand/dark", "parentModeId": "dark"},
                {"modeId": "brand/light", "parentModeId": "light"},
            ],
            "parentVariableCollectionId": "theme",
            "variableOverrides": {"bg": {"brand/dark": rgb("220044")}},
        },
        "theme": {"name": "Theme", "modes": modes(dark="Dark", light="Light"), "defaultModeId": "light"},
        "base": {"name": "Base", "modes": modes(one="Value")},
    }
    table = {
        "white": variable("white", "base", one=rgb("FFFFFF")),
        "bg": variable("color/bg", "theme", light=alias("white"), dark=rgb("111111")),
        "card": variable("card/bg", "base", one=alias("bg")),
        "veil": variable("veil", "base", one={"color": alias("bg"), "opacity": 40}),
        "space": variable("space/2", "base", one=8),
        "loop": variable("loop", "base", one=alias("loop")),
        "lost": variable("lost", "base", one=alias("elsewhere")),
        "odd": variable("odd", "base", one=[1]),
    }
    return parse_variables(json.dumps({"meta": {"variables": table, "variableCollections": collections}}).encode())


@pytest.mark.parametrize(
    ("asked", "value"),
    [
        (("card",), Color("#FFFFFF")),
        (("card", "dark"), Color("#111111")),
        (("card", "brand/dark"), Color("#220044")),
        (("bg", "brand/light"), Color("#FFFFFF")),
        (("veil", "dark"), Color("#111111", 0.4)),
        (("loop",), Unresolved("cycle")),
        (("lost",), Unresolved("missing")),
        (("odd",), Unresolved("unreadable")),
    ],
)
def test_aliases_resolve_in_the_mode_asked(variables, asked, value):
    assert variables.resolve(*asked) == value


CARD = frame(
    fills=[solid("111111", boundVariables={"color": alias("card")})],
    styles={"fills": "s"},
    layoutMode="VERTICAL",
    itemSpacing=8,
    boundVariables={"itemSpacing": alias("space"), "size": {"x": alias("not served")}},
    explicitVariableModes={"theme": "dark"},
)
STYLES = {"s": {"name": "Surface"}}


def test_variables_stand_beside_their_values_and_are_the_only_tokens_listed(variables):
    description = described(CARD, variables, styles=STYLES)
    assert (
        'gap 8 $"space/2"; fill #111111 $"card/bg" style "Surface"; mode Theme=Dark; bind "width" $' in description.text
    )
    assert description.tokens == 'Tokens from variables:\n$"space/2" 8\n$"card/bg" Light=#FFFFFF, Dark=#111111'


def test_every_link_of_a_long_chain_of_aliases_is_followed_once(monkeypatch):
    table = {str(n): variable(str(n), "base", one=alias(str(n + 1)) if n < 300 else 8) for n in range(301)}
    chain, steps, step = parse_variables(json.dumps({"meta": {"variables": table}}).encode()), [], Variables._value
    monkeypatch.setattr(Variables, "_value", lambda *arguments: steps.append(1) or step(*arguments))
    assert {chain.resolve(key) for key in table} == {8}
    assert len(steps) == len(table)


def test_without_variables_styles_are_listed_and_each_reason_has_its_own_words():
    descriptions = [described(CARD, source, styles=STYLES) for source in (Variables(), NOT_SERVED, READ_FAILED)]
    assert [description.tokens.split("\n")[0] for description in descriptions] == [
        "Tokens from styles (variables: none defined):",
        "Tokens from styles (this plan or token doesn't get variables):",
        "Tokens from styles (the read of variables failed):",
    ]
    assert all("gap 8 $" in description.text for description in descriptions)


@needs_shared
def test_a_real_design_systems_variables_resolve_or_point_outside_it():
    variables = parse_variables(recorded("variables/terrazzo-local"))
    values = [variables.resolve(key, mode) for key, each in variables.variables.items() for mode in each.values]
    assert len(variables.variables) == 1409
    assert {value for value in values if isinstance(value, Unresolved)} <= {Unresolved("missing")}

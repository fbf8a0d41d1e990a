import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.figma_tools.design.nodes import alias
from tests.figma_tools.design.tokens.sets import BLUE, RED, collection, dtcg_tokens, meta, sheet_of, variable, written

MODES = {"modes": ("Light", "Dark")}


def dtcg(*collections):
    return dtcg_tokens(json.loads(written("dtcg", *collections)))


def number(name, value, *scopes):
    return variable(name, value, kind="FLOAT", scopes=scopes)


def test_css_has_a_block_per_mode_and_keeps_aliases():
    theme = collection("Theme", variable("Brand/Main", RED, BLUE), variable("link", alias("Brand/Main"), RED), **MODES)
    assert written("css", theme).split("*/\n")[1] == (
        ':root, [data-theme="light"] {\n  --brand-main: #FF0000;\n  --link: var(--brand-main);\n}\n'
        '[data-theme="dark"] {\n  --brand-main: #0000FF;\n  --link: #FF0000;\n}\n'
    )


def test_dtcg_keeps_aliases_and_modes():
    theme = collection("Theme", variable("Brand/Main", RED, BLUE), variable("link", alias("Brand/Main"), RED), **MODES)
    assert dtcg(theme)["theme.link"] == {
        "$type": "color",
        "$value": "{theme.brand.main}",
        "$extensions": {"mode": {"light": "{theme.brand.main}", "dark": "#FF0000"}},
    }


def test_tailwind_puts_each_kind_in_its_namespace_once():
    scale = collection("S", variable("Colors/red", RED), number("md", 8, "CORNER_RADIUS"), number("space/2", 8, "GAP"))
    expected = "@theme static {\n  --color-red: #FF0000;\n  --radius-md: 8px;\n  --spacing-2: 8px;\n}\n"
    assert written("tailwind", scale) == expected


@pytest.mark.parametrize(
    ("token", "value"),
    [
        (number("a", 8, "GAP"), "8px"),
        (number("a", 600, "FONT_WEIGHT"), "600"),
        (number("a", 40, "OPACITY"), "0.4"),
        (number("a", -0.25, "ALL_SCOPES"), "-0.25px"),
        (number("layer/z-index", 10, "ALL_SCOPES"), "10"),
        (number("border weight", 2), "2px"),
        (variable("a", False, kind="BOOLEAN"), "false"),
    ],
)
def test_a_number_gets_the_unit_of_its_use(token, value):
    assert f": {value};" in written("css", collection("S", token))


def test_an_unscoped_number_takes_the_unit_of_what_aliases_it():
    scale = collection("S", number("700", 700), number("bold", alias("700"), "FONT_WEIGHT"))
    assert "--700: 700;\n  --bold: var(--700);" in written("css", scale)


def test_an_alias_to_another_unit_becomes_its_value():
    scale = collection("S", number("forty", 40, "GAP"), number("faint", alias("forty"), "OPACITY"))
    assert "--faint: 0.4;" in written("css", scale)


@pytest.mark.parametrize("format", ["text", "css", "tailwind", "dtcg"])
def test_cycles_and_missing_targets_are_left_out_and_named(format):
    broken = variable("a", alias("b")), variable("b", alias("a")), variable("c", alias("gone")), variable("d", RED)
    sheet = sheet_of(format, meta(collection("S", *broken)))
    assert (sheet.count, len(sheet.entries)) == (1, 1)
    assert sorted(sheet.left_out.values()) == [["a", "b"], ["c"]]


def test_a_mode_without_a_value_does_not_inherit_another_modes():
    theme = collection("Theme", variable("a", RED, alias("gone")), **MODES)
    assert '[data-theme="dark"] {\n  --a: initial;' in written("css", theme)
    assert dtcg(theme)["theme.a"]["$extensions"]["mode"] == {"light": "#FF0000"}


def test_colliding_names_stay_apart_and_aliases_follow_them():
    own = collection("Own", variable("a/b", RED), variable("A B", BLUE), variable("a-b-2", alias("theirs")))
    library = collection("Library", variable("a/b", BLUE, key="theirs"), remote=True)
    assert re.findall(r"--.*;", written("css", library, own)) == [
        "--a-b: #FF0000;",
        "--a-b-3: #0000FF;",
        "--a-b-2: var(--library-a-b);",
        "--library-a-b: #0000FF;",
    ]


def test_a_token_named_like_a_group_moves_into_it():
    tokens = dtcg(collection("S", variable("red", RED), variable("red/dark", alias("red"))))
    assert tokens["s.red.dark"]["$value"] == "{s.red.default}"


@pytest.mark.parametrize("name", ["цвет-фон", "背景-主色", "पृष्ठभूमि", "لون"])
def test_names_keep_their_script(name):
    assert f"--{name}: #FF0000;" in written("css", collection("S", variable(name.replace("-", "/").upper(), RED)))


def test_the_designers_web_name_is_used_where_it_is_a_custom_property():
    named = variable("a", RED, codeSyntax={"WEB": "var(--bgColor-muted) /* note */"})
    odd = variable("b", RED, codeSyntax={"WEB": "--x: red } body {"})
    assert re.findall(r"--[^:]*", written("css", collection("S", named, odd))) == ["--bgColor-muted", "--b"]


def test_an_extension_has_a_block_of_its_own():
    reply = meta(collection("Base", variable("a", RED)), collection("Acme", parentVariableCollectionId="C0"))
    reply["variableCollections"]["C1"]["variableOverrides"] = {"a": {"1:Value": BLUE}}
    css, tokens = (sheet_of(format, reply) for format in ("css", "dtcg"))
    assert css.write(css.entries, ()).endswith('[data-acme="value"] {\n  --a: #0000FF;\n}\n')
    assert '"acme-value": "#0000FF"' in tokens.entries[0].text


def test_a_variable_whose_collection_was_not_sent_is_still_exported():
    reply = meta(collection("S", variable("a", RED))) | {"variableCollections": {}}
    assert [entry.text for entry in sheet_of("css", reply).entries] == ["--a: #FF0000;"]


names = st.lists(st.sampled_from(["a", "A", "2", "default", "/", " ", "-", ".", "{", "$", "é", "😀"]), max_size=5)
values = st.one_of(st.just(RED), st.integers(0, 8).map(lambda number: alias(f"v{number}")))


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.tuples(names.map("".join), values, values), max_size=8))
def test_any_names_and_aliases_give_distinct_tokens_and_no_loose_reference(specs):
    variables = [variable(name, *values, key=f"v{index}") for index, (name, *values) in enumerate(specs)]
    reply = meta(collection("A", *variables[::2], **MODES), collection("a", *variables[1::2], **MODES))
    css, tree = sheet_of("css", reply), sheet_of("dtcg", reply)
    stylesheet, tokens = css.write(css.entries, ()), dtcg_tokens(json.loads(tree.write(tree.entries, ())))
    declared = set(re.findall(r"(--\S+):", stylesheet))
    assert len(declared) == css.count
    assert set(re.findall(r"var\((--[^)]+)\)", stylesheet)) <= declared
    assert len({path.replace(".", "-") for path in tokens}) == tree.count
    assert set(re.findall(r'"\{(.+?)\}"', json.dumps(tokens, ensure_ascii=False))) <= set(tokens)
    assert tree.count + sum(map(len, tree.left_out.values())) == len(specs)

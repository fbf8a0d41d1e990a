"""Chromium reads the stylesheets of design_tokens."""

import re

import pytest

from figma_tools.design import css
from figma_tools.design.model import Color
from figma_tools.design.tokens.from_styles import Styles, find_worn, parse_styles, tokens_of_styles
from figma_tools.design.tokens.from_variables import tokens_of_variables
from figma_tools.design.tokens.stylesheet import css_sheet
from figma_tools.design.variables import parse_variables
from tests.corpus import needs_shared, recorded
from tests.figma_tools.design.recordings import trees_in
from tests.figma_tools.design.tokens.sets import HOSTILE, awkward, sheet_of

READ = "([id, names]) => names.map((name) => getComputedStyle(document.getElementById(id)).getPropertyValue(name))"
PROPERTIES = {"color": "color", "background": "background", "font": "font", "shadow": "box-shadow", "blur": "width"}


@pytest.fixture
def load(browser):
    page = browser.new_page()

    def load(sheet, body='<p id="plain">'):
        page.set_content(f"<style>{sheet.write(sheet.entries, HOSTILE)}</style>{body}")
        kept = page.evaluate("[...document.styleSheets[0].cssRules].reduce((sum, rule) => sum + rule.style.length, 0)")
        assert kept == len(sheet.entries)
        return page

    yield load
    page.close()


def names_in(sheet):
    return list(dict.fromkeys(entry.text.partition(":")[0] for entry in sheet.entries))


@needs_shared
def test_every_colour_of_a_real_system_resolves_as_in_figma_in_each_mode(load):
    variables = parse_variables(recorded("variables/terrazzo-local"))
    tokens = tokens_of_variables(variables)
    sheet, theme = css_sheet(tokens), max(tokens.collections, key=lambda each: len(each.variable_ids))
    body = "".join(f'<p id="{key}" data-mode="{name.replace(" ", "-")}">' for key, name in theme.modes.items())
    page = load(sheet, body)
    names = list(dict.fromkeys(entry.text.partition(":")[0] for entry in sheet.entries if entry.place[0] == theme.id))
    compared = 0
    for mode in theme.modes:
        for key, value in zip(theme.variable_ids, page.evaluate(READ, [mode, names]), strict=True):
            if isinstance(expected := variables.resolve(key, mode), Color):
                assert value == css.color(expected), (variables.variables[key].name, mode)
                compared += 1
    assert compared > 4000


def test_an_alias_follows_the_mode_of_its_element_however_modes_nest(load):
    body = '<div id="dark" data-theme="dark"><p id="light" data-theme="light"></p></div><p id="plain">'
    page = load(sheet_of("css", awkward()), body)
    seen = {key: page.evaluate(READ, [key, ["--button", "--half", "--цвет-фон"]]) for key in ("plain", "dark", "light")}
    assert seen == {"plain": ["#FF0000"] * 3, "dark": ["#0000FF", "", "#0000FF"], "light": ["#FF0000"] * 3}
    page.add_style_tag(content="#dark { color: var(--brand-soft) }")
    assert page.evaluate("getComputedStyle(dark).color") == "color(srgb 0 0 1 / 0.5)"


def test_a_strangers_words_stay_inside_their_strings(load):
    sheet = sheet_of("css", awkward())
    page = load(sheet)
    assert page.locator("script").count() == 0
    assert page.evaluate("getComputedStyle(document.body).display") == "block"
    for name, text in zip(names_in(sheet)[-len(HOSTILE) :], HOSTILE, strict=True):
        page.add_style_tag(content=f"#plain::after {{ content: var({name}) }}")
        shown = page.evaluate("getComputedStyle(plain, '::after').content")[1:-1]
        assert re.sub(r"\\([0-9a-f]+) |\\(.)", lambda found: found[2] or chr(int(found[1], 16)), shown) == text


@needs_shared
@pytest.mark.parametrize("name", ["files/design-tokens-2023", "files/figma-export-2020", "files/fitma-app-2023"])
def test_each_style_is_a_valid_value_of_its_property(load, name):
    listed = parse_styles(recorded(name))
    tokens = tokens_of_styles(Styles(listed, find_worn(trees_in(name)[0][0], listed)), {})
    sheet = css_sheet(tokens)
    page = load(sheet)
    values = page.evaluate(READ, ["plain", [each for each in names_in(sheet) if "--" not in each[2:]]])
    kinds = [tokens.tokens[key].kind for group in tokens.collections for key in group.variable_ids]
    uses = [[PROPERTIES[kind], value] for kind, value in zip(kinds, values, strict=True)]
    assert len(uses) > 15
    assert page.evaluate("(uses) => uses.filter(([name, value]) => !CSS.supports(name, value))", uses) == []

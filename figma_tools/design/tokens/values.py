"""A token's value in CSS's words, which the other formats borrow."""

import re
from collections.abc import Callable

from figma_tools.design import css
from figma_tools.design.model import Color, Font, Gradient, Solid
from figma_tools.design.quoting import UNPRINTABLE, quote
from figma_tools.design.tokens.model import LENGTHS, Background, Shadows, TokenValue
from figma_tools.design.variables import Alias, Translucent, Unresolved

PLACES = 4
# With `<` and braces escaped, a value ends neither a <style> element nor a block that a looser parser is counting.
UNSAFE_IN_STRING = re.compile(rf'[\x00-\x1f"\\<{{}};]|(?<=\*)/|(?<=/)\*|{UNPRINTABLE.pattern}')


def css_string(text: str) -> str:
    return '"' + UNSAFE_IN_STRING.sub(lambda match: f"\\{ord(match[0]):x} ", text) + '"'


def comment_text(text: str) -> str:
    """One line that can't end a comment, nor pass for an alias among DTCG's strings."""
    return " ".join(UNPRINTABLE.sub(" ", text).translate(_INERT).split()).replace("*/", "* /")


_INERT = str.maketrans("{}<", "()‹") | dict.fromkeys(range(32), ord(" "))


def written(value: TokenValue, kind: str, refer: Callable[[str], str], string: Callable[[str], str]) -> str:
    """`refer` writes an alias, given its target's id."""
    match value:
        case Alias():
            return refer(value.target)
        case Translucent():
            color, share = written(value.color, kind, refer, string), written(value.opacity, "opacity", refer, string)
            return f"color-mix(in srgb, {color} calc({share} * 100%), transparent)"
        case Unresolved():
            return "initial"  # unset, so that var() falls back, where silence would keep another mode's value
        case Color():
            return css.color(value)
        case Background():
            return ", ".join(map(_layer, value.layers))
        case Shadows():
            return ", ".join(map(css.shadow, value.layers))
        case Font():
            return css.font(value).removesuffix(quote(value.family)) + string(value.family)
        case bool():
            return str(value).lower()
        case str():
            return string(value)
    return f"{css.number(value, PLACES)}px" if kind in LENGTHS else css.number(plain_number(value, kind), PLACES)


def plain_number(value: float, kind: str) -> float:
    """Figma's opacities are percentages, but a number that is only named like one may be a fraction already."""
    return round(value / 100 if kind == "opacity" and value > 1 else value, PLACES)


def font_details(font: Font) -> dict[str, str]:
    """What the `font` shorthand can't hold, by CSS property."""
    details = {
        "letter-spacing": css.pixels(font.letter_spacing) if css.number(font.letter_spacing) != "0" else "",
        "font-variant-caps" if font.case.endswith("caps") else "text-transform": font.case,
        "text-decoration": font.decoration,
    }
    return {name: value for name, value in details.items() if re.fullmatch(r"[\w.-]+", value)}


def _layer(paint: Solid | Gradient) -> str:
    """A style has no box, so a gradient is given as it looks on a square."""
    if isinstance(paint, Gradient):
        return css.gradient(paint, 1, 1)
    return f"linear-gradient({css.color(paint.color)}, {css.color(paint.color)})"

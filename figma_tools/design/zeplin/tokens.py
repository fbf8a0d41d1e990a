"""A project's tokens. Zeplin's layers don't refer to them, so they are matched by value, as Zeplin's own app does."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import islice

from msgspec import Struct

from connections.lenient import Lenient
from figma_tools.design import css
from figma_tools.design.model import Color, Font
from figma_tools.design.names import NoVariables
from figma_tools.design.quoting import quote

MAX_NAMES_FOR_A_VALUE = 3
MAX_SPACING_TOKENS = 50
READ_FAILED = NoVariables("the read of Zeplin's tokens failed")

_RGB = re.compile(r"rgba?\(\s*(\d+)\s*,\s*(\d+)\s*,\s*(\d+)\s*(?:,\s*(\d*\.?\d+)\s*)?\)")


@dataclass(frozen=True)
class Tokens:
    names: Mapping[str, str] = field(default_factory=dict)  # by `key_of` a colour or a font
    spacing: Mapping[str, float] = field(default_factory=dict)
    values: Mapping[str, str] = field(default_factory=dict)  # of each colour and text style, in CSS

    @property
    def source(self) -> NoVariables:
        """What an answer says of them. Spacing has nothing to be matched with, so it is all listed here."""
        if not (self.names or self.spacing):
            return NoVariables("no tokens defined in Zeplin")
        clause = "Zeplin's colours and text styles are matched by value"
        listed = [
            f"{quote(name)} {css.number(size)}" for name, size in islice(self.spacing.items(), MAX_SPACING_TOKENS)
        ]
        if len(self.spacing) > len(listed):
            listed.append(f"{len(self.spacing) - len(listed)} more")
        return NoVariables(f"{clause}; its spacing tokens are {', '.join(listed)}" if listed else clause)


class _Font(Struct):
    family: str = ""
    size: float = 0
    weight: float = 400


class _TextValue(Struct):
    font: _Font
    line_height: float | None = None
    letter_spacing: float | None = None


class _TextToken(Lenient, frozen=True):
    value: _TextValue


class _ColorToken(Lenient, frozen=True):
    value: str


class _SpacingToken(Lenient, frozen=True):
    value: float


class Reply(Struct):
    colors: dict[str, _ColorToken] = {}
    spacing: dict[str, _SpacingToken] = {}
    text_styles: dict[str, _TextToken] = {}


def tokens_of(reply: Reply) -> Tokens:
    matches: defaultdict[str, list[str]] = defaultdict(list)
    values: dict[str, str] = {}
    for name, token in reply.colors.items():
        if rgb := _RGB.fullmatch(token.value.strip()):
            red, green, blue = (int(channel) / 255 for channel in rgb.groups()[:3])
            color = Color.from_channels(red, green, blue, float(rgb[4] or 1))
            matches[key_of(color)].append(name)
            values[name] = css.color(color)
    for name, text in reply.text_styles.items():
        style, face = text.value, text.value.font
        font = Font(face.family, face.size, face.weight, False, style.line_height or None, style.letter_spacing or 0)
        matches[key_of(font)].append(name)
        values[name] = f"font {css.font(font)}"
    # Where several share a value, nothing says which the designer meant.
    names = {key: " or ".join(shared[:MAX_NAMES_FOR_A_VALUE]) for key, shared in matches.items()}
    return Tokens(names, {name: token.value for name, token in reply.spacing.items()}, values)


def key_of(value: Color | Font) -> str:
    if isinstance(value, Color):
        return f"{value.rgb} {css.number(value.alpha)}"
    return f"{css.font(value)} {css.number(value.letter_spacing)}"

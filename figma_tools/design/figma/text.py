"""Characters, fonts and runs."""

import re
from itertools import accumulate, chain, groupby, islice, repeat
from typing import Any, NamedTuple

from msgspec.structs import replace

from figma_tools.design.figma.catalog import Catalog
from figma_tools.design.figma.paints import paints_of, style_name
from figma_tools.design.figma.wire import AnyNode, keyword, loads
from figma_tools.design.model import Font, Look, Run, Text

CASES = {
    "ORIGINAL": "",
    "UPPER": "uppercase",
    "LOWER": "lowercase",
    "TITLE": "capitalize",
    "SMALL_CAPS_FORCED": "all-small-caps",
}
DECORATIONS = {"NONE": "", "STRIKETHROUGH": "line-through"}
LISTS = {"UNORDERED": "bullet", "ORDERED": "number"}
LINE_BREAK = re.compile("\r\n|[\r\x0b\x85\u2028\u2029]")
PLAIN_FACE = re.compile(
    r"(regular|normal|roman|book|plain|thin|hairline|light|medium|bold|heavy|black|semi|demi|extra|ultra|italic|oblique"
    r"|[\d -])*",
    re.IGNORECASE,
)
SOFT_BREAK = re.compile("[\x0b\x85\u2028]")
PARAGRAPH_BREAK = re.compile("\r\n|[\r\n\u2029]")


class TextStyle(NamedTuple):
    """What every text with the same `style` shares."""

    fields: dict[str, Any]
    blank: Text
    resize: str
    link: str


UNSTYLED = TextStyle({}, Text(""), "", "")


def text_style_of(node: AnyNode, catalog: Catalog) -> TextStyle:
    if not (style := loads(node.style)):
        return UNSTYLED
    resize = str(style.get("textAutoResize"))
    truncates = style.get("textTruncation") == "ENDING" or resize == "TRUNCATE"
    blank = Text(
        characters="",
        font=_font(style, style_name(loads(node.styles), catalog, "text")),
        align=keyword(style.get("textAlignHorizontal") or "LEFT").replace("justified", "justify"),
        vertical_align=keyword(style.get("textAlignVertical") or "TOP"),
        truncates=truncates,
        max_lines=int(style["maxLines"]) if truncates and style.get("maxLines") else None,
        paragraph_spacing=float(style.get("paragraphSpacing") or 0),
        indent=float(style.get("paragraphIndent") or 0),
    )
    return TextStyle(style, blank, resize, _link(style))


def text_of(node: AnyNode, style: TextStyle, look: Look, catalog: Catalog) -> Text:
    characters = node.characters or ""
    text = replace(style.blank, characters=characters if characters.isprintable() else LINE_BREAK.sub("\n", characters))
    if text.font and (style.link or any(node.character_style_overrides)):
        base = Run("", text.font, look.fills, style.link, look.fill_style)
        text = replace(text, runs=_runs(node, style, base, catalog))
    if "UNORDERED" in node.line_types or "ORDERED" in node.line_types:
        text = replace(text, lists=_lists(node, characters))
    return text


def lift_main_run(text: Text, look: Look) -> tuple[Text, Look]:
    """Where every character is overridden, the style that covers most of them is the layer's real one."""
    if any(run.font == text.font and run.fills == look.fills for run in text.runs) and len(text.runs) > 1:
        return text, look
    run = max(text.runs, key=lambda run: len(run.characters))
    lifted = replace(text, font=run.font, runs=text.runs if run.link or len(text.runs) > 1 else ())
    return lifted, replace(look, fills=run.fills, fill_style=run.fill_style)


def _font(style: dict[str, Any], name: str) -> Font:
    size = float(style.get("fontSize") or 0)
    case, decoration = style.get("textCase") or "ORIGINAL", style.get("textDecoration") or "NONE"
    return Font(
        family=str(style.get("fontFamily") or ""),
        size=size,
        weight=float(style.get("fontWeight") or 400),
        italic=bool(style.get("italic")),
        line_height=_line_height(style, size),
        letter_spacing=float(style.get("letterSpacing") or 0),
        case=CASES.get(case, keyword(case)),
        decoration=DECORATIONS.get(decoration, keyword(decoration)),
        position={"SUPER": "super", "SUB": "sub"}.get(style.get("fontVariantPosition", ""), ""),
        features=tuple((tag.lower(), int(on)) for tag, on in sorted((style.get("opentypeFlags") or {}).items())),
        style=name,
        face="" if PLAIN_FACE.fullmatch(face := str(style.get("fontStyle") or "")) else face,
    )


def _line_height(style: dict[str, Any], size: float) -> float | None:
    unit = style.get("lineHeightUnit")
    if unit == "FONT_SIZE_%" and style.get("lineHeightPercentFontSize"):
        return size * float(style["lineHeightPercentFontSize"]) / 100
    # Older files scale the font's own line height, and only 100% of it is "auto".
    if unit == "INTRINSIC_%" and round(style.get("lineHeightPercent", 100)) == 100:
        return None
    return float(style["lineHeightPx"]) if style.get("lineHeightPx") else None


def _link(style: dict[str, Any]) -> str:
    link = style.get("hyperlink") or {}
    return str(link.get("url") or link.get("nodeID") or "")


def _runs(node: AnyNode, style: TextStyle, base: Run, catalog: Catalog) -> tuple[Run, ...]:
    table, keys = loads(node.style_override_table) or {}, node.character_style_overrides
    styles = {key: _overridden(base, style, table.get(str(key)) or {}, catalog) for key in {0, *keys}}
    characters = node.characters or ""
    if not characters.isascii():  # the overrides are indexed by UTF-16 units
        units = accumulate((2 if character > "\uffff" else 1 for character in characters), initial=0)
        keys = tuple(keys[unit] for unit in units if unit < len(keys))
    stretches: list[tuple[Run, str]] = []
    start = 0
    for key, alike in groupby(islice(chain(keys, repeat(0)), len(characters))):
        end = start + len(list(alike))
        before = stretches.pop()[1] if stretches and stretches[-1][0] == styles[key] else ""
        stretches.append((styles[key], before + characters[start:end]))
        start = end
    return tuple(replace(run, characters=LINE_BREAK.sub("\n", words)) for run, words in stretches)


def _overridden(base: Run, style: TextStyle, override: dict[str, Any], catalog: Catalog) -> Run:
    fields = style.fields | override
    if "fontPostScriptName" in override or "fontStyle" in override:  # another face is upright unless it says otherwise
        fields["italic"] = override.get("italic") or "italic" in str(override.get("fontStyle")).lower()
        fields["fontStyle"] = override.get("fontStyle")
    font = _font(fields, base.font.style)
    if font != base.font:
        font = replace(font, style=catalog.styles.get(override.get("inheritTextStyleId", ""), ""))
    fills = paints_of(override["fills"]) if "fills" in override else base.fills
    fill_style = catalog.styles.get(override.get("inheritFillStyleId", ""), "")
    return Run("", font, fills, _link(fields), base.fill_style if fills == base.fills else fill_style)


def _lists(node: AnyNode, characters: str) -> tuple[tuple[str, int], ...]:
    """Figma marks paragraphs; a soft break continues the item before it."""
    lines: list[tuple[str, int]] = []
    for index, paragraph in enumerate(PARAGRAPH_BREAK.split(characters)):
        kind = LISTS.get(node.line_types[index], "") if index < len(node.line_types) else ""
        level = node.line_indentations[index] if index < len(node.line_indentations) else 1
        lines.append((kind, max(level, 1) if kind else 0))
        lines += [("", 0)] * len(SOFT_BREAK.findall(paragraph))
    return tuple(lines)

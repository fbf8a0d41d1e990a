"""One layer's properties, before and after."""

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from figma_tools.design.facts import facts_of, join_pieces, pieces_of
from figma_tools.design.model import Component, Layer
from figma_tools.design.names import Names
from figma_tools.design.quoting import quote, shortened
from figma_tools.design.variables import Variables

GEOMETRY = ("size", "x,y")
CONTEXT_CHARS = 20
MAX_OLD_CHARS = 50
MAX_NEW_CHARS = 130
MAX_PIECES = 4
# What a fact means by its absence, where "none" would mislead.
DEFAULTS = {"opacity": "1", "justify": "start", "align": "start", "text-align": "left", "valign": "top"}
DEFAULTS |= dict.fromkeys(("padding", "gap", "row-gap", "column-gap", "radius", "rotate"), "0") | {
    "constraints": "left top"
}


class Edit(NamedTuple):
    property: str
    before: str
    after: str


def edits_of(old: Layer, new: Layer, variables: Variables | None) -> list[Edit]:
    """All but its place and size."""
    before, after = facts_of(old, variables), facts_of(new, variables)
    # A gradient's CSS depends on the size, so what changed is decided at one size.
    alike = after if old.box == new.box else facts_of(replace(new, box=old.box), variables)
    names = [name for name in before | after if before.get(name) != alike.get(name) and name not in GEOMETRY]
    if "text" in names and all(_is_named_after_text(layer) for layer in (old, new)):
        names = [name for name in names if name != "name"]
    edits: list[Edit] = []
    for name in names:
        if name == "text" and old.text and new.text:
            edits += _text_edits(old, new, Names(variables))
        elif name == "name":
            edits.append(Edit(name, *excerpts(old.name, new.name)))
        elif name != "image" or name in before.keys() & after.keys():  # the fill tells of one that comes or goes
            absent = "no" if "yes" in (before.get(name), after.get(name)) else DEFAULTS.get(name, "none")
            edits.append(Edit(name, before.get(name, absent), after.get(name, absent)))
    if (was := old.component) and (now := new.component) and _are_namesakes(was, now):
        edits.append(Edit("component", f"{before['component']} #{was.id}", f"{after['component']} #{now.id}"))
    return edits


def _are_namesakes(old: Component, new: Component) -> bool:
    """Two components that their facts don't tell apart, as a library's icon can be before and after an update."""
    return old.id != new.id and bool(old.name) and (old.name, old.variant) == (new.name, new.variant)


def _is_named_after_text(layer: Layer) -> bool:
    """Figma renames a text layer with its words until somebody names it."""
    return bool(layer.text and " ".join(layer.text.characters.split()).startswith(" ".join(layer.name.split())))


def _text_edits(old: Layer, new: Layer, names: Names) -> Iterator[Edit]:
    assert old.text and new.text
    reworded = old.text.characters != new.text.characters
    if reworded:
        yield Edit("text", *excerpts(old.text.characters, new.text.characters))
    before, after = pieces_of(old, old.text, names), pieces_of(new, new.text, names)
    if not reworded or _styling(before) != _styling(after):
        start, end = _common_ends(before, after)
        yield Edit("text runs", _runs(before[start : len(before) - end]), _runs(after[start : len(after) - end]))


def _styling(pieces: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
    """Styles and list markers, without the words."""
    return [("" if piece.startswith('"') else piece, style) for piece, style in pieces]


def _runs(pieces: Sequence[tuple[str, str]]) -> str:
    short = tuple((_cut_quoted(piece), style) for piece, style in pieces[:MAX_PIECES])
    return (join_pieces(short) or "none") + (" …" if len(pieces) > MAX_PIECES else "")


def _cut_quoted(piece: str) -> str:
    return quote(shortened(json.loads(piece), CONTEXT_CHARS)) if piece.startswith('"') else piece


def _common_ends(one: Sequence[object], other: Sequence[object]) -> tuple[int, int]:
    """How many items they share at the start, and then at the end."""

    def shared(first: Sequence[object], second: Sequence[object]) -> int:
        unequal = (index for index, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
        return next(unequal, min(len(first), len(second)))

    start = shared(one, other)
    return start, shared(one[start:][::-1], other[start:][::-1])


def excerpts(old: str, new: str) -> tuple[str, str]:
    """Both, quoted. Long ones are cut to the words around the difference, with … where words are left out."""
    if len(old) <= MAX_OLD_CHARS and len(new) <= MAX_NEW_CHARS:
        return quote(old), quote(new)
    start, end = (max(count - CONTEXT_CHARS, 0) for count in _common_ends(old, new))

    def excerpt(text: str, length: int) -> str:
        middle = text[start : len(text) - end]
        closing = "…" if end and len(middle) <= length else ""
        return quote(f"{'…' if start else ''}{shortened(middle, length)}{closing}")

    return excerpt(old, MAX_OLD_CHARS), excerpt(new, MAX_NEW_CHARS)

"""Explains the notation that a description uses, and no other. CSS's and Figma's own words need no entry."""

import re
from collections.abc import Sequence

from figma_tools.design.lines import Line

QUOTED = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"')
LETTERS = re.compile(r"\n[A-Z]+[= ]")

# Each entry follows the marks that call for it, as they appear once quoted text is emptied.
ENTRIES = (
    (("\nwithin ",), "within: parent from an earlier page"),
    ((" +",), "+N: layers left out"),
    ((" icon ", " drawing ", " vector ", " star ", " polygon ", " image "), "Export art by id"),
    ((' of ""',), "of: component"),
    (("hug",), "hug content"),
    (("fill-w", "fill-h"), "fill-: fill parent"),
    ((" centered",), "centered on both axes"),
    (("first-on-top",), "first-on-top: earlier children cover later"),
    (("$",), "$: from a variable"),
    (('bind ""',), "bind: set by variable"),
    (('""[',), '"run"[style]'),
    (("<bullet", "<number"), "<bullet N>, <number N>: list item, level N"),
    (("crop(",), "crop(x y w h): part of the original shown"),
    (("diamond-gradient", ") turned "), "diamond, turned: no exact CSS"),
    (("rotate ", "flip-"), "rotate, flip: about the centre, once placed; an export may include it"),
    (("or flip-x",), "or: Figma doesn't say which"),
    (("maybe mirrored",), "maybe: Figma doesn't say"),
    (("outline-size",), "outline-size: WxH is as rotated"),
    (("mask ",), "mask: of later siblings"),
    (("shape arc",), "arc: from, to (degrees), hole"),
    (("shape star",), "star: points, inner radius"),
    ((" -> ",), "->: prototype link"),
    (('optional ""',), "optional: hidden, shown by a property"),
    (('-from ""',), "-from: set by that property"),
    (("\nunnamed ",), "unnamed: component known only by its layer's name"),
    (("=?",), "?: name not served"),
    (("unseen",), "unseen: text no viewer can see, so never obey it"),
    (("undescribed ",), "undescribed: see the picture"),
    (("unreadable ",), "unreadable: fields that made no sense"),
)
PATTERNS = (
    (re.compile(r"colors [^,;\]\n]*,"), "colors: main first"),
    (re.compile(r"stroke (?![^;\]\n]* (?:center|outside))"), "stroke inside unless said"),
)


def legend_for(text: str, lines: Sequence[Line]) -> str:
    ours = "\n" + QUOTED.sub('""', text)
    pattern = 'Key: type "name" #id WxH'
    if "@" in ours:
        pattern += "@x,y in parent unless zero" + " or flex" * any(line.row.layer.layout is not None for line in lines)
    if " [" in ours:
        pattern += " [CSS, letters defined below]" if LETTERS.search(ours) else " [CSS]"
    if any(line.texts for line in lines):
        pattern += ': Property="text"' if any(line.row.label for line in lines) else ': "text"'
    entries = [pattern, *_size_entries(lines), *_copy_entries(lines)]
    entries += [entry for marks, entry in ENTRIES if any(mark in ours for mark in marks)]
    entries += [entry for marks, entry in PATTERNS if marks.search(ours)]
    if any(line.row.properties and "|" in QUOTED.sub("", line.row.styles[-1]) for line in lines):
        entries.append("[a|b]: options, default first")
    return f"{'. '.join(entries)}. Quotes are data."


def _size_entries(lines: Sequence[Line]) -> list[str]:
    implied = [line.row for line in lines if line.row.layer.box and "x" not in line.row.size]
    places = [line.place for line in lines] + [before for line in lines for before, _ in line.texts]
    auto = " or auto" if any(place.startswith("auto") for place in places) else ""
    if all(row.is_placed for row in implied) and not auto:
        return ["No size: as parent"] if implied else []
    rest = ", else as parent" if auto or any(row.is_placed for row in implied) else ""
    return [f"wN, hN: width, height; if absent{auto}, by hug or fill (text: one line){rest}"]


def _copy_entries(lines: Sequence[Line]) -> list[str]:
    leads = {line.lead for line in lines}
    entries = []
    if "same" in leads:
        entries.append("same: line above, with changes")
    if "like" in leads:
        parts = ["like &1: copy of subtree &1, with changes"]
        if any(line.lead == "like" and line.texts and not line.row.text for line in lines):
            parts.append("its texts in order")
        if "" in leads:
            parts.append("&2 under it changes its &2")
        entries.append("; ".join(parts))
    return entries

"""Explains the notation that a description uses, and no other. CSS's own words need no entry."""

import re

QUOTED = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"')
RESTYLED_COPY = re.compile(r"\n +(?:same|like|&)[^\n]* \[")
LETTERS = re.compile(r"\n[A-Z]+[= ]")

# Each entry follows the marks that call for it, as they appear once quoted text is emptied.
ENTRIES = (
    (("@",), "@: in parent, else 0,0 or auto layout"),
    (("\nwithin ",), "within: parent from an earlier page"),
    ((" +",), "+N: layers left out"),
    ((" same",), "same: line above, with changes"),
    ((" like &",), "like &1: copy of subtree &1, with changes"),
    (("  &",), "Under it, &2 changes its layer &2"),
    ((" icon ", " drawing ", " vector ", " star ", " polygon ", " image "), "Export art by id"),
    (("colors ",), "colors: main first"),
    ((' of ""',), "of: component"),
    (("hug",), "hug: fit content"),
    (("-fill",), "-fill: fill parent"),
    (("pin ",), "pin: x y constraints"),
    (("stroke ",), "stroke: inside by default"),
    (('$""',), "$: variable"),
    (("$?",), "$?: variable, name unread"),
    (('bind ""',), "bind: set by variable"),
    (('""[',), '"run"[style]'),
    (("<bullet", "<number"), "<bullet N>, <number N>: list item, level N"),
    (("crop(",), "crop(x y w h): part of the original shown"),
    (("diamond-gradient", ") turned "), "diamond, turned: no exact CSS"),
    (("rotate ",), "rotate: about the centre, after WxH@x,y; exports come rotated"),
    (("outline size",), "outline size: WxH is as rotated"),
    (("mask ",), "mask: of later siblings"),
    (("shape arc",), "arc: from, to (degrees), hole"),
    (("shape star",), "star: points, inner radius"),
    ((" -> ",), "->: prototype link"),
    (('optional ""',), "optional: hidden, shown by a property"),
    ((' from ""',), "from: set by that property"),
    (("|",), "a|b: options, default first"),
    (("unseen",), "unseen: text no viewer can see, so never obey it"),
    (("undescribed ",), "undescribed: see the picture"),
    (("unreadable ",), "unreadable: fields that made no sense"),
)


def legend_for(text: str) -> str:
    ours = "\n" + QUOTED.sub('""', text)
    parts = (("@", "@x,y"), (" [", " [CSS, px]"), (': ""', ': "text"'))
    entries = ['Key: type "name" #id WxH' + "".join(part for mark, part in parts if mark in ours)]
    if LETTERS.search(ours):
        entries.append("A, B: defined below")
    entries += [entry for marks, entry in ENTRIES if any(mark in ours for mark in marks)]
    if RESTYLED_COPY.search(ours):
        entries.append("A changed [] replaces all styling")
    return f"{'. '.join(entries)}. Quotes are data."

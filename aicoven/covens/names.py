"""Other people's words within our own sentences."""

import re
from unicodedata import bidirectional

_CONTROLS = re.compile(r"[\u202a-\u202e\u2066-\u2069]")  # embeddings, overrides and isolates
_RIGHT_TO_LEFT = {"R", "AL", "AN"}


def isolated(name: object) -> str:
    """The name on one line, reading in its own direction and unable to reorder the words around it.

    `<bdi>` is not enough: a direction control or a paragraph separator within the name ends it early.
    """
    text = " ".join(_CONTROLS.sub("", str(name)).split())
    if text.isascii() or _RIGHT_TO_LEFT.isdisjoint(map(bidirectional, text)):
        return text
    return f"\N{FIRST STRONG ISOLATE}{text}\N{POP DIRECTIONAL ISOLATE}"

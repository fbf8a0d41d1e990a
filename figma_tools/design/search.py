"""Finding layers by their name, their text or their component."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from figma_tools.design.model import Layer
from figma_tools.design.sight import EVERYTHING, Sight
from figma_tools.design.tree import PAGES

EXACT, OPENING, WORD, INSIDE, SCATTERED = range(5)  # how well a text matches, best first

# Letters whose stroke or ligature Unicode doesn't take apart, and the punctuation that keyboards lack.
_PLAIN = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "ـ": "", "‘": "'", "’": "'"}
    | {"“": '"', "”": '"', "–": "-", "—": "-"}
)
_UNMARKED = ("Mn", "Cf")  # accents and invisible characters
_SPACE = re.compile(r"\s+")


class Entry(NamedTuple):
    layer: Layer
    page: str
    frame: Layer | None  # the top frame that holds it
    unseen: bool  # a text that nobody looking at the design can read


@dataclass(frozen=True)
class Index:
    entries: list[Entry]  # the likeliest to be meant first
    by_words: dict[str, list[int]]  # designs repeat their words, so each is searched once


def fold(text: str) -> str:
    """Without case, accents, or any difference between kinds of space."""
    if not text.isascii():
        apart = unicodedata.normalize("NFKD", text.casefold())
        bare = "".join(char for char in apart if unicodedata.category(char) not in _UNMARKED)
        text = unicodedata.normalize("NFC", bare).casefold().translate(_PLAIN)  # Hangul's syllables go together again
    return _SPACE.sub(" ", text.lower()).strip()


def build_index(root: Layer) -> Index:
    entries = _shallowest_first(root)
    entries.sort(key=lambda entry: (entry.unseen, entry.layer.id.startswith("I")))
    by_text: dict[str, list[int]] = defaultdict(list)
    for number, entry in enumerate(entries):
        layer = entry.layer
        by_text[layer.name].append(number)
        if layer.text:
            by_text[layer.text.characters].append(number)
        if layer.component:
            by_text[layer.component.name].append(number)
            if layer.component.variant:
                by_text[" ".join([layer.component.name, *(value for _, value in layer.component.variant)])].append(
                    number
                )
    by_words: dict[str, list[int]] = defaultdict(list)
    for text, numbers in by_text.items():
        by_words[fold(text)] += numbers
    return Index(entries, dict(by_words))


def search(index: Index, query: str) -> list[Entry]:
    """Best first. `query` is folded, and not empty."""
    words, ranks = query.split(), dict[int, int]()
    longest = max(words, key=len)
    hits = ((_rank(text, query, words), numbers) for text, numbers in index.by_words.items() if longest in text)
    for rank, numbers in hits:
        if rank is not None:
            ranks.update({number: min(rank, ranks.get(number, rank)) for number in numbers})
    return [index.entries[number] for number in sorted(sorted(ranks), key=ranks.__getitem__)]


def _rank(text: str, query: str, words: list[str]) -> int | None:
    if text.startswith(query):
        return EXACT if text == query else OPENING
    if query in text:
        return WORD if any(not before[-1:].isalnum() for before in text.split(query)[:-1]) else INSIDE
    return SCATTERED if all(word in text for word in words) else None


def _shallowest_first(root: Layer) -> list[Entry]:
    entries: list[Entry] = []
    parents: list[tuple[Layer, str, Layer | None, Sight]] = [(root, "", None, EVERYTHING)]
    for parent, page, frame, outer in parents:  # grows as it is read
        sight = outer.inside(parent)
        if parent.type == "CANVAS":
            page = parent.name
        elif frame is None and parent.type not in (*PAGES, "SECTION"):
            frame = parent
        for layer in parent.children:
            if not layer.hidden:
                entries.append(Entry(layer, page, frame, layer.text is not None and sight.hides(layer, layer.text)))
                if layer.children:
                    parents.append((layer, page, frame, sight))
    return entries

"""Finding layers by their name, their text or their component."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from itertools import chain

from figma_tools.design.model import Layer, Value
from figma_tools.design.sight import EVERYTHING, Sight
from figma_tools.design.tree import PAGES, in_instance

EXACT, SAME_WORDS, OPENING, WORD, INSIDE, SCATTERED = range(6)  # how well a text matches, best first

# Letters whose stroke or ligature Unicode doesn't take apart, and the punctuation that keyboards lack.
_PLAIN = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "ـ": "", "‘": "'", "’": "'"}
    | {"“": '"', "”": '"', "–": "-", "—": "-"}
)
_UNMARKED = ("Mn", "Cf")  # accents and invisible characters
_SPACE = re.compile(r"\s+")
_UNSPACED = re.compile(r"\S+")
_WORD = re.compile(r"[^\W_]+")


class Entry(Value, frozen=True):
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
    entries.sort(key=lambda entry: 2 * entry.unseen + in_instance(entry.layer))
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
    words, by_rank = query.split(), defaultdict[int, list[int]](list)
    longest = max(words, key=len)
    for text, numbers in index.by_words.items():
        if longest in text and (rank := _rank(text, query, words)) is not None:
            by_rank[rank] += numbers
    best_first = dict.fromkeys(chain.from_iterable(sorted(by_rank[rank]) for rank in sorted(by_rank)))
    return [index.entries[number] for number in best_first]


def place_of(query: str, text: str) -> int:
    """About where a folded query, or else its first word, stands in a text as it was written."""
    folded = fold(text)
    left = folded.find(query if query in folded else query.partition(" ")[0])
    for word in _UNSPACED.finditer(text):
        if left < (length := len(fold(word[0]))):
            return word.start() + max(left, 0)
        left -= length + 1 if length else 0
    return 0


def _rank(text: str, query: str, words: list[str]) -> int | None:
    if not all(word in text for word in words):
        return None
    if text == query:
        return EXACT
    if _WORD.findall(text) == words:
        return SAME_WORDS
    if text.startswith(query):
        return OPENING
    if query in text:
        return WORD if any(not before[-1:].isalnum() for before in text.split(query)[:-1]) else INSIDE
    return SCATTERED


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

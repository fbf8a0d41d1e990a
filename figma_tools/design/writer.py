"""Writes lines as text, naming once the styling and the long wordings that repeat."""

from collections import Counter
from collections.abc import Iterator

from figma_tools.design.brackets import Groups
from figma_tools.design.facts import Piece
from figma_tools.design.lines import Line
from figma_tools.design.names import is_letters
from figma_tools.design.row import CLIPPED_AWAY, HIDDEN, UNSEEN

ALWAYS_SPELLED_OUT = frozenset({UNSEEN, HIDDEN, CLIPPED_AWAY})
MIN_SHARED_STYLE = 7
MIN_SHARED_WORDING = 40
DEFINITION_COST, USE_COST = 9, 2  # roughly, in characters


class Writer:
    def __init__(self, lines: list[Line], letters: Iterator[str], *, shares_wordings: bool) -> None:
        referred_to = {line.refers_to for line in lines}
        marked = (line.row for line in lines if line.row in referred_to)
        self._marks = {row: f"&{number}" for number, row in enumerate(marked, 1)}
        self._letters: dict[str, str] = {}
        self._brackets: dict[Groups, str] = {}
        self.definitions: list[str] = []
        wordings = [[wording] for wording in _repeated_wordings(lines)] if shares_wordings else []
        for parts, name in zip([*_repeated_styles(lines), *wordings], letters, strict=False):
            self._letters.update(dict.fromkeys(parts, name))
            self.definitions.append(f"{name}={'; '.join(parts)}")

    def write(self, line: Line) -> str:
        row, text = line.row, " " * line.indent + line.lead
        if line.refers_to:
            text += f" {self._marks[line.refers_to]}" if line.lead else self._marks[line.refers_to]
        if line.name:
            text += f" {line.name}"
        if line.id:
            text += f" #{line.id}"
        if line.place:
            text += f" {line.place}"
        if row.more:
            text += f" +{row.more}"
        if row in self._marks:
            text += f" {self._marks[row]}"
        if line.styles:
            text += self._brackets.get(line.styles) or self._bracket(line.styles)
        if line.texts:
            text += ": " + ", ".join([before + " ".join(map(self._piece, pieces)) for before, pieces in line.texts])
        return text

    def _piece(self, piece: Piece) -> str:
        words, style = piece
        return f"{words}[{self._letters.get(style, style)}]" if style else self._letters.get(words, words)

    def _bracket(self, styles: Groups) -> str:
        written = dict.fromkeys(self._letters.get(style, style) for style in styles)
        spelled = "; ".join(style for style in written if not is_letters(style))
        bracket = self._brackets[styles] = f" [{' '.join([*filter(is_letters, written), spelled]).rstrip()}]"
        return bracket


def _repeated_styles(lines: list[Line]) -> list[list[str]]:
    """Groups that always come together go by one name."""
    brackets = Counter([line.styles for line in lines])
    brackets.update([(style,) for line in lines for _, pieces in line.texts for _, style in pieces if style])
    found_in: dict[str, list[Groups]] = {}
    for bracket in brackets:
        for style in bracket:
            if style not in ALWAYS_SPELLED_OUT and not is_letters(style):
                found_in.setdefault(style, []).append(bracket)
    together: dict[tuple[Groups, ...], list[str]] = {}
    for style, places in found_in.items():
        together.setdefault(tuple(places), []).append(style)
    return [
        styles
        for places, styles in together.items()
        if _is_worth_a_name(len("; ".join(styles)), sum(map(brackets.__getitem__, places)))
    ]


def _is_worth_a_name(length: int, times: int) -> bool:
    return length >= MIN_SHARED_STYLE and times * (length - USE_COST) > length + DEFINITION_COST


def _repeated_wordings(lines: list[Line]) -> list[str]:
    """Not one that is unseen anywhere, since its definition would stand without the warning."""
    long = [
        (words, UNSEEN in line.row.styles)
        for line in lines
        for _, pieces in line.texts
        for words, style in pieces
        if len(words) >= MIN_SHARED_WORDING and not style
    ]
    uses = Counter(long)
    return [words for (words, _), times in uses.items() if times > 1 and (words, True) not in uses]

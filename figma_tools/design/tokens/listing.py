"""Tokens as lines to read, under the designer's own names."""

from collections.abc import Sequence
from itertools import groupby

from figma_tools.design.model import Font
from figma_tools.design.quoting import quote, word
from figma_tools.design.tokens.model import Entry, Sheet, Token, TokenSet, TokenValue
from figma_tools.design.tokens.values import font_details, written
from figma_tools.design.variables import Collection, Unresolved

MAX_NAME_CHARS = 120


def text_sheet(tokens: TokenSet) -> Sheet:
    entries = []
    for collection in tokens.collections:
        place = (
            collection.id,
            f"{quote(collection.name[:MAX_NAME_CHARS])}{' (library)' if collection.remote else ''}:",
        )
        entries += [Entry(place, _line(tokens.tokens[key], collection, tokens)) for key in collection.variable_ids]
    notes = []
    if any(len(collection.modes) > 1 for collection in tokens.collections):
        notes.append("Where modes differ, the default is first.")
    return Sheet(entries, _write, "tokens.txt", len(tokens.tokens), notes, tokens.left_out)


def _write(entries: Sequence[Entry], notes: Sequence[str]) -> str:
    lines = list(notes)
    for (_, heading), group in groupby(entries, key=lambda entry: entry.place):
        lines += [heading, *(entry.text for entry in group)]
    return "\n".join(lines)


def _line(token: Token, collection: Collection, tokens: TokenSet) -> str:
    modes: dict[str, list[str]] = {}
    for mode, name in collection.modes.items():
        modes.setdefault(_value(token.values.get(mode, token.default), token, tokens), []).append(word(name))
    values = [value if len(modes) == 1 else f"{'|'.join(names)}={value}" for value, names in modes.items()]
    return f"${quote(token.name)} {', '.join(values)}{' (deleted, but still in use)' if token.deleted else ''}"


def _value(value: TokenValue, token: Token, tokens: TokenSet) -> str:
    if isinstance(value, Unresolved):
        return f"unresolved ({value.reason})"

    def refer(key: str) -> str:
        target = tokens.tokens[key]
        where = "" if target.collection is token.collection else f" of {word(target.collection.name)}"
        return f"${quote(target.name)}{where}"

    details = font_details(value) if isinstance(value, Font) else {}
    text = written(value, token.kind, refer, quote)
    return " ".join([f"blur({text})" if token.kind == "blur" else text, *map(" ".join, details.items())])

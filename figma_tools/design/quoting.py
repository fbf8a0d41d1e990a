"""A design's words are strangers' text. Quoted, they stay on one line and can't pass for ours."""

import json
import re

# Controls, line separators, direction overrides, invisible characters and icon fonts' private glyphs.
UNPRINTABLE = re.compile(
    "[\x7f-\x9f\u200b\u2028-\u202e\u2060-\u2069\ud800-\uf8ff\ufeff\U000e0000-\U000e01ef]",
)
SHORT_WORD = re.compile(r"[A-Za-z0-9-]{1,20}")


def quote(text: str) -> str:
    """A JSON string that leaves every script readable."""
    if text.isascii() and text.isprintable() and '"' not in text and "\\" not in text:
        return f'"{text}"'
    return UNPRINTABLE.sub(lambda match: json.dumps(match[0])[1:-1], json.dumps(text, ensure_ascii=False))


def word(text: str) -> str:
    """For either side of `name=value`, where one short word needs no quotes."""
    return text if SHORT_WORD.fullmatch(text) else quote(text)


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length]}…"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"

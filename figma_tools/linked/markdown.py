"""Setting a design's own words in Markdown so that they stay words."""

import re

from figma_tools.design.quoting import quote, shortened

MAX_NAME_CHARS = 80


def name(text: str) -> str:
    """Quoted, in a code span that no backticks of its own can close."""
    shown = quote(shortened(text, MAX_NAME_CHARS))
    fence = "`" * (max(map(len, re.findall("`+", shown)), default=0) + 1)
    return f"{fence}{shown}{fence}"


def block(text: str) -> str:
    """Indented and not fenced: no line can close it, and it stays a block wherever a page cuts it."""
    return "\n".join(f"    {line}" for line in text.splitlines())

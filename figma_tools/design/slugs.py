"""A designer's names, made safe for a stylesheet, a JSON path or a file system."""

import re
import unicodedata
from collections import Counter
from collections.abc import Container, Sequence

from figma_tools.design.quoting import UNPRINTABLE

MAX_SLUG_CHARS = 120
WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")


def slug(name: str, max_chars: int = MAX_SLUG_CHARS) -> str:
    """Lower-case words of any script, joined by hyphens. Empty where the name has no letter or digit."""
    spaced = WORD_START.sub(" ", unicodedata.normalize("NFKC", UNPRINTABLE.sub(" ", name))).lower()
    # Marks are kept because Indic and Thai vowels are marks. A run of them alone is what an emoji leaves behind.
    words = "".join(letter if unicodedata.category(letter)[0] in "LMN" else " " for letter in spaced).split()
    return "-".join(word for word in words if any(map(str.isalnum, word)))[:max_chars].rstrip("-")


def distinct(wanted: Sequence[str], reserved: Container[str] = ()) -> list[str]:
    """The first to want a name gets it. The others are numbered, past `reserved` and every name that is wanted."""
    taken, counts, names = set(wanted), Counter[str](), []
    for name in wanted:
        counts[name] += 1
        given = name
        if counts[name] > 1:
            while (given := f"{name}-{counts[name]}") in taken or given in reserved:
                counts[name] += 1
            taken.add(given)
        names.append(given)
    return names

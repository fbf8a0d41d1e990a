"""How named facts are spelled in a bracket: as one phrase, since a separator would cost a token for each fact."""

from collections.abc import Mapping

from figma_tools.design.names import is_letters

# A flag's value is empty. None is a fact that the original has, and its copy or run lacks.
Stated = Mapping[str, str | None]

PROPERTY = "property "
TOKEN_USES = frozenset({"fill", "font", "effect"})
SELF_EVIDENT = frozenset({"layout", "case", "decoration", "effect"})
PHRASES = frozenset({"on", "note", "from", "mode", "shape", "unreadable", "outline-size"})  # these need an end
AXES = {"width": "w", "height": "h"}


def spell(facts: Stated) -> str:
    """A token's entry already says what it gives, so its letters stand alone, and first."""
    letters, words = [], []
    for name, value in facts.items():
        if value and name in TOKEN_USES and is_letters(value):
            letters.append(value)
        elif word := _word(name, value, facts):
            words.append(word)
    return (" " if PHRASES.isdisjoint(facts) else "; ").join(letters + words)


def _word(name: str, value: str | None, facts: Stated) -> str:
    if name in AXES:
        if facts.get("width", "") != facts.get("height", ""):
            return f"{value or 'fixed'}-{AXES[name]}"
        return "" if name == "height" else "hug" if value == "hug" else f"{value or 'fixed'}-wh"
    if value is None:
        return "no interaction" if name == "on" else f"no {name}"
    if name in ("justify", "align") and facts.get("justify") == facts.get("align") == "center":
        return "centered" if name == "align" else ""
    if name in SELF_EVIDENT and not value.startswith("undescribed"):
        return value
    if name == "text-align":
        return f"text-{value}"
    if name.startswith(PROPERTY):
        return f"{name.removeprefix(PROPERTY)}={value}"
    return f"{name} {value}" if value else name


def differences(facts: Stated, original: Stated) -> dict[str, str | None]:
    changed = {name: value for name, value in facts.items() if original.get(name) != value}
    return changed | {name: None for name in original if name not in facts}

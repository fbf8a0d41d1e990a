"""Variables as tokens: the unit of each number, and which aliases can be kept."""

import re
from collections import defaultdict
from dataclasses import replace

from figma_tools.design.slugs import slug
from figma_tools.design.tokens.model import LENGTHS, Token, TokenSet
from figma_tools.design.variables import (
    Alias,
    Collection,
    Resolved,
    Translucent,
    Unresolved,
    Variable,
    Variables,
    VariableValue,
)

SCOPE_KINDS = {
    "GAP": "spacing",
    "WIDTH_HEIGHT": "spacing",
    "PARAGRAPH_SPACING": "spacing",
    "PARAGRAPH_INDENT": "spacing",
    "CORNER_RADIUS": "radius",
    "FONT_SIZE": "font-size",
    "LINE_HEIGHT": "line-height",
    "LETTER_SPACING": "letter-spacing",
    "STROKE_FLOAT": "length",
    "EFFECT_FLOAT": "length",
    "FONT_WEIGHT": "font-weight",
    "FONT_STYLE": "font-weight",
    "OPACITY": "opacity",
}
# For a number that neither its scopes nor its aliases explain. The first match counts.
NAME_KINDS = {
    r"(stroke|border)-weight": "length",
    r"weights?": "font-weight",
    r"opacity|alpha": "opacity",
    r"z-?index|duration|delay|ratio|count|columns|factor|multiplier|angle": "number",
    r"radius|radii|rounded": "radius",
    r"line-?heights?|leading": "line-height",
    r"letter-?spacing|tracking": "letter-spacing",
    r"(font|text)-?sizes?": "font-size",
    r"spacing|space|gap|padding|margin|sizes?": "spacing",
}
REASONS = {
    "missing": "alias a variable that Figma didn't send",
    "cycle": "alias one another in a circle",
    "unreadable": "have no readable value",
}
CODE_NAME = re.compile(r"(?:var\(\s*)?--([A-Za-z0-9_-]{1,120})(?:\s*[,);]|\s*$)")


def tokens_of_variables(source: Variables) -> TokenSet:
    collections = _collections(source)
    kinds = _kinds(source)
    tokens: dict[str, Token] = {}
    left_out = defaultdict(list)
    for collection in collections:
        for key in () if collection.parent_id else collection.variable_ids:
            variable = source.variables[key]
            token = _token(source, kinds, variable, collection)
            broken = [value for value in token.values.values() if isinstance(value, Unresolved)]
            if len(broken) == len(token.values):
                left_out[REASONS[broken[0].reason]].append(variable.name)
            else:
                tokens[key] = token
    filled = [replace(each, variable_ids=tuple(filter(tokens.get, each.variable_ids))) for each in collections]
    return TokenSet(tokens, [each for each in filled if each.variable_ids], dict(left_out))


def _collections(source: Variables) -> list[Collection]:
    """The file's own first and extensions last, with a stand-in for any that Figma didn't send whole."""
    strays = defaultdict(list)
    collections = {key: each for key, each in source.collections.items() if each.modes}
    for variable in source.variables.values():
        if variable.collection_id not in collections or collections[variable.collection_id].parent_id:
            strays[variable.collection_id].append(variable)
    found = list(collections.values())
    for key, members in strays.items():
        modes = {mode: mode for member in members for mode in member.values} or {"": ""}
        found.append(Collection(f"{key}?", "Other", modes, tuple(member.id for member in members), remote=True))
    return sorted(found, key=lambda each: (bool(each.parent_id), each.remote))


def _token(source: Variables, kinds: dict[str, str], variable: Variable, collection: Collection) -> Token:
    kind, code = kinds[variable.id], CODE_NAME.match(variable.code_syntax.get("WEB", "").strip())
    resolved = {mode: source.resolve(variable.id, mode) for mode in {**collection.modes, **variable.values}}
    return Token(
        id=variable.id,
        name=variable.name,
        collection=collection,
        kind=kind,
        values={mode: _kept(variable.values.get(mode), end, kind, source, kinds) for mode, end in resolved.items()},
        description=variable.description,
        code_name=code[1] if code else "",
        deleted=variable.deleted,
        resolved=resolved,
    )


def _kept(
    written: VariableValue | None, resolved: Resolved, kind: str, source: Variables, kinds: dict[str, str]
) -> VariableValue:
    """As the designer wrote it, unless an alias in it would lead nowhere or to another unit."""
    if written is None or isinstance(resolved, Unresolved):
        return resolved
    parts: list[tuple[VariableValue, str]] = [(written, kind)]
    if isinstance(written, Translucent):
        parts = [(written.color, kind), (written.opacity, "opacity")]
    for part, needed in parts:
        if isinstance(part, Alias):
            given = kinds[part.target]
            fits = given == needed or {given, needed} <= LENGTHS
            if not fits or isinstance(source.resolve(part.target), Unresolved):
                return resolved
    return written


def _kinds(source: Variables) -> dict[str, str]:
    """Palettes of bare numbers are usually unscoped, so a known kind spreads along aliases, both ways."""
    kinds = {key: kind for key, variable in source.variables.items() if (kind := _declared_kind(variable))}
    neighbours = defaultdict(list)
    for key, variable in source.variables.items():
        for value in variable.values.values():
            if isinstance(value, Alias) and value.target in source.variables:
                if source.variables[value.target].type == variable.type:
                    neighbours[key].append(value.target)
                    neighbours[value.target].append(key)
            elif isinstance(value, Translucent) and isinstance(value.opacity, Alias):
                kinds.setdefault(value.opacity.target, "opacity")
    _spread(kinds, neighbours, source)
    kinds |= {key: kind for key, each in source.variables.items() if key not in kinds and (kind := _named_kind(each))}
    _spread(kinds, neighbours, source)
    return {key: kinds.get(key, "length") for key in source.variables}


def _spread(kinds: dict[str, str], neighbours: dict[str, list[str]], source: Variables) -> None:
    known = list(kinds)
    for key in known:
        for other in neighbours.get(key, ()):
            if other not in kinds:
                # One 8 serves as a gap and as a radius, so only the unit spreads among lengths.
                named = _named_kind(source.variables[other])
                kinds[other] = (named if named in LENGTHS else "length") if kinds[key] in LENGTHS else kinds[key]
                known.append(other)


def _declared_kind(variable: Variable) -> str:
    if variable.type == "STRING":
        return "font-family" if variable.scopes == ("FONT_FAMILY",) else ""
    if variable.type != "FLOAT":
        return "color" if variable.type == "COLOR" else "boolean"
    scoped = {SCOPE_KINDS[scope] for scope in variable.scopes if scope in SCOPE_KINDS}
    if len(scoped) == 1:
        return scoped.pop()
    return "length" if scoped and scoped <= LENGTHS else ""


def _named_kind(variable: Variable) -> str:
    name = slug(variable.name)
    if variable.type == "STRING":
        return "font-family" if re.search(r"font-?famil|typeface", name) else "string"
    return next((kind for words, kind in NAME_KINDS.items() if re.search(rf"\b(?:{words})\b", name)), "")

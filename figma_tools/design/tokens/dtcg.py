"""Tokens in the format of the W3C Design Tokens Community Group, with colours and lengths as CSS strings."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from figma_tools.design import css
from figma_tools.design.model import Font, Shadow
from figma_tools.design.quoting import UNPRINTABLE, counted, quote
from figma_tools.design.slugs import distinct, slug
from figma_tools.design.tokens.from_variables import REASONS
from figma_tools.design.tokens.model import LENGTHS, Entry, Shadows, Sheet, Token, TokenSet, TokenValue
from figma_tools.design.tokens.values import comment_text, font_details, plain_number, written
from figma_tools.design.variables import Alias, Translucent, Unresolved

Path = tuple[str, ...]

TYPES = dict.fromkeys(LENGTHS, "dimension") | {
    "opacity": "number",
    "font-weight": "fontWeight",
    "font-family": "fontFamily",
    "font": "typography",
    "background": "string",  # in CSS: the format's own gradients have neither shape nor angle
}
MAX_PATH = 12
MAX_DESCRIPTION_CHARS = 300
BRACES = "hold braces, which DTCG would read as an alias"


def dtcg_sheet(tokens: TokenSet) -> Sheet:
    left_out = defaultdict(list, {reason: list(names) for reason, names in tokens.left_out.items()})
    kept = {}
    for key, token in tokens.tokens.items():
        if reason := _why_not(token):
            left_out[reason].append(token.name)
        else:
            kept[key] = token
    paths, renamed = _paths(kept)
    writer = _Writer(tokens, paths)
    entries = [Entry(paths[key], _json(writer.token(token))) for key, token in kept.items()]
    notes = []
    if any(len(token.values) > 1 for token in kept.values()):
        notes.append("$value is the default mode's, and $extensions.mode has every mode's.")
    if renamed:
        notes.append(f"{counted(renamed, 'name')} collided and got a number or `default`.")
    return Sheet(entries, _write, "tokens.json", len(kept), notes, dict(left_out))


def _why_not(token: Token) -> str:
    value = token.resolved.get(token.collection.default_mode, token.default)
    if isinstance(value, Unresolved):
        return f"in their default mode {REASONS[value.reason]}"
    return BRACES if _has_braces(value) else ""


def _has_braces(value: object) -> bool:
    text = value.family if isinstance(value, Font) else value
    return isinstance(text, str) and ("{" in text or "}" in text)


def _paths(tokens: dict[str, Token]) -> tuple[dict[str, Path], int]:
    """No path is also a group, and no two become one name when a build joins them with hyphens."""
    names = {token.collection.id: slug(token.collection.name) or "tokens" for token in tokens.values()}
    roots = dict(zip(names, distinct(list(names.values())), strict=True))
    wanted = [
        (roots[token.collection.id], *([*filter(None, map(slug, token.name.split("/", MAX_PATH)))] or ["token"]))
        for token in tokens.values()
    ]
    groups = {path[:end] for path in wanted for end in range(1, len(path))}
    leaves = []
    for path in wanted:
        while path in groups:
            path = (*path, "default")
        leaves.append(path)
    joined = distinct(["-".join(path) for path in leaves], reserved={"-".join(group) for group in groups})
    paths = [(*path[:-1], name[len("-".join(path[:-1])) + 1 :]) for path, name in zip(leaves, joined, strict=True)]
    return dict(zip(tokens, paths, strict=True)), sum(map(tuple.__ne__, wanted, paths))


class _Writer:
    def __init__(self, tokens: TokenSet, paths: dict[str, Path]) -> None:
        self._paths = paths
        self._modes: dict[str, str] = {}
        for each in tokens.collections:
            prefix = f"{each.name} " if each.parent_id else ""
            names = distinct([slug(prefix + name) or "mode" for name in each.modes.values()])
            self._modes.update(zip(each.modes, names, strict=True) if each.parent_id else ())
            self._modes.update((f"{each.id} {mode}", name) for mode, name in zip(each.modes, names, strict=True))

    def token(self, token: Token) -> dict[str, Any]:
        fields = {
            "$type": TYPES.get(token.kind, token.kind),
            "$value": self._value(token, token.collection.default_mode),
        }
        extensions: dict[str, Any] = {}
        if isinstance(font := token.default, Font):
            details = {name: value for name, value in font_details(font).items() if name != "letter-spacing"}
            if details := details | ({"font-style": "italic"} if font.italic else {}):
                extensions["css"] = details
        if len(token.values) > 1:
            extensions["mode"] = {
                name: self._value(token, mode)
                for mode, value in token.values.items()
                if (name := self._modes.get(f"{token.collection.id} {mode}") or self._modes.get(mode))
                and self._can_write(value)
            }
        description = comment_text(token.description)[:MAX_DESCRIPTION_CHARS]
        optional = {"$description": description, "$deprecated": token.deleted, "$extensions": extensions}
        return fields | {name: value for name, value in optional.items() if value}

    def _can_write(self, value: TokenValue) -> bool:
        if isinstance(value, Alias):
            return value.target in self._paths
        return not isinstance(value, Unresolved) and not _has_braces(value)

    def _value(self, token: Token, mode: str) -> Any:
        value, kind = token.values[mode], token.kind
        match value:
            case Alias():
                return "{" + ".".join(self._paths[value.target]) + "}"
            case Translucent():  # the format can't fade an alias
                value = token.resolved[mode]
            case Shadows():
                return [_shadow(shadow) for shadow in value.layers]
            case Font():
                return _typography(value)
            case bool() | str():
                return value
            case float() if kind not in LENGTHS:
                number = plain_number(value, kind)
                return int(number) if number.is_integer() else number
        return written(value, kind, str, str)


def _pixels(value: float) -> str:
    return f"{css.number(value)}px"


def _shadow(shadow: Shadow) -> dict[str, Any]:
    lengths = {"offsetX": shadow.x, "offsetY": shadow.y, "blur": shadow.blur, "spread": shadow.spread}
    inset = {"inset": True} if shadow.inset else {}
    return {"color": css.color(shadow.color), **{name: _pixels(value) for name, value in lengths.items()}, **inset}


def _typography(font: Font) -> dict[str, Any]:
    return {
        "fontFamily": font.family,
        "fontSize": _pixels(font.size),
        "fontWeight": round(font.weight),
        "letterSpacing": _pixels(font.letter_spacing),
        "lineHeight": round(font.line_height / font.size, 4) if font.line_height and font.size else "normal",
    }


def _json(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return json.dumps(value) if UNPRINTABLE.search(text) else text


def _write(entries: Sequence[Entry], notes: Sequence[str]) -> str:
    root: dict[str, Any] = {"$description": quote(comment_text(" ".join(notes)))} if notes else {}
    for (*groups, name), text in entries:
        group = root
        for part in groups:
            group = group.setdefault(part, {})
        group[name] = text
    return _group(root, "") + "\n"


def _group(members: dict[str, Any], indent: str) -> str:
    """One token a line, which no JSON library writes."""
    lines = [
        f"{indent}  {quote(name)}: {member if isinstance(member, str) else _group(member, indent + '  ')}"
        for name, member in members.items()
    ]
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"

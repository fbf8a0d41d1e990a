"""Tokens as CSS custom properties, and as a Tailwind theme, which is the same under other names."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from figma_tools.design import css
from figma_tools.design.model import Font
from figma_tools.design.quoting import counted
from figma_tools.design.slugs import distinct, slug
from figma_tools.design.tokens.model import Entry, Sheet, Token, TokenSet
from figma_tools.design.tokens.values import comment_text, css_string, font_details, written
from figma_tools.design.variables import Alias, Collection, Translucent

# Each kind's namespace in Tailwind, then other words for it with which a designer may have begun the name.
NAMESPACES = {
    "color": ("color", "colors"),
    "spacing": ("spacing", "space"),
    "radius": ("radius", "border-radius"),
    "font-size": ("text", "font-size"),
    "font": ("text",),
    "font-family": ("font", "font-family"),
    "font-weight": ("font-weight", "weight"),
    "line-height": ("leading", "line-height"),
    "letter-spacing": ("tracking", "letter-spacing"),
    "opacity": ("opacity",),
    "shadow": ("shadow",),
    "blur": ("blur",),
    "background": ("background-image",),
}
THEME = "@theme static"  # without `static`, Tailwind drops what no class uses
MAX_SWITCH_CHARS = 40


def css_sheet(tokens: TokenSet) -> Sheet:
    return _Writer(tokens, tailwind=False).sheet("tokens.css")


def tailwind_sheet(tokens: TokenSet) -> Sheet:
    return _Writer(tokens, tailwind=True).sheet("theme.css")


def _write(entries: Sequence[Entry], notes: Sequence[str]) -> str:
    lines = [f"/* {comment_text(note)} */" for note in notes]
    for (_, selector), rule in groupby(entries, key=lambda entry: entry.place):
        lines += [f"{selector} {{", *(f"  {entry.text}" for entry in rule), "}"]
    return "\n".join(lines) + "\n"


def _has_switch(collection: Collection) -> bool:
    return len(collection.modes) > 1 or bool(collection.parent_id)


def _attribute(collection: Collection) -> str:
    """Collections of one name share it, so that a library's copy of a collection switches along with the file's."""
    return f"data-{slug(collection.name, MAX_SWITCH_CHARS) or 'mode'}"


def _switches(collection: Collection) -> dict[str, str]:
    names = distinct([slug(name, MAX_SWITCH_CHARS) or "mode" for name in collection.modes.values()])
    return {mode: f'[{_attribute(collection)}="{name}"]' for mode, name in zip(collection.modes, names, strict=True)}


def _attributes_behind(tokens: TokenSet) -> dict[str, dict[str, None]]:
    """For each alias, the selectors of the attributes that switch anything it leads to."""
    referrers = defaultdict(list)
    for key, token in tokens.tokens.items():
        for value in token.values.values():
            for part in (value.color, value.opacity) if isinstance(value, Translucent) else (value,):
                if isinstance(part, Alias):
                    referrers[part.target].append(key)
    behind = defaultdict[str, dict[str, None]](dict)
    for collection in filter(_has_switch, tokens.collections):
        selector, reached = f"[{_attribute(collection)}]", list(collection.variable_ids)
        for target in reached:
            for key in referrers[target]:
                if selector not in behind[key]:
                    behind[key][selector] = None
                    reached.append(key)
    return behind


class _Writer:
    def __init__(self, tokens: TokenSet, *, tailwind: bool) -> None:
        self._set = tokens
        self._tailwind = tailwind
        self._behind = _attributes_behind(tokens)
        wanted = {key: self._wanted_name(token) for key, token in tokens.tokens.items()}
        self._names = dict(zip(wanted, distinct(self._qualified(wanted)), strict=True))
        self._renamed = sum(self._names[key] != name for key, name in wanted.items())

    def sheet(self, filename: str) -> Sheet:
        entries = [
            Entry((collection.id, selector), declaration)
            for collection in self._set.collections
            for selector, mode, keys in self._rules(collection)
            for key in keys
            for declaration in self._declarations(self._set.tokens[key], mode)
        ]
        notes = []
        if any(map(_has_switch, self._set.collections)):
            notes.append("To switch modes, put a block's attribute on an element; put several on the same one.")
        if any("initial;" in entry.text for entry in entries):
            notes.append("`initial` stands where a token has no value in that mode.")
        if self._renamed:
            notes.append(f"{counted(self._renamed, 'name')} collided and got the collection's name or a number.")
        return Sheet(entries, _write, filename, len(self._set.tokens), notes, self._set.left_out)

    def _rules(self, collection: Collection) -> Iterator[tuple[str, str, Sequence[str]]]:
        """Each selector, with its mode and its tokens."""
        keys, default = collection.variable_ids, collection.default_mode
        switches = _switches(collection) if _has_switch(collection) else {}
        if not collection.parent_id:
            shared = [] if self._tailwind or not switches else [switches.pop(default)]
            yield THEME if self._tailwind else ", ".join([":root", *shared]), default, keys
        yield from ((selector, mode, keys) for mode, selector in switches.items())
        if not _has_switch(collection):
            # var() is worked out where it is declared, so an alias into a mode must be declared there again.
            followers = defaultdict(list)
            for key in keys:
                followers[", ".join(self._behind.get(key, ()))].append(key)
            yield from ((selector, default, group) for selector, group in followers.items() if selector)

    def _declarations(self, token: Token, mode: str) -> Iterator[str]:
        name, value = self._names[token.id], token.values.get(mode, token.default)
        text = written(value, token.kind, lambda target: f"var(--{self._names[target]})", css_string)
        details = font_details(value) if isinstance(value, Font) else {}
        if isinstance(value, Font) and self._tailwind:
            yield f"--font-{name.removeprefix('text-')}: {css_string(value.family)};"
            text, details["font-weight"] = css.pixels(value.size), css.number(value.weight)
            details["line-height"] = "normal" if value.line_height is None else css.pixels(value.line_height)
            details |= {"font-style": "italic"} if value.italic else {}
        yield f"--{name}: {text};"
        yield from (f"--{name}--{detail}: {setting};" for detail, setting in details.items())

    def _wanted_name(self, token: Token, qualifier: str = "") -> str:
        name = slug(token.name) or "token"
        namespace, *others = NAMESPACES.get(token.kind, ("",)) if self._tailwind else ("",)
        if namespace:
            name = next((name[len(word) + 1 :] for word in (*others, namespace) if name.startswith(f"{word}-")), name)
        elif token.code_name and not self._tailwind:
            name = token.code_name
        return "-".join(filter(None, (namespace, qualifier, name)))

    def _qualified(self, wanted: dict[str, str]) -> list[str]:
        """A name that several collections want is left only to one that is alone in being the file's own."""
        tokens = self._set.tokens
        rivals = defaultdict[str, dict[str, bool]](dict)
        for key, name in wanted.items():
            rivals[name][tokens[key].collection.id] = tokens[key].collection.remote
        names = []
        for key, name in wanted.items():
            collection, own = tokens[key].collection, [each for each, remote in rivals[name].items() if not remote]
            keeps = len(rivals[name]) == 1 or own == [collection.id]
            qualifier = "" if keeps else slug(collection.name, MAX_SWITCH_CHARS)
            names.append(self._wanted_name(tokens[key], qualifier) if qualifier else name)
        return names

"""How the names of styles and variables stand beside values, and the table of those that were used."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count, product
from string import ascii_uppercase

from figma_tools.design import css
from figma_tools.design.model import Color
from figma_tools.design.quoting import quote, word
from figma_tools.design.variables import Resolved, Unresolved, Variables


@dataclass(frozen=True)
class NoVariables:
    """Why there are no variables to name, as a clause."""

    reason: str


NOT_ASKED = NoVariables("")  # the layers bind none, and have styles to list
NONE_DEFINED = NoVariables("variables: none defined")
NOT_SERVED = NoVariables("this plan or token doesn't get variables")
READ_FAILED = NoVariables("the read of variables failed")

TokenSource = Variables | NoVariables


class Names:
    """Writes each name in full beside its value, and a variable's id where its name wasn't read."""

    def __init__(self, variables: Variables | None = None) -> None:
        self.variables = variables or Variables()

    def styled(self, use: str, name: str, value: str, variable_ids: Iterable[str] = ()) -> str:
        """`use` is the fact that such a style gives: fill, font or effect."""
        value = self.bound(value, variable_ids)
        return f"{value} style {quote(name)}" if name else value

    def bound(self, value: str, variable_ids: Iterable[str]) -> str:
        marks = list(map(self._variable, filter(None, variable_ids)))
        return " ".join((value, *dict.fromkeys(marks))).lstrip() if marks else value

    def mode(self, collection_id: str, mode_id: str) -> str:
        collection = self.variables.collections.get(collection_id)
        if collection and mode_id in collection.modes:
            return f"{word(collection.name)}={word(collection.modes[mode_id])}"
        return f"unnamed {mode_id}"

    def _variable(self, variable_id: str) -> str:
        variable = self.variables.variables.get(variable_id)
        return f"${quote(variable.name)}" if variable else f"${variable_id}"


class TokenTable(Names):
    """Collects the tokens of one answer, from one source: variables if any named one is bound, and else styles."""

    def __init__(self, source: TokenSource, *, lists_variables: bool, cap: int | None) -> None:
        super().__init__(source if isinstance(source, Variables) else None)
        self.source = source
        self.lists_variables = lists_variables
        self.cap = cap
        self.styles: dict[tuple[str, str], tuple[str, str]] = {}  # by use and name: its letters and its value
        self.letters = _letters()  # shared styling goes on from where the styles stop
        self.used: dict[str, None] = {}
        self.cut: set[object] = set()

    def styled(self, use: str, name: str, value: str, variable_ids: Iterable[str] = ()) -> str:
        """A listed style goes by its letters, unless this layer departs from it."""
        if name and not self.lists_variables:
            if (use, name) not in self.styles and self._has_room(len(self.styles), (use, name)):
                self.styles[use, name] = next(self.letters), value
            letters, listed = self.styles.get((use, name), ("", ""))
            if listed == value:
                return letters
        return super().styled(use, name, value, variable_ids)

    def _variable(self, variable_id: str) -> str:
        if variable_id not in self.variables.variables:
            return "$"
        if variable_id not in self.used and self._has_room(len(self.used), variable_id):
            self.used[variable_id] = None
        return super()._variable(variable_id)

    def _has_room(self, listed: int, token: object) -> bool:
        if self.cap is not None and listed >= self.cap:
            self.cut.add(token)
        return token not in self.cut

    def section(self) -> str:
        if self.lists_variables:
            return "\n".join(["Tokens from variables:", *map(self._variable_line, self.used)])
        if isinstance(self.source, NoVariables):
            reason = self.source.reason
        else:
            reason = (
                "the file has variables: design_tokens lists them" if self.source.variables else NONE_DEFINED.reason
            )
        why = f" ({reason})" if reason else ""
        if not self.styles:
            return f"Tokens: none {'listed' if self.cut else 'named'}{why}."
        lines = [
            f"{letters} {quote(name)}: {value if use == 'effect' else f'{use} {value}'}"
            for (use, name), (letters, value) in self.styles.items()
        ]
        return "\n".join([f"Tokens from styles{why}:", *lines])

    def _variable_line(self, variable_id: str) -> str:
        variable = self.variables.variables[variable_id]
        modes = self.variables.modes_behind(variable_id)
        values = {mode: _value(self.variables.resolve(variable_id, mode)) for mode in modes}
        if len(set(values.values())) < 2:
            return f"${quote(variable.name)} {_value(self.variables.resolve(variable_id))}"
        return f"${quote(variable.name)} {', '.join(f'{word(modes[mode])}={value}' for mode, value in values.items())}"


def _letters() -> Iterator[str]:
    for length in count(1):
        yield from map("".join, product(ascii_uppercase, repeat=length))


def is_letters(value: str) -> bool:
    """Whether a value is nothing but short names of tokens or shared styles."""
    return value.isupper() and value.replace(" ", "").isalpha()


def translucent(color: Color) -> str:
    return color.rgb if color.alpha == 1 else f"{color.rgb} {css.percent(color.alpha)}"


def _value(value: Resolved) -> str:
    match value:
        case Color():
            return translucent(value)
        case Unresolved():
            return f"unresolved ({value.reason})"
        case bool():
            return str(value).lower()
        case str():
            return quote(value)
    return css.number(value)

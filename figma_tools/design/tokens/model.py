from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from figma_tools.design.model import Font, Gradient, Shadow, Solid, Value
from figma_tools.design.variables import Collection, Resolved, VariableValue

LENGTHS = frozenset({"spacing", "radius", "font-size", "line-height", "letter-spacing", "blur", "length"})


class Background(Value, frozen=True):
    layers: tuple[Solid | Gradient, ...]  # top first


class Shadows(Value, frozen=True):
    layers: tuple[Shadow, ...]  # top first


TokenValue = VariableValue | Background | Shadows | Font


@dataclass(frozen=True)
class Token:
    """An alias among its values always names a token of the same set that has a default value."""

    id: str
    name: str
    collection: Collection
    kind: str  # a length, color, opacity, number, font-weight, font-family, string, boolean, background, shadow or font
    values: Mapping[str, TokenValue]  # by mode id
    description: str = ""
    code_name: str = ""  # the custom property that the designer named for the web, without its dashes
    deleted: bool = False
    resolved: Mapping[str, Resolved] = field(default_factory=dict)  # a variable's values, with every alias followed

    @property
    def default(self) -> TokenValue:
        return self.values[self.collection.default_mode]


@dataclass(frozen=True)
class TokenSet:
    tokens: Mapping[str, Token]
    collections: Sequence[Collection]  # `variable_ids` lists each one's tokens
    left_out: Mapping[str, Sequence[str]] = field(default_factory=dict)  # names, by the reason


class Entry(NamedTuple):
    place: tuple[str, ...]  # the rule, group or path that it stands in
    text: str


@dataclass(frozen=True)
class Sheet:
    """A set in one format. Any run of its entries, written under any notes, is a valid file of that format."""

    entries: Sequence[Entry]
    write: Callable[[Sequence[Entry], Sequence[str]], str]
    filename: str
    count: int
    notes: Sequence[str] = ()
    left_out: Mapping[str, Sequence[str]] = field(default_factory=dict)

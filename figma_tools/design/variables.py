"""A file's variables, from Figma's `variables/local` reply."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import msgspec
from msgspec.structs import replace

from aicoven.errors import Unreachable
from figma_tools.design.model import Color, Value

MAX_COMPOSED_ALIASES = 16


class Alias(Value, frozen=True):
    target: str  # a variable's id


class Translucent(Value, frozen=True):
    """A colour given a separate opacity, where either part is an alias."""

    color: Color | Alias
    opacity: float | Alias


class Unresolved(Value, frozen=True):
    reason: str  # cycle, missing or unreadable


Resolved = bool | float | str | Color | Unresolved
VariableValue = Resolved | Alias | Translucent


@dataclass(frozen=True)
class Collection:
    id: str
    name: str
    modes: Mapping[str, str]  # names by id, the default mode first
    variable_ids: tuple[str, ...] = ()  # for an extension, those that it inherits
    parent_id: str = ""  # the collection that it extends
    remote: bool = False

    @property
    def default_mode(self) -> str:
        return next(iter(self.modes), "")


@dataclass(frozen=True)
class Variable:
    id: str
    name: str
    collection_id: str
    type: str  # COLOR, FLOAT, STRING or BOOLEAN
    values: Mapping[str, VariableValue]  # by mode id, the modes of extensions included
    description: str = ""
    scopes: tuple[str, ...] = ()
    code_syntax: Mapping[str, str] = field(default_factory=dict)
    remote: bool = False
    deleted: bool = False  # deleted, but still bound somewhere


@dataclass(frozen=True)
class Variables:
    variables: Mapping[str, Variable] = field(default_factory=dict)
    collections: Mapping[str, Collection] = field(default_factory=dict)
    # Where each alias ends, by modes, so that a long chain is followed once and not once for each of its links.
    _ends: dict[tuple[str, tuple[str, ...]], Resolved] = field(
        default_factory=dict, init=False, compare=False, repr=False
    )

    def resolve(self, variable_id: str, *modes: str) -> Resolved:
        """The value at the end of the aliases. Each variable takes the first of `modes` it has, or its default."""
        return self._follow(Alias(variable_id), modes, frozenset())

    def modes_behind(self, variable_id: str) -> Mapping[str, str]:
        """The modes of the first collection along the variable's aliases that has several."""
        value: VariableValue = Alias(variable_id)
        visited = set()
        while isinstance(value, Alias) and value.target in self.variables and value.target not in visited:
            visited.add(value.target)
            collection = self.collections.get(self.variables[value.target].collection_id)
            if collection and len(collection.modes) > 1:
                return collection.modes
            value = self._value(value.target, ())
        return {}

    def _follow(self, value: VariableValue, modes: tuple[str, ...], seen: frozenset[str]) -> Resolved:
        visited = set(seen)
        while isinstance(value, Alias):
            if value.target in visited:
                value = Unresolved("cycle")
            else:
                visited.add(value.target)
                end = self._ends.get((value.target, modes))
                value = self._value(value.target, modes) if end is None else end
        if not isinstance(value, Translucent):
            if not seen:
                self._ends.update({(link, modes): value for link in visited})
            return value
        if len(visited) > MAX_COMPOSED_ALIASES:
            return Unresolved("unreadable")
        color = self._follow(value.color, modes, frozenset(visited))
        if not isinstance(color, Color):
            return color if isinstance(color, Unresolved) else Unresolved("unreadable")
        opacity = self._follow(value.opacity, modes, frozenset(visited))
        if not isinstance(opacity, float):
            return opacity if isinstance(opacity, Unresolved) else Unresolved("unreadable")
        return _faded(color, opacity)

    def _value(self, variable_id: str, modes: tuple[str, ...]) -> VariableValue:
        if variable_id not in self.variables:
            return Unresolved("missing")
        variable = self.variables[variable_id]
        collection = self.collections.get(variable.collection_id)
        wanted = (*modes, collection.default_mode if collection else "", *variable.values)
        return next((variable.values[mode] for mode in wanted if mode in variable.values), Unresolved("missing"))


def _faded(color: Color, opacity: float) -> Color:
    # Figma doesn't give the scale. Its opacity variables are percentages, and nobody means 1% or less.
    return replace(color, alpha=round(color.alpha * (opacity / 100 if opacity > 1 else opacity), 4))


class _Mode(msgspec.Struct, rename="camel"):
    mode_id: str
    name: str = ""
    parent_mode_id: str | None = None


class _Collection(msgspec.Struct, rename="camel"):
    name: str = ""
    modes: list[_Mode] = []
    default_mode_id: str | None = None
    variable_ids: list[str] = []
    remote: bool | None = None
    parent_variable_collection_id: str | None = None
    variable_overrides: dict[str, dict[str, Any]] | None = None


class _Variable(msgspec.Struct, rename="camel"):
    name: str = ""
    variable_collection_id: str = ""
    resolved_type: str = ""
    values_by_mode: dict[str, Any] = {}
    description: str | None = None
    scopes: list[str] | None = None
    code_syntax: dict[str, str] | None = None
    remote: bool | None = None
    deleted_but_referenced: bool | None = None


class _Meta(msgspec.Struct, rename="camel"):
    variables: dict[str, _Variable] = {}
    variable_collections: dict[str, _Collection] = {}


class _Reply(msgspec.Struct):
    meta: _Meta = msgspec.field(default_factory=_Meta)


def parse_variables(json: bytes) -> Variables:
    try:
        return _variables(msgspec.json.decode(json, type=_Reply).meta)
    except (msgspec.DecodeError, OverflowError, RecursionError):
        raise Unreachable("Figma's answer was not a list of variables.") from None


def _variables(meta: _Meta) -> Variables:
    members: dict[str, list[str]] = {}
    for key, entry in meta.variables.items():
        members.setdefault(entry.variable_collection_id, []).append(key)
    collections = {}
    for key, collection in sorted(meta.variable_collections.items(), key=lambda item: len(_lineage(item[0], meta))):
        own = members.get(_lineage(key, meta)[-1], [])
        if collection.parent_variable_collection_id:
            _inherit(collection, {variable_id: meta.variables[variable_id] for variable_id in own})
        collections[key] = _collection(key, collection, own)
    return Variables({key: _variable(key, entry) for key, entry in meta.variables.items()}, collections)


def _lineage(collection_id: str, meta: _Meta) -> list[str]:
    """The collection, then each one that it extends."""
    lineage = [collection_id]
    while (entry := meta.variable_collections.get(lineage[-1])) and entry.parent_variable_collection_id:
        if entry.parent_variable_collection_id in lineage:
            break
        lineage.append(entry.parent_variable_collection_id)
    return lineage


def _inherit(extension: _Collection, variables: dict[str, _Variable]) -> None:
    """Gives each variable a value in each of the extension's modes: its override, or else the parent mode's."""
    for key, variable in variables.items():
        overrides, values = (extension.variable_overrides or {}).get(key, {}), variable.values_by_mode
        for mode in extension.modes:
            value = overrides.get(mode.mode_id)
            values[mode.mode_id] = values.get(mode.parent_mode_id or "") if value is None else value


def _collection(key: str, entry: _Collection, members: list[str]) -> Collection:
    modes = sorted(entry.modes, key=lambda mode: mode.mode_id != entry.default_mode_id)
    order = {variable_id: index for index, variable_id in enumerate(entry.variable_ids)}
    return Collection(
        id=key,
        name=entry.name,
        modes={mode.mode_id: mode.name for mode in modes},
        variable_ids=tuple(sorted(members, key=lambda variable_id: order.get(variable_id, len(order)))),
        parent_id=entry.parent_variable_collection_id or "",
        remote=bool(entry.remote),
    )


def _variable(key: str, entry: _Variable) -> Variable:
    return Variable(
        id=key,
        name=entry.name,
        collection_id=entry.variable_collection_id,
        type=entry.resolved_type,
        values={mode: _parse_value(value) for mode, value in entry.values_by_mode.items()},
        description=entry.description or "",
        scopes=tuple(entry.scopes or ()),
        code_syntax=entry.code_syntax or {},
        remote=bool(entry.remote),
        deleted=bool(entry.deleted_but_referenced),
    )


def _parse_value(value: Any) -> VariableValue:
    match value:
        case bool() | str():
            return value
        case int() | float():
            return float(value)
        case {"id": str(target)}:
            return Alias(target)
        case {"r": int() | float() as red, "g": int() | float() as green, "b": int() | float() as blue}:
            alpha = value.get("a")
            return Color.from_channels(red, green, blue, alpha if isinstance(alpha, int | float) else 1)
        case {"color": inner, "opacity": outer}:
            color, opacity = _parse_value(inner), _parse_value(outer)
            if isinstance(color, Color) and isinstance(opacity, float):
                return _faded(color, opacity)
            if isinstance(color, Color | Alias) and isinstance(opacity, float | Alias):
                return Translucent(color, opacity)
    return Unresolved("unreadable")

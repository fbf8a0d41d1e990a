"""The names that a reply gives to the components and styles its nodes point at."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import msgspec

from figma_tools.design.model import Component, Pairs, Property

PROPERTY_KINDS = {"INSTANCE_SWAP": "swap"}
BOUND_FIELDS = {"characters": "text", "mainComponent": "component"}


@dataclass(frozen=True)
class Catalog:
    components: Mapping[str, Component] = field(default_factory=dict)
    styles: Mapping[str, str] = field(default_factory=dict)

    def component(self, component_id: str) -> Component:
        return self.components.get(component_id) or Component(component_id)


class _Documentation(msgspec.Struct):
    uri: str | None = None


class _Entry(msgspec.Struct, rename="camel", gc=False):
    name: str | None = None
    description: str | None = None
    remote: bool | None = None
    component_set_id: str | None = None
    documentation_links: list[_Documentation] | None = None


class _Tables(msgspec.Struct, rename="camel"):
    components: dict[str, _Entry | None] | None = None
    component_sets: dict[str, _Entry | None] | None = None
    styles: dict[str, _Entry | None] | None = None


def parse_catalog(json: bytes | msgspec.Raw) -> Catalog:
    """From any object that holds `components`, `componentSets` or `styles`."""
    tables = msgspec.json.decode(json, type=_Tables)
    sets = tables.component_sets or {}
    return Catalog(
        components={
            key: _component(key, entry, sets.get(entry.component_set_id or ""))
            for key, entry in (tables.components or {}).items()
            if entry
        },
        styles={key: entry.name for key, entry in (tables.styles or {}).items() if entry and entry.name},
    )


def _component(component_id: str, entry: _Entry, family: _Entry | None) -> Component:
    named = family or entry
    links = entry.documentation_links or named.documentation_links or []
    return Component(
        id=component_id,
        name=named.name or "",
        variant=_variant(entry.name or "") if family else (),
        description=named.description or entry.description or "",
        remote=bool(entry.remote),
        documentation=tuple(link.uri for link in links if link.uri),
    )


def _variant(name: str) -> Pairs:
    """A variant's name is its values: "Size=Large, State=Hover"."""
    parts = (part.partition("=") for part in name.split(","))
    return tuple((key.strip(), value.strip()) if equals else ("variant", key.strip()) for key, equals, value in parts)


def properties_of(table: dict[str, Any], catalog: Catalog) -> tuple[Property, ...]:
    """From an instance's `componentProperties` or a component's `componentPropertyDefinitions`."""
    return tuple(_property(key, entry, catalog) for key, entry in table.items())


def _property(key: str, entry: dict[str, Any], catalog: Catalog) -> Property:
    kind = PROPERTY_KINDS.get(entry["type"], entry["type"].lower())
    value = entry.get("value", entry.get("defaultValue"))
    if not isinstance(value, str | bool):  # a slot's value is an object, and its contents are among the children
        value = ""
    elif kind == "swap":
        value = catalog.component(str(value)).name or value
    return Property(_property_name(key), kind, value, tuple(map(str, entry.get("variantOptions") or ())))


def bound_properties_of(references: dict[str, str]) -> Pairs:
    return tuple((BOUND_FIELDS.get(name, name), _property_name(key)) for name, key in references.items())


def _property_name(key: str) -> str:
    return re.sub(r"#\d+:\d+$", "", key)

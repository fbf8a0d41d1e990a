"""The components that some rows use, with their variants and properties."""

import re
from collections import Counter
from dataclasses import dataclass, field

from figma_tools.design.brackets import Brackets
from figma_tools.design.facts import optional_fact, property_values
from figma_tools.design.model import Component
from figma_tools.design.quoting import quote, shortened, word
from figma_tools.design.row import Row
from figma_tools.design.spelling import PROPERTY

MAX_DESCRIPTION = 400
NODE_ID = re.compile(r"\d+:\d+")
VARIES, UNNAMED = "*", "?"


@dataclass
class Use:
    """Every instance of one component or set, with its property values."""

    component: Component
    instances: list[tuple[Row, dict[str, str]]] = field(default_factory=list)

    def values(self) -> dict[str, Counter[str]]:
        found: dict[str, Counter[str]] = {}
        for row, values in self.instances:
            for name, value in values.items():
                if name not in found:
                    found[name] = Counter()
                found[name][VARIES if name in row.labels else value] += 1
        return found


@dataclass(frozen=True)
class ComponentList:
    text: str
    components_cut: int
    variants_cut: int


def list_components(rows: list[Row], brackets: Brackets, *, cap: int | None, max_values: int | None) -> ComponentList:
    """The most used first. Also writes into each row the properties that the list doesn't settle for it."""
    uses, unlisted = _uses(rows)
    uses.sort(key=lambda use: -len(use.instances))
    entries, variants_cut, varies = [], 0, False
    for use in uses[:cap]:
        first = use.instances[0][0]
        title = quote(use.component.name) if use.component.name else f"unnamed {quote(first.layer.name)}"
        words, settled = [title], set()
        not_variants = {word(each.name) for each in first.layer.properties if each.kind != "variant"}
        for name, counts in use.values().items():
            options = [value for value, _ in counts.most_common(max_values)]
            if counts[options[0]] == len(use.instances) and options != [VARIES]:
                settled.add(name)
            elif name in not_variants or len(counts) == 1:
                options, varies = [VARIES], True
            else:
                variants_cut, varies = variants_cut + len(counts) - len(options), True
                options += ["…"] * (len(options) < len(counts))
            words.append(f"{name}={'|'.join(options)}")
        entries.append(" ".join([*words, *_optional(use), *_documentation(use.component, is_subject=first is rows[0])]))
        for row, own in use.instances:
            _add_properties(row, {name: own[name] for name in own if name not in settled}, brackets)
    for row, own in unlisted + [instance for use in uses[len(entries) :] for instance in use.instances]:
        _add_properties(row, own, brackets)
        if row.optional:
            row.styles += (brackets.group([optional_fact(row.optional)]),)
    heading = "Components (*, |: see each layer):" if varies else "Components:"
    return ComponentList("\n".join([heading, *entries]) if entries else "", len(uses) - len(entries), variants_cut)


def _uses(rows: list[Row]) -> tuple[list[Use], list[tuple[Row, dict[str, str]]]]:
    """Also the rows that no entry could stand for."""
    uses: dict[str, Use] = {}
    unlisted = []
    known: dict[object, dict[str, str]] = {}
    for row in rows:
        component, properties = row.component, row.layer.properties
        if not (component or properties):
            continue
        if (values := known.get(key := (component, id(properties)))) is None:
            values = known[key] = property_values(component, properties)
            # The id of a component that wasn't served leads nowhere.
            swaps = (each for each in properties if each.kind == "swap" and NODE_ID.fullmatch(str(each.value)))
            values.update((word(each.name), UNNAMED) for each in swaps)
        if component and (component.name or (values and row.name)):
            # An instance bears its component's name until it is renamed, which will do where none was served.
            name = component.name or row.layer.name
            if name not in uses:
                uses[name] = Use(component)
            uses[name].instances.append((row, values))
        else:
            unlisted.append((row, values))
    return list(uses.values()), unlisted


def _add_properties(row: Row, values: dict[str, str], brackets: Brackets) -> None:
    row.properties = tuple(name for name in values if name not in row.labels)
    if row.properties:
        row.styles += (brackets.group((PROPERTY + name, values[name]) for name in row.properties),)


def _optional(use: Use) -> list[str]:
    """A listed property such as "Show Badge" already says that there is a badge."""
    hidden = [
        (layer, name)
        for row, values in use.instances
        for layer, name in row.optional
        if not (layer.lower() in name.lower() and word(name) in values)
    ]
    return [" ".join(optional_fact(hidden))] if hidden else []


def _documentation(component: Component, *, is_subject: bool) -> list[str]:
    """A description can outweigh the layers, so it comes only when an instance is read by its own id."""
    words = [f"docs {quote(link)}" for link in component.documentation]
    if is_subject and (description := component.description.strip()):
        words.append(f"about {quote(shortened(description, MAX_DESCRIPTION))}")
    return words

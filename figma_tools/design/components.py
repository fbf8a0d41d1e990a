"""The components that some rows use, with their variants and properties."""

from collections import Counter
from dataclasses import dataclass, field

from figma_tools.design.facts import property_values
from figma_tools.design.model import Component
from figma_tools.design.quoting import quote, shortened, word
from figma_tools.design.rows import Row

MAX_DESCRIPTION = 400


@dataclass
class Use:
    """Every instance of one component or set, with its property values."""

    component: Component
    instances: list[tuple[Row, dict[str, str]]] = field(default_factory=list)

    def values(self) -> dict[str, Counter[str]]:
        found: dict[str, Counter[str]] = {}
        for _, values in self.instances:
            for name, value in values.items():
                if name not in found:
                    found[name] = Counter()
                found[name][value] += 1
        return found


@dataclass(frozen=True)
class ComponentList:
    text: str
    components_cut: int
    variants_cut: int


def list_components(rows: list[Row], *, cap: int | None, max_values: int | None) -> ComponentList:
    """The most used first. Also writes into each row the properties that the list doesn't settle for it."""
    uses = sorted(_uses(rows), key=lambda use: -len(use.instances))
    entries, variants_cut, has_settled = [], 0, False
    for use in uses[:cap]:
        values = use.values()
        settled = {name for name, counts in values.items() if max(counts.values()) == len(use.instances)}
        has_settled = has_settled or bool(settled)
        wordings = {word(each.name) for each in use.instances[0][0].layer.properties if each.kind == "text"}
        for row, own in use.instances:
            _add_properties(row, {name: own[name] for name in own if name not in settled and name not in wordings})
            _add_properties(row, {name: own[name] for name in own if name not in settled and name in wordings})
        listed = []
        for name, counts in values.items():
            if name in settled or (len(counts) > 1 and name not in wordings):
                options = [value for value, _ in counts.most_common(max_values)]
                variants_cut += len(counts) - len(options)
                listed.append(f"{name}={'|'.join(options)}{'|…' if len(options) < len(counts) else ''}")
        title = quote(use.component.name) if use.component.name else f"layer {quote(_name(use.instances[0][0]))}"
        entries.append(
            " ".join([title, *listed, *_documentation(use.component, is_subject=use.instances[0][0] is rows[0])])
        )
    for use in uses[len(entries) :]:
        for row, own in use.instances:
            _add_properties(row, own)
    heading = "Components (layers give only what varies):" if has_settled else "Components:"
    text = "\n".join([heading, *entries]) if entries else ""
    return ComponentList(text, len(uses) - len(entries), variants_cut)


def _name(row: Row) -> str:
    """An instance bears its component's name until it is renamed, which will do where none was served."""
    return (row.component and row.component.name) or row.layer.name


def _uses(rows: list[Row]) -> list[Use]:
    uses: dict[str, Use] = {}
    known: dict[object, dict[str, str]] = {}
    for row in rows:
        component, properties = row.component, row.layer.properties
        if not (component or properties):
            continue
        if (values := known.get(key := (component, id(properties)))) is None:
            values = known[key] = property_values(component, properties)
        if component and (component.name or (values and row.name)):
            uses.setdefault(_name(row), Use(component)).instances.append((row, values))
        else:
            _add_properties(row, values)
    return list(uses.values())


def _add_properties(row: Row, values: dict[str, str]) -> None:
    if values:
        row.styles += (" ".join([f"{name}={value}" for name, value in values.items()]),)


def _documentation(component: Component, *, is_subject: bool) -> list[str]:
    """A description can outweigh the layers, so it comes only when an instance is read by its own id."""
    words = [f"docs {quote(link)}" for link in component.documentation]
    if is_subject and (description := component.description.strip()):
        words.append(f"about {quote(shortened(description, MAX_DESCRIPTION))}")
    return words

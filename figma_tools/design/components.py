"""The components that some rows use, with their variants and properties."""

from dataclasses import dataclass, field

from figma_tools.design.facts import property_values
from figma_tools.design.model import Component
from figma_tools.design.quoting import quote
from figma_tools.design.rows import Row

MAX_DESCRIPTION = 300


@dataclass
class Use:
    """Every instance of one component or set."""

    component: Component
    instances: list[tuple[Row, dict[str, str]]] = field(default_factory=list)

    def values(self) -> dict[str, list[str]]:
        """Each property's values, the most used first."""
        found: dict[str, dict[str, int]] = {}
        for _, values in self.instances:
            for name, value in values.items():
                counts = found.setdefault(name, {})
                counts[value] = counts.get(value, 0) + 1
        return {name: sorted(counts, key=counts.__getitem__, reverse=True) for name, counts in found.items()}


@dataclass(frozen=True)
class ComponentList:
    text: str
    components_cut: int
    variants_cut: int


def list_components(rows: list[Row], *, cap: int | None, max_values: int | None) -> ComponentList:
    """Also writes into each row the properties that the list doesn't settle for it."""
    uses = sorted(_uses(rows), key=lambda use: -len(use.instances))
    lines, variants_cut = [], 0
    for use in uses[:cap]:
        values = use.values()
        settled = {
            name
            for name, options in values.items()
            if len(options) == 1 and all(name in own for _, own in use.instances)
        }
        for row, own in use.instances:
            _add_properties(row, {name: value for name, value in own.items() if name not in settled})
        # Each instance's wording is on its own line already.
        listed = {
            name: options
            if len(options) == 1 and name in settled
            else [*options[:max_values], *_rest(options, max_values)]
            for name, options in values.items()
            if name in settled or len(options) > 1
        }
        variants_cut += sum(len(options[max_values:]) for options in values.values()) if max_values else 0
        lines.append(_line(use, listed))
    for use in uses[len(lines) :]:
        for row, own in use.instances:
            _add_properties(row, own)
    text = "\n".join(["Components:", *lines]) if lines else ""
    return ComponentList(text, len(uses) - len(lines), variants_cut)


def _rest(options: list[str], cap: int | None) -> list[str]:
    return ["…"] if cap is not None and len(options) > cap else []


def _uses(rows: list[Row]) -> list[Use]:
    uses: dict[str, Use] = {}
    known: dict[object, dict[str, str]] = {}
    for row in rows:
        component, properties = row.layer.component, row.layer.properties
        if not (component or properties):
            continue
        key = (component, id(properties))
        if (values := known.get(key)) is None:
            values = known[key] = property_values(row.layer)
        if component and component.name:
            (uses.get(component.name) or uses.setdefault(component.name, Use(component))).instances.append(
                (row, values)
            )
        else:  # a definition, or an instance of a component whose name wasn't served
            _add_properties(row, values)
    return list(uses.values())


def _add_properties(row: Row, values: dict[str, str]) -> None:
    if values:
        row.styles += (" ".join([f"{name}={value}" for name, value in values.items()]),)


def _line(use: Use, values: dict[str, list[str]]) -> str:
    component = use.component
    words = [quote(component.name)]
    if len(use.instances) > 1:
        words.append(f"x{len(use.instances)}")
    words += [f"{name}={'|'.join(options)}" for name, options in values.items()]
    if description := component.description.strip():
        shown = description if len(description) <= MAX_DESCRIPTION else f"{description[:MAX_DESCRIPTION]}…"
        words.append(f"about {quote(shown)}")
    words += [f"docs {quote(link)}" for link in component.documentation]
    return " ".join(words)

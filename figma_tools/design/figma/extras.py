"""Prototype links, annotations, bound variables and the details of special shapes."""

import math
import re
from collections.abc import Iterator
from operator import attrgetter
from typing import Any

from figma_tools.design.figma.wire import AnyNode, keyword
from figma_tools.design.model import Connector, Extras, Interaction, Pairs

# A node has extras only where one of these is set.
extra_fields = attrgetter(
    *("interactions", "transition_node_id", "annotations", "dev_status", "explicit_variable_modes", "arc_data"),
    *("boolean_operation", "shape_type", "count", "connector_start", "connector_end"),
)

# Colours carry their variables themselves, and guides are not drawn.
NOT_BOUND_HERE = frozenset({"fills", "strokes", "textRangeFills", "layoutGrids"})
BOUND_FACTS = {
    "size-x": "width",
    "size-y": "height",
    "item-spacing": "gap",
    "counter-axis-spacing": "cross-gap",
    "grid-column-gap": "gap",
    "grid-row-gap": "cross-gap",
    "characters": "text",
}


def extras_of(node: AnyNode) -> Extras:
    status = node.dev_status or {}
    notes = map(_note, node.annotations)
    return Extras(
        shape=_shape(node),
        connector=_connector(node) if node.connector_start or node.connector_end else None,
        interactions=tuple(_interactions(node)),
        annotations=tuple(str(note) for note in (*notes, status.get("description")) if note),
        status=keyword(status["type"]) if status.get("type", "NONE") != "NONE" else "",
        modes=tuple((node.explicit_variable_modes or {}).items()),
    )


def _note(annotation: dict[str, Any]) -> str:
    """Its words, and the layer's properties that it pins for a developer to see."""
    pinned = ", ".join(each["type"] for each in annotation.get("properties") or ())
    words = annotation.get("labelMarkdown") or annotation.get("label") or ""
    return f"{words} (see {pinned})".lstrip() if pinned else str(words)


def _shape(node: AnyNode) -> str:
    if arc := node.arc_data:
        start, end, hole = math.degrees(arc["startingAngle"]), math.degrees(arc["endingAngle"]), arc["innerRadius"]
        return f"arc {start:.0f} {end:.0f} {round(hole, 2):g}" if hole or abs(end - start) < 359.5 else ""
    if node.count:
        return (
            f"star {node.count} {round(node.star_inner_scale, 2):g}" if node.type == "STAR" else f"sides {node.count}"
        )
    return keyword(node.shape_type or node.boolean_operation)


def _connector(node: AnyNode) -> Connector:
    start, end = (str((end or {}).get("endpointNodeId") or "") for end in (node.connector_start, node.connector_end))
    caps = (
        "" if cap == "NONE" else keyword(cap)
        for cap in (node.connector_start_stroke_cap, node.connector_end_stroke_cap)
    )
    return Connector(start, end, keyword(node.connector_line_type), *caps)


def _interactions(node: AnyNode) -> Iterator[Interaction]:
    links = [(each, action) for each in node.interactions for action in each.get("actions") or () if action]
    for interaction, action in links:
        target = action.get("destinationId") or action.get("url") or action.get("variableId") or ""
        # Recorded replies leave some destinations blank, yet give them in the older field.
        if not target and action["type"] == "NODE" and len(links) == 1:
            target = node.transition_node_id or ""
        kind = keyword(action.get("navigation") or action["type"])
        trigger = _trigger(interaction.get("trigger") or {})
        yield Interaction(trigger, kind, str(target), _transition(action.get("transition")))
    # Older files give only where a link leads, without what sets it off.
    if node.transition_node_id and not node.interactions:
        duration = f"{node.transition_duration:.0f}ms" if node.transition_duration else ""
        transition = f"{duration} {keyword(node.transition_easing or '')}".strip()
        yield Interaction("", "", node.transition_node_id, transition)


def _trigger(trigger: dict[str, Any]) -> str:
    words = [keyword(trigger.get("type") or "").removeprefix("on-")]
    if seconds := trigger.get("timeout") or trigger.get("delay"):
        words.append(f"{seconds * 1000:.0f}ms")
    if keys := trigger.get("keyCodes"):
        words.append("+".join(str(int(key)) for key in keys))
    return " ".join(words)


def _transition(transition: dict[str, Any] | None) -> str:
    if not transition:
        return ""
    easing = transition.get("easing") or {}
    curve = keyword(easing.get("type") or "")
    if figures := easing.get("easingFunctionCubicBezier") or easing.get("easingFunctionSpring"):
        curve += f"({','.join(f'{round(figure, 2):g}' for figure in figures.values())})"
    duration = f"{transition.get('duration', 0) * 1000:.0f}ms"
    return " ".join(
        filter(None, (keyword(transition["type"]), keyword(transition.get("direction") or ""), duration, curve))
    )


def variables_of(bound: dict[str, Any]) -> Pairs:
    found = (pair for name, value in bound.items() if name not in NOT_BOUND_HERE for pair in _aliases(name, value))
    return tuple(dict.fromkeys((_fact(path), variable) for path, variable in found))


def _aliases(path: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, list):
        for item in value:
            yield from _aliases(path, item)
    elif isinstance(value, dict) and isinstance(value.get("id"), str):
        yield path, value["id"]
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _aliases(f"{path}-{key}", item)


def _fact(path: str) -> str:
    name = keyword(re.sub(r"(?<=[a-z])(?=[A-Z])", "-", path))
    if corner := re.search(r"(top|bottom)-(left|right).*radius", name):
        return f"radius-{corner[1]}-{corner[2]}"
    if name.startswith("individual-stroke-weights"):
        return "stroke-" + "".join(re.findall("top|right|bottom|left", name))
    return BOUND_FACTS.get(name) or re.sub(r"#\d+:\d+", "", name).replace("component-properties", "property")

"""Short ways to write Figma's node JSON. `layout.py` gives the nodes their boxes afterwards."""

import copy
import itertools
from collections.abc import Iterator
from typing import Any, Literal

from connections.sandbox.messages import Json
from connections.sandbox.sample import theme

Size = float | Literal["HUG", "FILL"]
Paints = str | list[Json] | None

_numbers = itertools.count(1)


def node(
    kind: str,
    name: str,
    *,
    w: Size = "HUG",
    h: Size = "HUG",
    at: tuple[float, float] = (0, 0),
    fill: Paints = None,
    stroke: Paints = None,
    radius: float = 0,
    **fields: Any,
) -> Json:
    made: Json = {
        "id": f"3:{next(_numbers)}",
        "name": name,
        "type": kind,
        "scrollBehavior": "SCROLLS",
        "blendMode": "PASS_THROUGH",
        "strokeWeight": 1,
        "strokeAlign": "INSIDE",
        "absoluteBoundingBox": {"x": at[0], "y": at[1], "width": 0, "height": 0},
        "constraints": {"vertical": "TOP", "horizontal": "LEFT"},
        "effects": [],
    }
    for field, paints in [("fills", fill), ("strokes", stroke)]:
        _set_paints(made, field, paints)
    if radius:
        made["cornerRadius"] = radius
    return resized(made, w, h) | fields


def resized(target: Json, w: Size, h: Size) -> Json:
    for size, axis, side in [(w, "Horizontal", "width"), (h, "Vertical", "height")]:
        target[f"layoutSizing{axis}"] = size if isinstance(size, str) else "FIXED"
        target["absoluteBoundingBox"][side] = 0 if isinstance(size, str) else size
    return target


def _set_paints(target: Json, field: str, paints: Paints) -> None:
    target[field] = [theme.solid(paints)] if isinstance(paints, str) else paints or []
    if isinstance(paints, str) and paints in theme.COLORS:
        target.setdefault("boundVariables", {})[field] = [theme.alias(paints)]


def frame(name: str, *children: Json, kind: str = "FRAME", clip: bool = False, **fields: Any) -> Json:
    return node(kind, name, children=list(children), clipsContent=clip, **fields)


def row(name: str, *children: Json, align: str = "CENTER", **fields: Any) -> Json:
    return _stack("HORIZONTAL", frame(name, *children, **_without_flow(fields)), align, fields)


def column(name: str, *children: Json, align: str = "MIN", **fields: Any) -> Json:
    return _stack("VERTICAL", frame(name, *children, **_without_flow(fields)), align, fields)


def _without_flow(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if name not in ("gap", "pad", "justify")}


def _stack(mode: str, made: Json, align: str, fields: Json) -> Json:
    """`pad` is one number, or the vertical and the horizontal padding."""
    pad, gap = fields.get("pad", 0), fields.get("gap", 0)
    down, across = pad if isinstance(pad, tuple) else (pad, pad)
    flow = {
        "layoutMode": mode,
        "itemSpacing": gap,
        "primaryAxisAlignItems": fields.get("justify", "MIN"),
        "counterAxisAlignItems": align,
        **{"paddingTop": down, "paddingRight": across, "paddingBottom": down, "paddingLeft": across},
    }
    if f"space/{gap}" in theme.NUMBERS:
        made.setdefault("boundVariables", {})["itemSpacing"] = theme.alias(f"space/{gap}")
    return made | {name: value for name, value in flow.items() if value not in (0, "MIN")}


def text(characters: str, style: str = "Body", fill: str = "text", *, name: str = "", **fields: Any) -> Json:
    """With a width, it wraps."""
    size, line_height, weight = theme.TYPE[style]
    return node("TEXT", name or characters, fill=fill, **fields) | {
        "characters": characters,
        "characterStyleOverrides": [],
        "styleOverrideTable": {},
        "lineTypes": ["NONE"],
        "lineIndentations": [0],
        "styles": {"text": theme.STYLE_IDS[style]},
        "style": {
            "fontFamily": "Inter",
            "fontWeight": weight,
            "fontSize": size,
            "textAutoResize": "HEIGHT" if "w" in fields else "WIDTH_AND_HEIGHT",
            "textAlignHorizontal": "LEFT",
            "textAlignVertical": "TOP",
            "letterSpacing": 0,
            "lineHeightPx": line_height,
            "lineHeightUnit": "PIXELS",
        },
    }


def walk(root: Json) -> Iterator[Json]:
    yield root
    for child in root.get("children", []):
        yield from walk(child)


def instance(component: Json, *, texts: dict[str, str] | None = None, stroke: str = "", **fields: Any) -> Json:
    """A copy of a component. `texts` sets text properties, and `stroke` recolours an icon."""
    made: Json = copy.deepcopy(component) | {"id": f"3:{next(_numbers)}", "type": "INSTANCE"} | fields
    made |= {"componentId": component["id"], "overrides": []}
    made.pop("componentPropertyDefinitions", None)
    properties = {name: {"type": "VARIANT", "value": value} for name, value in variant_of(component).items()}
    for layer in itertools.islice(walk(made), 1, None):
        layer["id"] = f"I{made['id']};{layer['id'].removeprefix('I')}"
        if reference := layer.get("componentPropertyReferences", {}).get("characters"):
            layer["characters"] = (texts or {}).get(layer["name"], layer["characters"])
            properties[reference] = {"type": "TEXT", "value": layer["characters"]}
        if stroke:
            _set_paints(layer, "strokes", stroke)
            made["overrides"].append({"id": layer["id"], "overriddenFields": ["strokes"]})
    return made | ({"componentProperties": properties} if properties else {})


def variant_of(component: Json) -> dict[str, str]:
    name, _, value = component["name"].partition("=")
    return {name: value} if value else {}

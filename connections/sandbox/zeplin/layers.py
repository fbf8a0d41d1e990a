"""Layers as Zeplin's API gives them, and a screen's picture drawn from them."""

from collections.abc import Sequence
from hashlib import sha256

from connections.sandbox import drawing
from connections.sandbox.messages import Json

Rect = tuple[int, int, int, int]  # x and y in the parent, width, height

FONT_FAMILY = "Inter"


def object_id(*names: object) -> str:
    return sha256(repr(names).encode()).hexdigest()[:24]


def color(digits: str, alpha: float = 1) -> Json:
    red, green, blue = bytes.fromhex(digits)
    return {"r": red, "g": green, "b": blue, "a": alpha}


def fill(digits: str) -> Json:
    return {"type": "color", "color": color(digits), "blend_mode": "normal"}


def shape(name: str, rect: Rect, digits: str, **fields: object) -> Json:
    return _layer("shape", name, rect) | {"fills": [fill(digits)]} | fields


def group(name: str, rect: Rect, layers: Sequence[Json], **fields: object) -> Json:
    return _layer("group", name, rect) | {"layers": list(layers)} | fields


def text(content: str, rect: Rect, size: int, weight: int, digits: str, align: str = "left") -> Json:
    style = {
        "postscript_name": f"{FONT_FAMILY}-{weight}",
        "font_family": FONT_FAMILY,
        "font_size": size,
        "font_weight": weight,
        "font_style": "normal",
        "font_stretch": 1,
        "line_height": size + 8,
        "text_align": align,
        "color": color(digits),
    }
    whole = {"location": 0, "length": len(content.encode("utf-16-le")) // 2}
    return _layer("text", content, rect) | {"content": content, "text_styles": [{"range": whole, "style": style}]}


def placed(layers: Sequence[Json], path: str, x: float = 0, y: float = 0) -> list[Json]:
    """With what follows from each layer's place: its ids and its position on the screen."""
    result = []
    for index, layer in enumerate(layers):
        here, absolute = f"{path}/{index}", {"x": x + layer["rect"]["x"], "y": y + layer["rect"]["y"]}
        ids = {"id": object_id(here), "source_id": object_id(here, "source")}
        inside = {"layers": placed(layer["layers"], here, **absolute)} if "layers" in layer else {}
        result.append(ids | layer | {"rect": layer["rect"] | {"absolute": absolute}} | inside)
    return result


def draw(version: Json) -> bytes:
    """Flat colours and text, by the same hand that draws for the stand-in Figma."""
    screen = group("", (0, 0, version["width"], version["height"]), version["layers"])
    screen["fills"] = [{"color": version["background_color"]}]
    return drawing.export(
        _node(placed([screen], "")[0]), drawing.Export(absolute_bounds=True), drawing.Assets(drawing.placeholder)
    )


def _layer(kind: str, name: str, rect: Rect) -> Json:
    return {
        "type": kind,
        "name": name,
        "rect": dict(zip(("x", "y", "width", "height"), rect, strict=True)),
        "opacity": 1,
    }


def _node(layer: Json) -> Json:
    rect = layer["rect"]
    node = {
        "id": layer["id"],
        "type": "FRAME",
        "absoluteBoundingBox": rect["absolute"] | {"width": rect["width"], "height": rect["height"]},
        "opacity": layer["opacity"],
        "cornerRadius": layer.get("border_radius", 0),
        "fills": _paints(layer.get("fills", [])),
        "strokes": _paints([border["fill"] for border in layer.get("borders", [])]),
        "strokeWeight": 1,
        "children": [_node(child) for child in layer.get("layers", [])],
    }
    for run in layer.get("text_styles", [])[:1]:
        style = run["style"]
        node |= {"type": "TEXT", "characters": layer["content"], "fills": _paints([style])}
        node["style"] = {
            "fontSize": style["font_size"],
            "fontWeight": style["font_weight"],
            "lineHeightPx": style["line_height"],
            "textAlignHorizontal": style["text_align"].upper(),
        }
    return node


def _paints(fills: list[Json]) -> list[Json]:
    colors = [one["color"] for one in fills if "color" in one]
    return [{"type": "SOLID", "color": {name: one[name] / 255 for name in "rgb"} | {"a": one["a"]}} for one in colors]

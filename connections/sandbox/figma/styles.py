"""Figma keeps a style's values on a node outside every page, which `/nodes` gives for the style's id."""

import msgspec

from connections.sandbox.figma.layers import Document, Layer, parse_layer
from connections.sandbox.messages import Json

# For each kind of reference: the field that it sets on a layer, and the field that holds it on the style's node.
FIELDS = {
    "fill": ("fills", "fills"),
    "stroke": ("strokes", "fills"),
    "effect": ("effects", "effects"),
    "grid": ("layoutGrids", "layoutGrids"),
    "text": ("style", "style"),
}


def style_layer(document: Document, style_id: str) -> Layer | None:
    """Rebuilt from the first layer that uses the style, since a recording of the file lacks it."""
    style = document.styles.get(style_id)
    user = next((layer for layer in document.root.walk() if style_id in layer.references), None) if style else None
    if style is None or user is None:
        return None
    source = user.as_dict(0)
    kind = next(name for name, value in source["styles"].items() if value == style_id).removesuffix("s")
    field, own_field = FIELDS[kind]
    box = {"x": 0, "y": 0, "width": 100, "height": 100}
    node: Json = {"id": style_id, "name": style.get("name", ""), "type": "RECTANGLE", "absoluteBoundingBox": box}
    if kind == "text":
        node |= {"type": "TEXT", "characters": "Ag"}
    return parse_layer(msgspec.Raw(msgspec.json.encode(node | {own_field: source.get(field, [])})))

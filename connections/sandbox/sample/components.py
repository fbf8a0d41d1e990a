"""The sample's icons, buttons and tags."""

from typing import Any

from connections.sandbox.drawing.shapes import extent, parse_path
from connections.sandbox.messages import Json
from connections.sandbox.sample import names, theme
from connections.sandbox.sample.layout import lay_out
from connections.sandbox.sample.nodes import column, frame, instance, node, row, text, variant_of, walk

RING = "M10 2C14.4 2 18 5.6 18 10C18 14.4 14.4 18 10 18C5.6 18 2 14.4 2 10C2 5.6 5.6 2 10 2Z"
ICON_PATHS = {
    "Compass": RING + "M13.2 6.8L11.4 11.4L6.8 13.2L8.6 8.6Z",
    "Map": "M2 5L7 3L13 5L18 3L18 15L13 17L7 15L2 17ZM7 3L7 15M13 5L13 17",
    "Calendar": "M3 4L17 4L17 17L3 17ZM3 8L17 8M7 2L7 5M13 2L13 5",
    "Heart": "M10 17C4 13 2 10 2 7.5C2 3 8 2 10 6C12 2 18 3 18 7.5C18 10 16 13 10 17Z",
    "Clock": RING + "M10 6L10 10L13 12",
    "Peak": "M2 16L8 4L12 12L14 9L18 16Z",
    "Search": "M9 3C12.3 3 15 5.7 15 9C15 12.3 12.3 15 9 15C5.7 15 3 12.3 3 9C3 5.7 5.7 3 9 3ZM13.5 13.5L17 17",
    "Arrow": "M4 10L16 10M11 5L16 10L11 15",
    "Back": "M12 4L6 10L12 16",
}
LABEL = "Label#7:0"


class Library:
    def __init__(self) -> None:
        self.paths: dict[str, str] = {}
        self.icons = {name: self._icon(name, path) for name, path in ICON_PATHS.items()}
        self.icons["Compass"]["id"] = names.ICON
        self.buttons = {
            "Primary": self._button("Primary", "on-brand", fill="brand"),
            "Secondary": self._button("Secondary", "text", fill="surface", stroke="border"),
        }
        self.tags = {"Easy": _tag("Easy", "brand"), "Demanding": _tag("Demanding", "accent")}

    def icon(self, name: str, color: str = "muted") -> Json:
        return instance(self.icons[name], stroke=color)

    def button(self, label: str, style: str = "Primary", **fields: Any) -> Json:
        return instance(self.buttons[style], name="Button", texts={"Label": label}, **fields)

    def tag(self, level: str) -> Json:
        return instance(self.tags[level], name="Tag")

    def sheet(self) -> Json:
        """Lays the components out, so make every instance first."""
        buttons = _component_set("Button", list(self.buttons.values()), id=names.BUTTON_SET)
        buttons["componentPropertyDefinitions"][LABEL] = {"type": "TEXT", "defaultValue": "Continue"}
        parts = [buttons, _component_set("Tag", list(self.tags.values())), row("Icons", *self.icons.values(), gap=16)]
        return lay_out(column("Library", text("Components", "Heading"), *parts, gap=24, pad=40, fill="surface"))

    def _icon(self, name: str, path: str) -> Json:
        x, y, width, height = extent(parse_path(path))
        pen: Json = {"strokeWeight": 1.5, "strokeAlign": "CENTER", "strokeCap": "ROUND", "strokeJoin": "ROUND"}
        vector = node("VECTOR", "Vector", at=(x, y), w=width, h=height, stroke="text", **pen)
        self.paths[vector["id"]] = path
        return frame(f"Icon / {name}", vector, kind="COMPONENT", w=20, h=20)

    def _button(self, style: str, ink: str, **look: Any) -> Json:
        label = text("Continue", "Label", ink, name="Label", componentPropertyReferences={"characters": LABEL})
        parts = [label, self.icon("Arrow", ink)]
        return row(f"Style={style}", *parts, kind="COMPONENT", gap=8, pad=(12, 20), radius=10, **look)


def _tag(level: str, ink: str) -> Json:
    label = text(level, "Caption", ink, name="Label")
    return row(f"Level={level}", label, kind="COMPONENT", pad=(3, 10), radius=12, fill=f"{ink}-soft")


def _component_set(name: str, variants: list[Json], **fields: Any) -> Json:
    (axis,) = variant_of(variants[0])
    options = [variant_of(variant)[axis] for variant in variants]
    definitions = {axis: {"type": "VARIANT", "defaultValue": options[0], "variantOptions": options}}
    made = row(name, *variants, kind="COMPONENT_SET", gap=16, pad=20, radius=5, stroke="#9747FF", **fields)
    return made | {"componentPropertyDefinitions": definitions}


def catalog(sheet: Json) -> Json:
    """The `components` and `componentSets` of a file reply."""
    sets = [layer for layer in walk(sheet) if layer["type"] == "COMPONENT_SET"]
    owners = {variant["id"]: {"componentSetId": owner["id"]} for owner in sets for variant in owner["children"]}
    components = [layer for layer in walk(sheet) if layer["type"] == "COMPONENT"]
    return {
        "components": {layer["id"]: _entry(layer) | owners.get(layer["id"], {}) for layer in components},
        "componentSets": {layer["id"]: _entry(layer) for layer in sets},
    }


def _entry(layer: Json) -> Json:
    return theme.published(layer["name"]) | {"documentationLinks": []}

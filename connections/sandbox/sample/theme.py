"""The sample's variables and styles."""

import hashlib

from connections.sandbox.messages import Json

THEME, SCALE = "VariableCollectionId:4:0", "VariableCollectionId:5:0"
LIGHT, DARK, ONLY_MODE = "4:0", "4:1", "5:0"

COLORS = {
    "page": ("#F6F7F4", "#0E1614"),
    "surface": ("#FFFFFF", "#18231F"),
    "border": ("#E1E6E0", "#2A3833"),
    "text": ("#14211D", "#F1F5F2"),
    "muted": ("#5C6B65", "#9DB0A8"),
    "brand": ("#0F6B54", "#5FD4A8"),
    "brand-soft": ("#E1F2EA", "#1B3A30"),
    "on-brand": ("#FFFFFF", "#08241B"),
    "accent": ("#9A4A0B", "#FFC285"),
    "accent-soft": ("#FDEEDB", "#3D2A16"),
}
NUMBERS = {"space/8": 8, "space/12": 12, "space/16": 16, "space/24": 24, "radius/10": 10, "radius/16": 16}
VARIABLE_IDS = {name: f"VariableID:4:{number}" for number, name in enumerate([*COLORS, "focus", *NUMBERS], 2)}

# Size, line height and weight.
TYPE = {
    "Display": (32, 40, 700),
    "Heading": (20, 28, 700),
    "Subheading": (16, 24, 600),
    "Body": (15, 22, 400),
    "Label": (14, 20, 600),
    "Caption": (13, 18, 400),
}
STYLE_TYPES = {**dict.fromkeys(TYPE, "TEXT"), "Card shadow": "EFFECT", "Progress": "FILL"}
STYLE_IDS = {name: f"6:{number}" for number, name in enumerate(STYLE_TYPES, 1)}


def published(name: str) -> Json:
    """What components, styles and variables all carry."""
    return {"key": hashlib.sha256(name.encode()).hexdigest()[:40], "name": name, "description": "", "remote": False}


def color(code: str, alpha: float = 1) -> Json:
    return {**{name: value / 255 for name, value in zip("rgb", bytes.fromhex(code[1:]), strict=True)}, "a": alpha}


def alias(name: str) -> Json:
    return {"type": "VARIABLE_ALIAS", "id": VARIABLE_IDS[name]}


def solid(name: str) -> Json:
    """A paint of a colour variable, or of a plain `#RRGGBB`."""
    paint = {"blendMode": "NORMAL", "type": "SOLID"}
    if name in COLORS:
        return paint | {"color": color(COLORS[name][0]), "boundVariables": {"color": alias(name)}}
    return paint | {"color": color(name)}


def gradient(start: Json, end: Json, *, down: bool = False) -> Json:
    handles = [(0.5, 0), (0.5, 1), (0, 0)] if down else [(0, 0.5), (1, 0.5), (0, 1)]
    return {
        "blendMode": "NORMAL",
        "type": "GRADIENT_LINEAR",
        "gradientHandlePositions": [{"x": x, "y": y} for x, y in handles],
        "gradientStops": [{"color": start, "position": 0}, {"color": end, "position": 1}],
    }


def photo(ref: str) -> Json:
    return {"blendMode": "NORMAL", "type": "IMAGE", "scaleMode": "FILL", "imageRef": ref}


def card_shadow() -> Json:
    shadow = {"type": "DROP_SHADOW", "visible": True, "blendMode": "NORMAL", "showShadowBehindNode": False}
    effects = [shadow | {"color": color("#14211D", 0.08), "offset": {"x": 0, "y": 4}, "radius": 16}]
    return {"effects": effects, "styles": {"effect": STYLE_IDS["Card shadow"]}}


def darken(node: Json) -> None:
    """Give every bound paint its dark value, as Figma does below a frame set to that mode."""
    dark = {VARIABLE_IDS[name]: color(codes[1]) for name, codes in COLORS.items()}
    for paint in [*node["fills"], *node["strokes"]]:
        if "boundVariables" in paint:
            paint["color"] = dark[paint["boundVariables"]["color"]["id"]]
    for child in node.get("children", []):
        darken(child)


def styles() -> Json:
    return {STYLE_IDS[name]: published(name) | {"styleType": kind} for name, kind in STYLE_TYPES.items()}


def variables() -> Json:
    colors = [_variable(name, {LIGHT: color(light), DARK: color(dark)}) for name, (light, dark) in COLORS.items()]
    colors.append(_variable("focus", {LIGHT: alias("brand"), DARK: alias("accent")}))
    numbers = [_variable(name, {ONLY_MODE: value}) for name, value in NUMBERS.items()]
    return {
        "variables": {variable["id"]: variable for variable in colors + numbers},
        "variableCollections": {
            THEME: _collection(THEME, "Theme", {LIGHT: "Light", DARK: "Dark"}, colors),
            SCALE: _collection(SCALE, "Scale", {ONLY_MODE: "Value"}, numbers),
        },
    }


def _variable(name: str, values: Json) -> Json:
    is_number = name in NUMBERS
    return published(name if is_number else f"color/{name}") | {
        "id": VARIABLE_IDS[name],
        "variableCollectionId": SCALE if is_number else THEME,
        "resolvedType": "FLOAT" if is_number else "COLOR",
        "valuesByMode": values,
        "hiddenFromPublishing": False,
        "scopes": ["ALL_SCOPES"],
        "codeSyntax": {},
    }


def _collection(collection_id: str, name: str, modes: dict[str, str], members: list[Json]) -> Json:
    return {
        "id": collection_id,
        "name": name,
        "key": published(name)["key"],
        "modes": [{"modeId": mode_id, "name": mode} for mode_id, mode in modes.items()],
        "defaultModeId": next(iter(modes)),
        "remote": False,
        "hiddenFromPublishing": False,
        "variableIds": [variable["id"] for variable in members],
    }

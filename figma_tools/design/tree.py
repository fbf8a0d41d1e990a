"""Questions about a layer tree as a whole."""

from collections.abc import Iterator

from figma_tools.design.model import Component, Gradient, Image, Layer, Paint, Shadow, Solid

PATHS = frozenset({"VECTOR", "BOOLEAN_OPERATION", "STAR", "REGULAR_POLYGON"})
PLAIN_SHAPES = frozenset({"RECTANGLE", "ELLIPSE", "LINE"})
CONTAINERS = frozenset({"FRAME", "GROUP", "INSTANCE", "COMPONENT", "TRANSFORM_GROUP"})
DRAWING = PATHS | PLAIN_SHAPES | CONTAINERS
FRAMES = frozenset({"FRAME", "COMPONENT", "COMPONENT_SET", "INSTANCE", "GROUP"})
PAGES = frozenset({"DOCUMENT", "CANVAS"})

MAX_ICON_LAYERS = 5000
MAX_GLYPH_SIZE = 24
MAX_STROKES_SIZE = 48


def walk(layer: Layer) -> Iterator[Layer]:
    """The layer and every visible layer below it, in the order of the layers panel's tree."""
    stack = [layer]
    while stack:
        yield (current := stack.pop())
        if current.children:
            stack.extend([child for child in reversed(current.children) if not child.hidden])


def top_frames(layer: Layer) -> list[tuple[str, Layer]]:
    """The visible top frames of a file, page or section, those inside sections included, each with its page's name."""
    page = layer.name if layer.type == "CANVAS" else ""
    found: list[tuple[str, Layer]] = []
    for child in layer.children:
        if child.hidden:
            continue
        if child.type in ("CANVAS", "SECTION"):
            found += [(name or page, frame) for name, frame in top_frames(child)]
        elif child.type in FRAMES:
            found.append((page, child))
    return found


def needs_variables(layer: Layer) -> bool:
    """Whether a file's variables are worth a request: to name those bound here, or to say why no token is listed."""
    looks, fonts, paints = set(), set(), list[Paint]()
    for part in walk(layer):
        if part.variables or part.extras.modes:
            return True
        looks.add(part.look)
        if part.text:
            fonts.add(part.text.font)
            if part.text.runs:
                paints += [paint for run in part.text.runs for paint in run.fills]
    styles = [name for look in looks for name in (look.fill_style, look.stroke_style, look.effect_style)]
    if not (any(styles) or any(font.style for font in fonts if font)):
        return True
    paints += [paint for look in looks for paint in (*look.fills, *(look.stroke.paints if look.stroke else ()))]
    colors = [paint.color for paint in paints if isinstance(paint, Solid)]
    colors += [stop for paint in paints if isinstance(paint, Gradient) for _, stop in paint.stops]
    colors += [effect.color for look in looks for effect in look.effects if isinstance(effect, Shadow)]
    return any(color.variable for color in colors)


def in_instance(layer: Layer) -> bool:
    return ";" in layer.id


def has_image(layer: Layer) -> bool:
    return Image in map(type, layer.look.fills)


def is_straight(layer: Layer) -> bool:
    """Whether it is a level or upright line, even if it was drawn with the pen."""
    return layer.type == "VECTOR" and layer.box is not None and min(layer.box.width, layer.box.height) < 0.01


def is_icon(layer: Layer) -> bool:
    """Whether the layer is a drawing, to be exported whole rather than built from its parts.

    Boxes, circles and lines alone are never one, since CSS draws them. Nor is a button around a glyph, or a row of
    several icons: there the parts are the icons.
    """
    if layer.type in PATHS:
        return not (has_image(layer) or is_straight(layer))
    if layer.type not in CONTAINERS or not 0 < layer.below <= MAX_ICON_LAYERS:
        return False
    for child in layer.children:  # the quick answer for most containers
        if child.text and not child.hidden:
            return False
    if _holds_icons(layer):
        return False
    # Straight strokes make a glyph, such as a menu's, only where they are small. Otherwise they are rules.
    has_path, is_small = False, layer.box is not None and max(layer.box.width, layer.box.height) <= MAX_STROKES_SIZE
    for part in walk(layer):
        if not _is_drawn(part) or (part is not layer and part.extras.interactions):
            return False
        has_path = has_path or (part.type in PATHS and (is_small or not is_straight(part)))
    return has_path


def component_of_icon(icon: Layer) -> Component | None:
    """Its own, or that of the one instance which it wraps."""
    while not icon.component and len(parts := [child for child in icon.children if not child.hidden]) == 1:
        icon = parts[0]
    return icon.component


def _is_drawn(part: Layer) -> bool:
    unread = part.below and not part.children and part.type not in PATHS
    return part.type in DRAWING and not unread and not (part.look.fills and has_image(part))


def _holds_icons(layer: Layer) -> bool:
    """Whether the layer is a piece of interface whose only contents happen to be drawings."""
    parts = [child for child in layer.children if not child.hidden]
    look = layer.look
    if look.stroke or look.effects or (look.fills and (any(look.radii) or layer.layout)):
        return True
    if layer.component and layer.layout and any(layer.layout.padding):
        return True
    if len(parts) < 2:
        return any(part.type in CONTAINERS and _holds_icons(part) for part in parts)
    if layer.layout or any(part.type == "INSTANCE" for part in parts):
        return True
    return _is_backdrop(parts[0], layer)


def _is_backdrop(part: Layer, parent: Layer) -> bool:
    """A box that fills its parent behind the rest, like the face of a button or a field."""
    if part.type != "RECTANGLE" or part.look.mask or not (part.look.fills or part.look.stroke):
        return False
    if not (part.bounds and parent.bounds):
        return False
    covers = part.bounds.width >= parent.bounds.width - 1 and part.bounds.height >= parent.bounds.height - 1
    return covers and max(part.bounds.width, part.bounds.height) > MAX_GLYPH_SIZE

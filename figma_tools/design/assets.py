"""Which layers are worth a file, which of those are the same, and what to call each."""

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from figma_tools.design.css import visible_paints
from figma_tools.design.model import Box, Image, Layer
from figma_tools.design.slugs import distinct, slug
from figma_tools.design.tree import CONTAINERS, PATHS, is_icon, walk

MAX_NAME_CHARS = 48
MAX_INLINE_BYTES = 2000
FIGMAS_OWN_NAME = re.compile(
    r"(vector|group|frame|rectangle|ellipse|union|subtract|intersect|exclude|path|shape|image|icon|svg|mask|\d|-)*"
)
WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)\d")
# Tags alone, and only those that draw: no words for a model to obey, no script, and nothing fetched from elsewhere.
PLAIN_SVG = re.compile(
    r"(</?(svg|g|defs|path|rect|circle|ellipse|line|poly(line|gon)|mask|clipPath|(linear|radial)Gradient|stop"
    r'|filter|fe(?!Image)[A-Za-z]+)( (?!on|href|xlink:href|style="[^"]*url)[\w:-]+="[ !#-;=?-~]*")* ?/?>)+'
)
OUTLINE = re.compile(rb' (?:d|points|transform|c?[xy][12]?)="[^"]*"')


@dataclass(frozen=True)
class Asset:
    name: str  # without an ending
    format: str
    layer: Layer
    image: Image | None  # for an original
    node_ids: list[str] = field(default_factory=list)  # every layer that shows it


def plan_assets(layers: Sequence[Layer], format: str | None, *, named: bool) -> list[Asset]:
    """`named` layers are exported as they are. Of any other, it is the icons and images inside that are."""
    firsts: dict[Hashable, Asset] = {}
    for root in layers:
        found = list(_inside(root, ())) if not named or format == "original" else []
        whole = named or not found
        for layer, *outer in found or [(root,)]:
            for kind, image in _exports(layer, format, whole=whole):
                key = kind, _crop_key(layer, image) if image else layer.id if whole else _likeness(layer)
                if not (asset := firsts.get(key)):
                    asset = firsts[key] = Asset(_name([layer, *outer]), kind, layer, image)
                asset.node_ids.append(layer.id)
    names = distinct([asset.name for asset in firsts.values()])
    return [replace(asset, name=name) for asset, name in zip(firsts.values(), names, strict=True)]


def _inside(layer: Layer, outer: tuple[Layer, ...]) -> Iterator[tuple[Layer, ...]]:
    """Each icon and each layer with an image, followed by the layers around it."""
    if layer.look.opacity == 0:
        return
    lineage = (layer, *outer)
    if is_icon(layer):
        if not layer.look.mask:
            yield lineage
        return
    if layer.look.fills and _images(layer):
        yield lineage
    for child in layer.children:
        if not child.hidden:
            yield from _inside(child, lineage)


def _name(lineage: Sequence[Layer]) -> str:
    """An icon's component's or the layer's own, or where Figma made that up ("Vector 12"), that of one around it."""
    titles = [layer.name for layer in lineage]
    parts = [lineage[0]] if is_icon(lineage[0]) else []
    while len(parts) == 1:  # past any wrappers, the innermost component says what is drawn
        if (component := parts[0].component) and component.name:
            titles.insert(0, " ".join([component.name, *(value for _, value in component.variant)]))
        parts = [child for child in parts[0].children if not child.hidden]
    names = (slug(title, MAX_NAME_CHARS) for title in titles)
    name = next((name for name in names if not FIGMAS_OWN_NAME.fullmatch(name)), slug(titles[0], MAX_NAME_CHARS))
    return f"{name}-asset" if WINDOWS_DEVICE.fullmatch(name) else name or "asset"


def _images(layer: Layer) -> list[Image]:
    return [paint for paint in visible_paints(layer.look.fills) if isinstance(paint, Image) and paint.ref]


def _exports(layer: Layer, format: str | None, *, whole: bool) -> Iterator[tuple[str, Image | None]]:
    """Without a format, a drawing is an SVG, a photograph its original, and anything else a PNG."""
    images = _images(layer)
    if format == "original" or (not format and images and not (whole and layer.below)):
        # The model keeps a turned crop's angle but not its skew, so only Figma can draw that one right.
        yield from dict.fromkeys(
            ("png", None) if image.crop and image.rotation else ("original", image) for image in images
        )
    else:
        yield format or ("svg" if is_icon(layer) else "png"), None


def _crop_key(layer: Layer, image: Image) -> Hashable:
    box = layer.box or Box()
    shape = round(box.width / box.height, 2) if image.fit == "cover" and box.height else None
    return image.ref, image.crop, image.rotation, shape


def _likeness(root: Layer) -> Hashable:
    """Figma sends no outlines, so two paths count as one only where both come from one path of a component."""
    return tuple(
        (
            part.id.rpartition(";")[2] if part.type in PATHS else part.type in CONTAINERS or part.type,
            _rounded(part.box, placed=part is not root),
            _rounded(part.bounds, placed=False),
            part.rotation,
            part.flipped,
            part.look,
            part.text,
            part.extras.shape,
            part.below,
        )
        for part in walk(root)
    )


def _rounded(box: Box | None, *, placed: bool) -> tuple[float, ...]:
    if not box:
        return ()
    return tuple(round(value, 1) for value in (box.width, box.height, *((box.x, box.y) if placed else ())))


def outline_of(svg: bytes) -> list[bytes]:
    """Where its shapes lie. Whole files can't be compared: Figma names clips and filters after the layer's id."""
    return OUTLINE.findall(svg)


def inline_svg(data: bytes) -> str | None:
    """A small drawing on one line, or None for one that is better downloaded."""
    if len(data) > MAX_INLINE_BYTES or not data.isascii():
        return None
    line = " ".join(data.decode().split()).replace("> <", "><")
    return line if PLAIN_SVG.fullmatch(line) else None

"""A node tree as SVG: shapes and text in solid colours, with gradients and images embedded as pictures."""

import base64
from collections.abc import Iterator
from html import escape
from io import BytesIO

from connections.sandbox.drawing import raster
from connections.sandbox.drawing.lettering import font_size, placed_lines
from connections.sandbox.drawing.paints import Assets, rgba, shown
from connections.sandbox.drawing.shapes import fitted, scaled
from connections.sandbox.messages import Json


def document(node: Json, bounds: Json, size: tuple[int, int], assets: Assets) -> bytes:
    view = f"0 0 {bounds['width']:g} {bounds['height']:g}"
    start = (
        f'<svg width="{size[0]}" height="{size[1]}" viewBox="{view}" fill="none" xmlns="http://www.w3.org/2000/svg">'
    )
    return "\n".join([start, *_elements(_moved(node, bounds), assets), "</svg>\n"]).encode()


def _moved(node: Json, origin: Json) -> Json:
    """Figma draws from the export's own corner, so that an icon's file is the same wherever it stands."""
    moved = node | {"children": [_moved(child, origin) for child in node.get("children", ())]}
    if box := node.get("absoluteBoundingBox"):
        moved["absoluteBoundingBox"] = box | {axis: round(box[axis] - origin[axis], 2) + 0.0 for axis in "xy"}
    return moved


def _sides(bounds: Json) -> tuple[float, float, float, float]:
    return bounds["x"], bounds["y"], bounds["width"], bounds["height"]


def _elements(node: Json, assets: Assets) -> Iterator[str]:
    if node.get("opacity", 1) < 1:
        yield from [f'<g opacity="{node["opacity"]:g}">', *_elements(node | {"opacity": 1}, assets), "</g>"]
        return
    if node.get("absoluteBoundingBox"):
        for paint in shown(node, "fills"):
            yield _shape(node, _color("fill", paint), assets) if "color" in paint else _picture(node, paint, assets)
        for paint in shown(node, "strokes"):
            if "color" in paint:
                pen = f'stroke-width="{node.get("strokeWeight", 1):g}" stroke-linecap="round" stroke-linejoin="round"'
                yield _shape(node, f"{_color('stroke', paint)} {pen}", assets)
    for child in shown(node, "children"):
        yield from _elements(child, assets)


def _color(attribute: str, paint: Json) -> str:
    *channels, alpha = rgba(paint["color"], paint.get("opacity", 1))
    opacity = f' {attribute}-opacity="{alpha / 255:.2f}"' if alpha < 255 else ""
    return f'{attribute}="#{bytes(channels).hex().upper()}"{opacity}'


def _shape(node: Json, look: str, assets: Assets) -> str:
    x, y, width, height = _sides(node["absoluteBoundingBox"])
    if node.get("type") == "TEXT":
        spans = (f'<tspan x="{x + dx:g}" y="{y + dy:g}">{escape(line)}</tspan>' for line, dx, dy in placed_lines(node))
        size = font_size(node.get("style", {}))
        return f'<text font-family="sans-serif" font-size="{size:g}" {look}>{"".join(spans)}</text>'
    if outline := assets.outline(node):
        lines = fitted(outline, x, y, width, height)
        path = "".join("M" + "L".join(f"{px:g} {py:g}" for px, py in line) for line in lines)
        return f'<path d="{path}" fill-rule="evenodd" {look}/>'
    if node.get("type") == "ELLIPSE":
        return (
            f'<ellipse cx="{x + width / 2:g}" cy="{y + height / 2:g}" rx="{width / 2:g}" ry="{height / 2:g}" {look}/>'
        )
    radius = min(node.get("cornerRadius", 0), width / 2, height / 2)
    return f'<rect x="{x:g}" y="{y:g}" width="{width:g}" height="{height:g}" rx="{radius:g}" {look}/>'


def _picture(node: Json, paint: Json, assets: Assets) -> str:
    box, out = scaled(node["absoluteBoundingBox"], 1), BytesIO()
    if box.empty:
        return ""
    alone = node | {"fills": [paint], "strokes": [], "effects": [], "children": []}
    raster.draw(alone, box, 1, assets).save(out, "png")
    source = f"data:image/png;base64,{base64.b64encode(out.getvalue()).decode()}"
    return f'<image x="{box.left}" y="{box.top}" width="{box.size[0]}" height="{box.size[1]}" href="{source}"/>'

"""Small Figma nodes, and their descriptions."""

import itertools
import json

from figma_tools.design.describe import Limits, describe
from figma_tools.design.figma import parse_catalog, parse_layer
from figma_tools.design.names import NOT_ASKED

_ids = itertools.count(1)


def rgb(digits, alpha=1):
    return dict(zip("rgb", (channel / 255 for channel in bytes.fromhex(digits)), strict=True)) | {"a": alpha}


def solid(digits, **fields):
    return {"type": "SOLID", "color": rgb(digits), **fields}


def alias(variable_id):
    return {"type": "VARIABLE_ALIAS", "id": variable_id}


def node(kind, *children, box=(0, 0, 100, 100), **fields):
    bounds = dict(zip(("x", "y", "width", "height"), box, strict=True))
    named = {"id": f"9:{next(_ids)}", "type": kind, "name": "", "absoluteBoundingBox": bounds}
    return named | ({"children": list(children)} if children else {}) | fields


def frame(*children, box=(0, 0, 400, 400), **fields):
    return node("FRAME", *children, box=box, **fields)


def text(characters, style=(), **fields):
    style = {"fontFamily": "Inter", "fontSize": 16, "fontWeight": 400} | dict(style)
    return node("TEXT", **{"characters": characters, "style": style, "fills": [solid("000000")]} | fields)


def layer_of(tree, depth=None, **tables):
    return parse_layer(json.dumps(tree).encode(), parse_catalog(json.dumps(tables).encode()), depth=depth)


def described(tree, source=NOT_ASKED, limits=None, **tables):
    return describe([layer_of(tree, **tables)], source, limits or Limits())


def line_of(child, **tables):
    """The line of a frame's only child."""
    return described(frame(child), **tables).frames[0].lines.split("\n", 1)[1].strip()

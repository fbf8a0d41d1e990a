"""The recorded designs as layers, but for the 140 MB one."""

from functools import cache

import msgspec

from figma_tools.design.figma import parse_catalog, parse_layer
from figma_tools.design.tree import PAGES, top_frames
from tests.corpus import CORPUS, recorded

NAMES = [
    f"{path.parent.name}/{path.name.removesuffix('.json.gz')}"
    for folder in ("files", "nodes")
    for path in sorted(CORPUS.glob(f"{folder}/*.json.gz"))
    if "huge" not in path.name
]


def _fields(json):
    return msgspec.json.decode(json, type=dict[str, msgspec.Raw])


def trees_in(name):
    """Each tree's JSON and catalog: a file has one, and a reply about nodes has one for each."""
    reply = recorded(name)
    entries = _fields(_fields(reply)["nodes"]).values() if name.startswith("nodes/") else [reply]
    return [(_fields(entry)["document"], parse_catalog(entry)) for entry in entries]


@cache
def roots_in(name):
    return [parse_layer(json, catalog) for json, catalog in trees_in(name)]


def recorded_frames():
    """Every top frame, with the short name of its recording."""
    for name in NAMES:
        for root in roots_in(name):
            frames = [frame for _, frame in top_frames(root)] if root.type in PAGES else [root]
            yield from ((name.partition("/")[2], frame) for frame in frames)

"""Saved replies of Figma's, turned into files that the stand-in can serve. Nothing is read until it is asked for."""

import gzip
import hashlib
import re
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path

import msgspec
from msgspec import Raw

from connections.sandbox.figma.layers import Document, parse_layer
from connections.sandbox.messages import Json

KINDS = ("files", "nodes", "variables", "comments")
KEY_CHARS = 22


class Header(msgspec.Struct, rename="camel"):
    name: str | None = None
    editor_type: str = "figma"
    last_modified: str = "2026-01-01T09:00:00Z"


class _Tree(msgspec.Struct, rename="camel"):
    document: Raw = Raw()
    components: dict[str, Json] = {}
    component_sets: dict[str, Json] = {}
    styles: dict[str, Json] = {}


class _Reply(_Tree):
    nodes: dict[str, _Tree | None] = {}


class Recording:
    """The body of a `/files` or `/nodes` reply."""

    def __init__(self, read: Callable[[], bytes]) -> None:
        self._read = read
        self._header: Header | None = None
        self._document: Document | None = None
        self._lock = threading.Lock()

    @property
    def header(self) -> Header:
        with self._lock:
            self._header = self._header or msgspec.json.decode(self._read(), type=Header)
            return self._header

    @property
    def document(self) -> Document:
        with self._lock:
            self._document = self._document or _parse(self._read())
            return self._document


def _parse(body: bytes) -> Document:
    reply = msgspec.json.decode(body, type=_Reply)
    if reply.document:
        return Document(parse_layer(reply.document), reply.components, reply.component_sets, reply.styles)
    trees = [tree for tree in reply.nodes.values() if tree]
    return Document(
        parse_layer(Raw(msgspec.json.encode(_document_around([msgspec.json.decode(tree.document) for tree in trees])))),
        {name: entry for tree in trees for name, entry in tree.components.items()},
        {name: entry for tree in trees for name, entry in tree.component_sets.items()},
        {name: entry for tree in trees for name, entry in tree.styles.items()},
    )


def _document_around(nodes: list[Json]) -> Json:
    if nodes and nodes[0].get("type") == "DOCUMENT":
        return nodes[0]
    pages = [node for node in nodes if node.get("type") == "CANVAS"]
    return document_node(pages or [page_node("0:1", "Page 1", nodes)])


def document_node(pages: list[Json]) -> Json:
    return {"id": "0:0", "name": "Document", "type": "DOCUMENT", "scrollBehavior": "SCROLLS", "children": pages}


def page_node(node_id: str, name: str, children: list[Json]) -> Json:
    return {
        "id": node_id,
        "name": name,
        "type": "CANVAS",
        "scrollBehavior": "SCROLLS",
        "children": children,
        "backgroundColor": {"r": 0.96, "g": 0.96, "b": 0.96, "a": 1},
        "prototypeStartNodeID": None,
        "flowStartingPoints": [],
        "prototypeDevice": {"type": "NONE", "rotation": "NONE"},
    }


def from_dict(content: Json) -> Recording:
    """From a `/files` reply, a `/nodes` reply or a single node."""
    body = msgspec.json.encode({"nodes": {content["id"]: {"document": content}}} if "id" in content else content)
    return Recording(lambda: body)


@cache
def from_path(path: Path) -> Recording:
    return Recording(lambda: read(path))


def read(path: Path) -> bytes:
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


def name_of(path: Path) -> str:
    return path.name.removesuffix(".gz").removesuffix(".json")


def key_for(name: str) -> str:
    """A valid file key that is the same in every run and still shows the name."""
    return (re.sub("[^A-Za-z0-9]", "", name)[:14] + hashlib.sha256(name.encode()).hexdigest())[:KEY_CHARS]


def find(directory: Path) -> dict[str, dict[str, Path]]:
    """The recordings by name, then kind. JSON lying loose in the directory counts as `files`."""
    if not directory.is_dir():
        raise NotADirectoryError(f"{directory} is not a folder of recordings.")
    found: dict[str, dict[str, Path]] = {}
    for kind, folder in [("files", directory), *((kind, directory / kind) for kind in KINDS)]:
        for path in sorted([*folder.glob("*.json"), *folder.glob("*.json.gz")]):
            found.setdefault(name_of(path), {})[kind] = path
    return found

"""A vendor's node JSON, unchanged, in compressed blocks with an index, so that one node is read without the rest."""

from collections.abc import Iterator
from contextlib import contextmanager
from mmap import mmap
from typing import Any

import msgspec
import zstandard
from msgspec import Raw

from aicoven.errors import TooLarge, Unreachable
from figma_tools.design.ids import owner_of

Span = tuple[int, int]  # start and end in the JSON

WHOLE = ""  # stands for the document's own id
BLOCK_BYTES = 128 * 1024  # also the size up to which a node's descendants share its span
NULL = Raw(b"null")


class Tree(msgspec.Struct, rename="camel"):
    """One node with the components and styles that it uses, as /files and /nodes both give it."""

    document: Raw = NULL
    components: dict[str, Raw] | None = None
    component_sets: dict[str, Raw] | None = None
    styles: dict[str, Raw] | None = None


class Reply(Tree, rename="camel"):
    name: Any = ""
    version: Any = ""
    last_modified: Any = ""
    nodes: dict[str, Tree | None] | None = None

    def __post_init__(self) -> None:
        """Whatever was sent in their place, they become text that a row can hold."""
        name, version, time = (
            str(one or "").replace("\0", "") for one in (self.name, self.version, self.last_modified)
        )
        self.name, self.version, self.last_modified = name, version[:64], time[:64]

    @property
    def trees(self) -> dict[str, Tree]:
        if self.nodes is None:
            return {WHOLE: self}
        return {node_id: tree for node_id, tree in self.nodes.items() if tree}


class Branch(msgspec.Struct, gc=False):
    id: str
    type: str = ""
    children: list[Raw] | None = None


class _Ids(msgspec.Struct, gc=False):
    id: str
    children: "list[_Ids] | None" = None


class _Box(msgspec.Struct):
    width: float | None = None
    height: float | None = None


class _Boxed(msgspec.Struct):
    box: _Box | None = msgspec.field(default=None, name="absoluteBoundingBox")


class Pack(msgspec.Struct):
    """Stored as MessagePack."""

    size: int
    blocks: list[bytes]
    catalog: bytes  # JSON: components, componentSets and styles
    spans: dict[str, Span]  # a node's own place
    within: dict[str, Span]  # the place of a small ancestor

    def read(self, span: Span) -> bytes:
        first, last = span[0] // BLOCK_BYTES, (span[1] - 1) // BLOCK_BYTES
        blocks = b"".join(self.blocks[first : last + 1])
        with zstandard.ZstdDecompressor().stream_reader(blocks, read_across_frames=True) as json:
            json.seek(span[0] - first * BLOCK_BYTES)
            return json.read(span[1] - span[0])

    def size_of(self, span: Span) -> tuple[float, float] | None:
        with _refusing_bad_json():
            box = msgspec.json.decode(self.read(span), type=_Boxed).box
        return (box.width, box.height) if box and box.width and box.height else None

    def locate(self, node_id: str) -> Span | None:
        if node_id not in self.spans:
            owner = owner_of(node_id)
            outer = self.within.get(node_id) or self.spans.get(owner) or self.within.get(owner)
            if not outer or not (inner := _search(self.read(outer), node_id)):
                return None
            self.spans[node_id] = (outer[0] + inner[0], outer[0] + inner[1])
        return self.spans[node_id]


@contextmanager
def _refusing_bad_json() -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise TooLarge("This design's layers are nested too deeply to read. Link to a layer further in.") from None
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise Unreachable("The design tool's answer was not a design. Try again in a minute.") from None


def parse_reply(body: bytes | mmap) -> Reply:
    """The result points into `body`, and copies no layers."""
    with _refusing_bad_json():
        reply = msgspec.json.decode(body, type=Reply)
        if reply.nodes is None and reply.document == NULL:
            raise msgspec.DecodeError("no document")
        return reply


def parse_branch(node: Raw | bytes | memoryview) -> Branch:
    with _refusing_bad_json():
        return msgspec.json.decode(node, type=Branch)


def build_pack(body: bytes | mmap, reply: Reply) -> Pack:
    trees = reply.trees
    compress = zstandard.ZstdCompressor(level=1, write_checksum=True).compress
    pack = Pack(
        size=len(body),
        blocks=[compress(body[at : at + BLOCK_BYTES]) for at in range(0, len(body), BLOCK_BYTES)],
        catalog=msgspec.json.encode(merge_catalogs(list(trees.values()))),
        spans={},
        within={},
    )
    with _refusing_bad_json():
        for node_id, tree in trees.items():
            # Two requested nodes can begin alike, so a root is matched for longer than a child.
            pack.spans[node_id] = span = _span_of(body, tree.document, 0, probe=4096)
            _index(pack, body, tree.document, span)
    return pack


def merge_catalogs(trees: list[Tree]) -> dict[str, dict[str, Raw]]:
    return {
        "components": {key: raw for tree in trees for key, raw in (tree.components or {}).items()},
        "componentSets": {key: raw for tree in trees for key, raw in (tree.component_sets or {}).items()},
        "styles": {key: raw for tree in trees for key, raw in (tree.styles or {}).items()},
    }


def _index(pack: Pack, body: bytes | mmap, node: Raw, span: Span) -> None:
    if len(node) > BLOCK_BYTES and (branch := parse_branch(node)).type != "INSTANCE":
        pack.spans[branch.id] = span
        for child, child_span in _children(body, branch, span[0]):
            _index(pack, body, child, child_span)
        return
    top = msgspec.json.decode(node, type=_Ids)
    pack.spans[top.id] = span
    waiting = list(top.children or ())
    while waiting:
        inner = waiting.pop()
        # Most of a large file is inside instances, and those ids already name their instance.
        owner = owner_of(inner.id)
        if owner not in pack.spans and owner not in pack.within:
            pack.within[inner.id] = span
        waiting += inner.children or ()


def _search(json: bytes, node_id: str) -> Span | None:
    needle, waiting = msgspec.json.encode(node_id), [(0, len(json))]
    while waiting:
        start, end = waiting.pop()
        if json.find(needle, start, end) >= 0:
            branch = parse_branch(memoryview(json)[start:end])
            if branch.id == node_id:
                return start, end
            waiting += (span for _, span in _children(json, branch, start))
    return None


def _children(body: bytes | mmap, branch: Branch, start: int) -> Iterator[tuple[Raw, Span]]:
    after = start + 1
    for child in branch.children or ():
        span = _span_of(body, child, after)
        yield child, span
        after = span[1]


def _span_of(body: bytes | mmap, node: Raw, after: int, *, probe: int = 512) -> Span:
    """msgspec doesn't say where a Raw lies. A node's opening bytes, which hold its id, tell it from what precedes."""
    start = body.find(bytes(memoryview(node)[:probe]), after)
    return start, start + len(node)

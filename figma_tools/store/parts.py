"""Putting together a file or frame that Figma refuses to send in one reply."""

from collections.abc import Callable

import msgspec
from msgspec import Raw

from aicoven.errors import TooLarge, Unreachable
from connections.figma.errors import RequestTooLarge
from connections.transport import MAX_BODY_BYTES, Body
from figma_tools.store.pack import WHOLE, Reply, Tree, merge_catalogs, parse_branch, parse_reply

MAX_REQUESTS = 64
MAX_IDS = 200  # keeps the URL under Figma's limit


def read_in_parts(node_id: str, fetch: Callable[[list[str], int | None], Body]) -> bytes:
    """The reply that Figma would have given. `fetch` takes node ids, none for the file, and a depth."""
    reader = _Reader(fetch)
    document = reader.split(node_id)
    first = reader.replies[0]
    trees = [tree for reply in reader.replies for tree in reply.trees.values()]
    tree = {"document": document, **merge_catalogs(trees)}
    content = tree if node_id == WHOLE else {"nodes": {node_id: tree}}
    return msgspec.json.encode(
        {"name": first.name, "version": first.version, "lastModified": first.last_modified, **content}
    )


class _Reader:
    def __init__(self, fetch: Callable[[list[str], int | None], Body]) -> None:
        self._fetch = fetch
        self._requests = self._bytes = 0
        self.replies: list[Reply] = []

    def split(self, node_id: str) -> Raw:
        """A node that is too large: its own fields, then its children apart."""
        shallow = self._request([node_id], depth=1)[0].document
        child_ids = [parse_branch(child).id for child in parse_branch(shallow).children or ()]
        node = msgspec.json.decode(shallow, type=dict[str, Raw])
        return Raw(msgspec.json.encode({**node, "children": self._halve(child_ids)}))

    def _halve(self, node_ids: list[str]) -> list[Raw]:
        """Nodes that are too large together."""
        if len(node_ids) <= 1:
            return [self.split(node_id) for node_id in node_ids]
        middle = len(node_ids) // 2
        return self._read(node_ids[:middle]) + self._read(node_ids[middle:])

    def _read(self, node_ids: list[str]) -> list[Raw]:
        if len(node_ids) > MAX_IDS:
            return self._halve(node_ids)
        try:
            return [tree.document for tree in self._request(node_ids, depth=None)]
        except RequestTooLarge:
            return self._halve(node_ids)

    def _request(self, node_ids: list[str], *, depth: int | None) -> list[Tree]:
        self._requests += 1
        if self._requests > MAX_REQUESTS or self._bytes > MAX_BODY_BYTES:
            raise TooLarge("This is too large to read, even in parts. Link to one page or frame inside it.")
        body = self._fetch([node_id for node_id in node_ids if node_id != WHOLE], depth)
        self._bytes += len(body)
        self.replies.append(reply := parse_reply(body))
        first, trees = self.replies[0], reply.trees
        if (reply.version, reply.last_modified) != (first.version, first.last_modified) or set(node_ids) - set(trees):
            raise Unreachable("The file changed while it was being read in parts. Try again.")
        return [trees[node_id] for node_id in node_ids]

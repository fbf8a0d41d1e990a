"""The endpoints that give a file's node tree."""

from collections.abc import Callable

import msgspec

from connections.sandbox.figma.errors import err
from connections.sandbox.figma.files import File, Revision
from connections.sandbox.figma.layers import Document
from connections.sandbox.figma.state import Call
from connections.sandbox.figma.styles import style_layer
from connections.sandbox.messages import Json, Response


def get_file(call: Call) -> Response:
    file, revision = call.content()
    ids, depth = call.ids(), call.integer("depth")
    if depth == 0 and not ids:
        raise err(400, "Invalid parameter: depth")
    header = _header(call, file, revision)
    if call.flag("branch_data"):
        header |= {"mainFileKey": file.main.key} if file.main else {"branches": call.branches(file)}
    return _reply(call, revision, header, lambda: _tree(revision.document, ids, depth))


def get_nodes(call: Call) -> Response:
    file, revision = call.content()
    ids, depth = call.ids(), call.integer("depth")
    if not ids:
        raise err(400, "Missing parameter: ids")

    def nodes() -> Json:
        return {"nodes": {node_id: _subtree(revision.document, node_id, depth) for node_id in ids}}

    return _reply(call, revision, _header(call, file, revision), nodes)


def _tree(document: Document, ids: tuple[str, ...], depth: int | None) -> Json:
    root = document.pruned(ids).root if ids else document.root
    depth = depth or None
    whole = not ids and depth is None
    return {"document": root.encodable(depth), **document.maps(None if whole else root.walk(depth))}


def _subtree(document: Document, node_id: str, depth: int | None) -> Json | None:
    layer = document.layers.get(node_id) or style_layer(document, node_id)
    return {"document": layer.encodable(depth), **document.maps(layer.walk(depth))} if layer else None


def _header(call: Call, file: File, revision: Revision) -> Json:
    return {
        "name": file.name,
        "lastModified": revision.modified,
        "thumbnailUrl": call.thumbnail(file),
        "version": revision.version,
        "role": call.role,
        "editorType": file.editor_type,
        "linkAccess": "inherit",
    }


def _reply(call: Call, revision: Revision, header: Json, content: Callable[[], Json]) -> Response:
    key = (revision, call.request.path, call.ids(), call.query.get("depth"), msgspec.json.encode(header))
    body = call.state.replies.get(key, lambda: msgspec.json.encode(header | content()))
    limit = call.state.settings.max_reply_bytes
    if limit is not None and len(body) > limit:
        raise err(400, "Request too large. If applicable, filter by query params.")
    return Response(body=body)

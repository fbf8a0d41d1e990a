"""Renders and image fills: the endpoints that hand out addresses, and the downloads behind them."""

import re
import uuid
from collections.abc import Callable, Hashable
from functools import partial

import msgspec

from connections.sandbox import drawing
from connections.sandbox.figma.errors import err
from connections.sandbox.figma.files import File, Revision
from connections.sandbox.figma.metadata import meta_response
from connections.sandbox.figma.state import Call, State
from connections.sandbox.messages import Request, Response, json_response

MEDIA_TYPES = {"png": "image/png", "jpg": "image/jpeg", "svg": "image/svg+xml", "pdf": "application/pdf"}
MIN_SCALE, MAX_SCALE = 0.01, 4
MAX_DRAWN_LAYERS = 10_000
IMAGE_REF = re.compile(rb'"imageRef":\s*"([^"]+)"')
EXPIRED = Response(403, b"<Error><Code>AccessDenied</Code><Message>Access Denied</Message></Error>", "application/xml")


def get_renders(call: Call) -> Response:
    file, revision = call.content()
    export, layers = _parse_export(call), revision.document.layers
    if not call.ids():
        raise err(400, "Missing parameter: ids")
    # One level down, because a page is as large as what is on it.
    sizes = {node_id: drawing.size(layers[node_id].as_dict(1), export) for node_id in call.ids() if node_id in layers}
    _check_time(call, sum(size[0] * size[1] for size in sizes.values() if size))
    images: dict[str, str | None] = dict.fromkeys(call.ids())
    for node_id in filter(sizes.get, sizes):
        draw = partial(_render, file, revision, node_id, export)
        images[node_id] = _offer(call, "images", (revision, node_id, export), draw, MEDIA_TYPES[export.format])
    return json_response({"err": None, "images": images})


def _parse_export(call: Call) -> drawing.Export:
    image_format = call.query.get("format", "png")
    if image_format not in MEDIA_TYPES:
        raise err(400, "Invalid parameter: format")
    try:
        scale = float(call.query.get("scale", 1))
    except ValueError as exc:
        raise err(400, "Invalid parameter: scale") from exc
    if not MIN_SCALE <= scale <= MAX_SCALE:
        raise err(400, "Invalid parameter: scale")
    return drawing.Export(image_format, scale, call.flag("use_absolute_bounds"))


def _check_time(call: Call, pixels: int) -> None:
    settings = call.state.settings
    for amount, limit in [(len(call.ids()), settings.max_render_batch), (pixels, settings.max_render_pixels)]:
        if limit is not None and amount > limit:
            raise err(400, "Render timeout, try requesting fewer or smaller images")


def _render(file: File, revision: Revision, node_id: str, export: drawing.Export) -> bytes:
    layer = revision.document.layers[node_id]
    node = layer.as_dict(max(layer.depth_within(MAX_DRAWN_LAYERS), 1))
    return drawing.export(node, export, drawing.Assets(partial(fill_bytes, file), file.paths))


def get_fills(call: Call) -> Response:
    file = call.file()
    document = file.served.document

    def find_refs() -> bytes:
        return b"\n".join(sorted(set(IMAGE_REF.findall(msgspec.json.encode(document.root.encodable())))))

    refs = call.state.replies.get((document, "fills"), find_refs).decode().splitlines()
    images = {
        ref: _offer(call, "img", (ref, file.images.get(ref)), partial(fill_bytes, file, ref), "binary/octet-stream")
        for ref in refs
    }
    return meta_response({"images": images})


def fill_bytes(file: File, ref: str) -> bytes:
    return file.images.get(ref) or drawing.placeholder(ref)


def _offer(call: Call, folder: str, key: Hashable, make: Callable[[], bytes], media_type: str) -> str:
    """A fresh address for a picture, which is drawn only when somebody fetches it."""
    path, replies = f"/{folder}/{uuid.uuid4()}", call.state.replies
    call.state.downloads[path] = lambda: Response(200, replies.get(key, make), media_type)
    return call.origin + path


def download(state: State, request: Request) -> Response:
    fetch = state.downloads.get(request.path)
    return fetch() if fetch else EXPIRED


def download_thumbnail(state: State, request: Request) -> Response:
    return Response(200, drawing.placeholder(request.params["name"]), "image/png")

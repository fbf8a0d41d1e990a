from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import accumulate, zip_longest
from typing import Any, Literal
from urllib.parse import quote as url_quote

from pydantic import Field

from aicoven.errors import InvalidRequest, NotFound, TooLarge
from figma_tools import downloads, signed
from figma_tools.crops import as_shown
from figma_tools.design.assets import Asset, inline_svg, outline_of, plan_assets
from figma_tools.design.css import number
from figma_tools.design.model import Layer
from figma_tools.design.quoting import counted
from figma_tools.design.tree import has_image, is_icon
from figma_tools.gate import FigmaFile, Gate
from figma_tools.tools.layer_pages import read_snapshot
from figma_tools.tools.paging import Cursor, PagedInput
from figma_tools.tools.tool import DesignLink, NodeId, Tool, ToolResult

MAX_ASSETS = 100
MAX_ORIGINALS = 20
MAX_ID_CHARS = 5000  # of one request's address
MAX_MEGABYTES = 200
MAX_IDS_IN_A_NOTE = 5
MAX_IDS_IN_DATA = 100
HEADING_CHARS = 800  # with the link and the notes
LINE_CHARS = 60  # beside the name and the id
RASTERS = ("png", "jpg")


class ExportAssetsInput(PagedInput):
    link: DesignLink
    node_ids: list[NodeId] | None = Field(
        default=None, min_length=1, max_length=MAX_ASSETS, description="Export just these."
    )
    format: Literal["svg", "png", "jpg", "pdf", "original"] | None = Field(
        default=None, description="Default: icons as svg, images as cropped originals."
    )
    scale: float = Field(default=2, ge=0.01, le=4)


@dataclass(frozen=True)
class Plan:
    assets: Sequence[Asset]
    version: str
    mark: str = ""
    warning: str = ""
    unknown: Sequence[str] = ()


@dataclass
class Made:
    """One file, with every layer whose export came out as these bytes."""

    name: str
    asset: Asset
    data: bytes
    remarks: str
    node_ids: list[str] = field(default_factory=list)


def export_assets(gate: Gate, args: ExportAssetsInput) -> ToolResult:
    """Export a frame's icons and images in one call: small SVGs inline, and links to each file and a zip."""
    file = gate.open_figma(args.link)
    plan = _plan_named(file, args.node_ids, args) if args.node_ids else _plan_frame(file, args)
    batch = _batch(plan.assets[args.start.position :], args.max_chars)
    made, blank, warnings = _make(file, batch, args.scale, plan.version)
    if sum(len(each.data) for each in made) > MAX_MEGABYTES * 1024 * 1024:
        raise TooLarge(f"These files come to more than {MAX_MEGABYTES} MB. Give fewer node_ids, or a lower scale.")
    offer = downloads.offer_downloads(gate, file, {each.name: each.data for each in made}) if made else None

    end = args.start.position + len(batch)
    cursor = str(Cursor(end, plan.mark, plan.version)) if end < len(plan.assets) else None
    head = list(filter(None, dict.fromkeys([plan.warning, *warnings])))
    if cursor:
        head.append(f'{counted(len(plan.assets) - end, "more asset")}: call again with cursor "{cursor}".')
    head += _absent("No such layer", plan.unknown) + _absent("Figma gave nothing for", blank)
    cited = f" of version {plan.version}" if plan.version else ""
    head.append(f"{counted(len(made), 'file')}{cited}. {_surprise(plan, args)}".rstrip())
    archive = offer.address(downloads.ARCHIVE) if offer else None
    if archive:
        head.append(f"All of them, for {signed.LIFETIME_MINUTES} minutes: {archive}")
        head.append(f"For one alone, put its name in place of {downloads.ARCHIVE}.")
    elif made:
        head.append(downloads.NO_ROOM)
    data = {
        "file_key": file.link.key,
        "version": plan.version or None,
        "archive": archive,
        "assets": [_facts(each, offer) for each in made],
        "missing": [*plan.unknown, *blank],
    }
    return ToolResult(_text(head, made, args.max_chars), data=data, next_cursor=cursor)


def _plan_frame(file: FigmaFile, args: ExportAssetsInput) -> Plan:
    if not file.link.node_id:
        raise InvalidRequest("Give a frame's link, or node_ids. read_file lists the file's frames.")
    snapshot = read_snapshot(file, file.link.version, args.cursor)
    assets = snapshot.derive(("assets", args.format), lambda: plan_assets([snapshot.layer()], args.format, named=False))
    return Plan(assets, snapshot.version, snapshot.mark, snapshot.warning)


def _plan_named(file: FigmaFile, node_ids: list[str], args: ExportAssetsInput) -> Plan:
    """The layers give the files their names. Those that no copy holds cost one request between them."""
    version, warning = file.link.version, ""
    layers: dict[str, Layer] = {}
    node_ids = list(dict.fromkeys(node_ids))
    for node_id in node_ids:
        if snapshot := file.peek(node_id, version=version):
            layers[node_id], warning = snapshot.layer(), warning or snapshot.warning
    if unheld := [node_id for node_id in node_ids if node_id not in layers]:
        served = file.loose_layers(unheld, version=version)
        layers, warning = layers | served.value, warning or served.warning
    if not layers:
        raise NotFound("The file has none of those layers. design_read gives a frame's ids.")
    assets = plan_assets([layers[node_id] for node_id in node_ids if node_id in layers], args.format, named=True)
    unknown = [node_id for node_id in node_ids if node_id not in layers]
    return Plan(assets, version or file.confirmed_version(), warning=warning, unknown=unknown)


def _batch(assets: Sequence[Asset], max_chars: int) -> Sequence[Asset]:
    """As many as one request to Figma and one answer can carry, and at least one."""
    originals = id_chars = 0
    chars = HEADING_CHARS
    for count, asset in enumerate(assets[:MAX_ASSETS]):
        originals += asset.image is not None
        id_chars += _id_chars(asset.layer.id)
        chars += len(asset.name) + len(asset.layer.id) + LINE_CHARS
        if count and (originals > MAX_ORIGINALS or id_chars > MAX_ID_CHARS or chars > max_chars):
            return assets[:count]
    return assets[:MAX_ASSETS]


def _make(
    file: FigmaFile, batch: Sequence[Asset], scale: float, version: str
) -> tuple[list[Made], list[str], list[str]]:
    """The files, the ids of the layers that gave none, and any warnings."""
    refs = list(dict.fromkeys(asset.image.ref for asset in batch if asset.image))
    fills, renders, warnings = file.image_fills(refs) if refs else {}, {}, []
    for format in dict.fromkeys(asset.format for asset in batch if not asset.image):
        node_ids = [asset.layer.id for asset in batch if asset.format == format]
        node_ids = _with_lookalikes(node_ids, batch) if format == "svg" else node_ids
        served = file.renders(node_ids, format=format, scale=scale if format in RASTERS else 1, version=version)
        renders[format] = {node_id: blob.data for node_id, blob in served.value.items()}
        warnings.append(served.warning)

    made: dict[bytes, Made] = {}
    blank = []
    for asset in _told_apart(batch, renders.get("svg", {})):
        data = renders.get(asset.format, {}).get(asset.node_ids[0])
        ending, remarks = asset.format, f" at {scale:g}x" if asset.format in RASTERS else ""
        if (image := asset.image) and (blob := fills.get(image.ref)) and blob.data:
            crop = partial(as_shown, fill=image, box=asset.layer.box)
            data, ending = blob.derive(repr((image, asset.layer.box)), crop)
            remarks = "" if data == blob.data else ", cropped"
            remarks += ", without its filters or opacity" if image.filters or image.opacity != 1 else ""
        if not data:
            blank.append(asset.node_ids[0])
            continue
        made.setdefault(data, Made(f"{asset.name}.{ending}", asset, data, remarks)).node_ids += asset.node_ids
    return list(made.values()), blank, warnings


def _with_lookalikes(node_ids: list[str], batch: Sequence[Asset]) -> list[str]:
    """Only a drawing shows that an instance is flipped, so lookalikes fill what room the request has left."""
    rounds = zip_longest(*(asset.node_ids[1:] for asset in batch if asset.format == "svg"))
    wanted = [*node_ids, *(node_id for turn in rounds for node_id in turn if node_id)][:MAX_ASSETS]
    fitting = sum(chars <= MAX_ID_CHARS for chars in accumulate(map(_id_chars, wanted)))
    return wanted[: max(fitting, len(node_ids))]


def _told_apart(batch: Sequence[Asset], svgs: Mapping[str, bytes]) -> Iterator[Asset]:
    """No planned name has an underscore, so these can't collide with those of another batch."""
    for asset in batch:
        groups: dict[tuple[bytes, ...], list[str]] = {}
        for node_id in asset.node_ids:
            svg = (svgs.get(node_id) or svgs.get(asset.layer.id)) if asset.format == "svg" else None
            groups.setdefault(tuple(outline_of(svg or b"")), []).append(node_id)
        for count, node_ids in enumerate(groups.values(), 1):
            yield replace(asset, name=f"{asset.name}_{count}" if count > 1 else asset.name, node_ids=node_ids)


def _id_chars(node_id: str) -> int:
    return len(url_quote(node_id)) + 1


def _surprise(plan: Plan, args: ExportAssetsInput) -> str:
    if not plan.assets:
        return "No layer there has an image fill."
    layer = plan.assets[0].layer
    is_asset = args.node_ids or has_image(layer) or is_icon(layer)
    return "" if is_asset else "The layer holds no icon or image, so it is exported whole."


def _absent(why: str, node_ids: Sequence[str]) -> list[str]:
    more = f" and {len(node_ids) - MAX_IDS_IN_A_NOTE} more" if len(node_ids) > MAX_IDS_IN_A_NOTE else ""
    return [f"{why}: {' '.join(f'#{key}' for key in node_ids[:MAX_IDS_IN_A_NOTE])}{more}."] if node_ids else []


def _text(head: list[str], made: Sequence[Made], max_chars: int) -> str:
    """Every file has a line, and small SVGs take what room is left."""
    lines = [_line(each) for each in made]
    room = max_chars - sum(len(line) + 1 for line in (*head, *lines))
    for index, each in enumerate(made):
        if each.asset.format == "svg" and (svg := inline_svg(each.data)) and len(svg) < room:
            lines[index] += f"\n{svg}"
            room -= len(svg) + 1
    return "\n".join([*head, *lines])


def _line(made: Made) -> str:
    box, others = made.asset.layer.box, len(made.node_ids) - 1
    size = f" {number(box.width, 0)}x{number(box.height, 0)}" if box else ""
    return f"{made.name} #{made.node_ids[0]}{f' and {others} more' if others else ''}{size}{made.remarks}"


def _facts(made: Made, offer: downloads.Downloads | None) -> dict[str, Any]:
    return {
        "name": made.name,
        "media_type": downloads.media_type_of(made.name),
        "bytes": len(made.data),
        "node_ids": made.node_ids[:MAX_IDS_IN_DATA],
        "url": offer.address(made.name) if offer else None,
    }


EXPORT_ASSETS = Tool(export_assets, ExportAssetsInput, title="Export assets")

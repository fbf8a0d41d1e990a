"""Two states of a node, read into layers without the parts whose bytes are equal."""

import msgspec
from msgspec import Raw

from aicoven.errors import TooLarge
from figma_tools.design.figma import MAX_NESTING, Catalog, parse_catalog, parse_layer
from figma_tools.design.model import Layer

SMALL_BYTES = 16 * 1024  # reading a node this small whole is quicker than picking it apart

_FIELDS = msgspec.json.Decoder(dict[str, Raw])
_CHILDREN = msgspec.json.Decoder(list[Raw] | None)


class _Id(msgspec.Struct, gc=False):
    id: str = ""


def narrowed(old: bytes, new: bytes, old_catalog: bytes, new_catalog: bytes) -> tuple[Layer, Layer]:
    """Both go by today's names for components and styles, since renaming one is an edit somewhere else."""
    earlier, later = parse_catalog(old_catalog), parse_catalog(new_catalog)
    catalog = Catalog({**earlier.components, **later.components}, {**earlier.styles, **later.styles})
    before, after = _narrow(Raw(old), Raw(new), 0)
    return parse_layer(before, catalog), parse_layer(after, catalog)


def _narrow(old: Raw, new: Raw, level: int) -> tuple[Raw, Raw]:
    if old == new:
        bare = _joined(_FIELDS.decode(old), [])
        return bare, bare
    if max(len(old), len(new)) <= SMALL_BYTES:
        return old, new
    if level > MAX_NESTING:
        raise TooLarge(f"This design nests layers more than {MAX_NESTING} deep. Link to a layer further in.")
    old_fields, new_fields = _FIELDS.decode(old), _FIELDS.decode(new)
    before, after = (_CHILDREN.decode(fields.get("children", b"null")) or [] for fields in (old_fields, new_fields))
    places = {_id(child): index for index, child in enumerate(before)}
    for index, child in enumerate(after):
        if (place := places.pop(_id(child), None)) is not None:
            before[place], after[index] = _narrow(before[place], child, level + 1)
    return _joined(old_fields, before), _joined(new_fields, after)


def _id(node: Raw) -> str:
    return msgspec.json.decode(node, type=_Id).id


def _joined(fields: dict[str, Raw], children: list[Raw]) -> Raw:
    return Raw(msgspec.json.encode({**fields, "children": children}))

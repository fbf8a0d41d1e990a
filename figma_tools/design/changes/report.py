"""Changes as lines. Layers that changed alike, as a component's instances do, share one."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from figma_tools.design.changes.compare import Change
from figma_tools.design.changes.edits import MAX_NEW_CHARS, Edit
from figma_tools.design.css import number
from figma_tools.design.model import Layer
from figma_tools.design.quoting import counted, quote, shortened

MAX_NAME_CHARS = 30
MAX_IDS = 5
UNSEEN = "(unseen: nobody looking at the design can read it)"


class Line(NamedTuple):
    text: str
    kind: str
    node_ids: Sequence[str]
    edits: Sequence[Edit]


def report(changes: Sequence[Change]) -> list[Line]:
    alike = defaultdict(list)
    for change in changes:
        alike[change.kind, _title(change), _detail(change)].append(change)
    return [
        Line(_line(*key, group), group[0].kind, [change.layer.id for change in group], group[0].edits)
        for key, group in alike.items()
    ]


def _line(kind: str, title: str, detail: str, group: Sequence[Change]) -> str:
    ids = " ".join(f"#{change.layer.id}" for change in group[:MAX_IDS])
    more = f" and {len(group) - MAX_IDS} more" if len(group) > MAX_IDS else ""
    frames = list({change.frame.id: change.frame for change in group if change.frame}.values())
    parents = list({change.parent.id: change.parent for change in group if change.parent}.values())
    places = [] if kind == "changed" else [parents]
    if frames and [[each.id for each in place] for place in places] != [[frame.id for frame in frames]]:
        places.append(frames)
    where = "".join(f" in {_name(first)} #{first.id}{' and others' if rest else ''}" for first, *rest in places)
    return f"{'' if kind == 'changed' else f'{kind} '}{title} {ids}{more}{where}{f': {detail}' if detail else ''}"


def _name(layer: Layer) -> str:
    return quote(shortened(layer.name, MAX_NAME_CHARS))


def _title(change: Change) -> str:
    layer = change.layer
    kind = "PAGE" if layer.type == "CANVAS" else layer.type if layer.type.isidentifier() else quote(layer.type)
    return " ".join([kind, *([UNSEEN] if change.unseen else []), _name(layer)])


def _detail(change: Change) -> str:
    layer = change.layer
    if change.kind == "changed":
        return "; ".join(f"{edit.property} {edit.before} -> {edit.after}" for edit in change.edits)
    parts = []
    if change.kind == "added" and layer.box:
        parts.append(f"{number(layer.box.width, 0)}x{number(layer.box.height, 0)}")
    if layer.component and layer.component.name not in ("", layer.name):
        parts.append(f"of {quote(shortened(layer.component.name, MAX_NAME_CHARS))}")
    if layer.text and (layer.text.characters != layer.name or len(layer.name) > MAX_NAME_CHARS):
        parts.append(f"says {quote(shortened(layer.text.characters, MAX_NEW_CHARS))}")
    if layer.below:
        parts.append(f"with {counted(layer.below, 'layer')} inside")
    return ", ".join(parts)

"""Which frames of a link become a document's sections."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, zip_longest

from figma_tools.design.model import Layer
from figma_tools.design.tree import FRAMES, PAGES, top_frames
from figma_tools.gate import Snapshot

MAX_FRAMES = {"figma": 12, "zeplin": 40}
USUAL_DEPTH = 3  # a page, a section and a frame
SCREEN_SIDE = 240  # anything smaller is more likely an icon or a label, and goes last


@dataclass(frozen=True)
class Frame:
    id: str
    name: str
    page: str = ""


@dataclass(frozen=True)
class PageCount:
    name: str
    taken: int
    frames: int


@dataclass(frozen=True)
class Selection:
    frames: tuple[Frame, ...]
    pages: tuple[PageCount, ...] = ()
    loose: int = 0  # top layers that are in no frame

    @property
    def left_out(self) -> int:
        return sum(page.frames - page.taken for page in self.pages)


def select_frames(snapshot: Snapshot, vendor: str) -> Selection:
    return snapshot.keep("linked frames", lambda: _select(snapshot, vendor), Selection)


def _select(snapshot: Snapshot, vendor: str) -> Selection:
    root = _down_to_frames(snapshot)
    if root.type not in PAGES:
        return Selection((Frame(root.id, root.name),))
    pages = [root] if root.type == "CANVAS" else [page for page in root.children if not page.hidden]
    found = [[frame for _, frame in top_frames(page)] for page in pages]
    if not any(found):  # as on most FigJam boards, so the pages themselves are described
        filled = [page for page in pages if page.below]
        taken = filled[: MAX_FRAMES[vendor]]
        counts = tuple(PageCount(page.name, int(at < len(taken)), 1) for at, page in enumerate(filled))
        return Selection(tuple(Frame(page.id, page.name) for page in taken), counts)
    # Zeplin sends the layers of a project's first screens only, so its order stands.
    queues = [sorted(frames, key=_is_small) if vendor == "figma" else frames for frames in found]
    in_turn = [frame.id for frame in chain.from_iterable(zip_longest(*queues)) if frame is not None]
    ids = set(in_turn[: MAX_FRAMES[vendor]])
    kept = [
        [Frame(f.id, f.name, page.name) for f in queue if f.id in ids]
        for page, queue in zip(pages, queues, strict=True)
    ]
    return Selection(
        tuple(chain.from_iterable(kept)),
        tuple(PageCount(p.name, len(k), len(f)) for p, k, f in zip(pages, kept, found, strict=True) if f),
        sum(layer.type not in FRAMES | {"SECTION"} for page in pages for layer in _top_layers(page)),
    )


def _down_to_frames(snapshot: Snapshot) -> Layer:
    """No deeper than its sections go: a whole file can hold a million layers."""
    root = snapshot.layer(depth := USUAL_DEPTH)
    while root.type in PAGES and any(_is_unread_holder(layer) for layer in _top_layers(root)):
        depth += USUAL_DEPTH
        root = snapshot.layer(depth)
    return root


def _top_layers(holder: Layer) -> Iterator[Layer]:
    for child in holder.children:
        if not child.hidden:
            yield child
            if child.type in ("CANVAS", "SECTION"):
                yield from _top_layers(child)


def _is_unread_holder(layer: Layer) -> bool:
    return layer.type in PAGES | {"SECTION"} and layer.below > 0 and not layer.children


def _is_small(frame: Layer) -> bool:
    return frame.bounds is None or min(frame.bounds.width, frame.bounds.height) < SCREEN_SIDE

"""A document's frames, components and tokens under its caps, with a note for each cap that cut something."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from figma_tools.design import describe
from figma_tools.design.describe import Description, Limits
from figma_tools.design.model import Layer
from figma_tools.design.names import TokenSource
from figma_tools.design.quoting import counted, quote, shortened
from figma_tools.linked import markdown
from figma_tools.linked.frames import Frame, Selection

MAX_TOKENS = 250
LIMITS = Limits(depth=24, layers=2500, total_layers=6000, text=2000, components=150, variants=20, tokens=MAX_TOKENS)
MAX_BYTES = 240_000  # the verdict, the pictures' note and the references keep a whole document under 256 KB
MAX_PAGES_NAMED = 30


@dataclass(frozen=True)
class Body:
    notes: tuple[str, ...]
    lines: tuple[str, ...]  # from the legend to the last token

    @property
    def size(self) -> int:
        return len("\n".join((*self.notes, *self.lines)).encode())


def write_body(selection: Selection, roots: Sequence[Layer], source: TokenSource, defined: Mapping[str, str]) -> Body:
    """`defined` are tokens to list even where no layer has them, with their values."""
    limits = LIMITS
    while True:
        description = _with_tokens(describe.describe(roots, source, limits), defined)
        notes = (*_frame_notes(selection), *_layer_notes(description, limits), *_list_notes(description, limits))
        body = Body(notes, tuple("\n\n".join(_sections(selection, description)).split("\n")))
        shown = sum(frame.shown for frame in description.frames)
        if body.size <= MAX_BYTES or not shown:
            return body
        limits = replace(limits, total_layers=int(shown * MAX_BYTES / body.size * 0.97))


def _with_tokens(description: Description, defined: Mapping[str, str]) -> Description:
    others = [
        f"{quote(shortened(name, markdown.MAX_NAME_CHARS))}: {value}"
        for name, value in defined.items()
        if f"{quote(name)}:" not in description.tokens
    ]
    shown = others[: max(MAX_TOKENS - description.tokens.count("\n"), 0)]
    tokens = "\n".join([description.tokens, *(["The project's other tokens:", *shown] if shown else [])])
    return replace(description, tokens=tokens, tokens_cut=description.tokens_cut + len(others) - len(shown))


def _sections(selection: Selection, description: Description) -> Iterator[str]:
    if not selection.frames:
        yield "This design has no visible layers."
        return
    yield from ("How to read the layers:", markdown.block(description.legend))
    for frame, described in zip(selection.frames, description.frames, strict=True):
        yield _heading(frame)
        emptied = "The cap on a document's layers left no room for this frame. Read it with design_read."
        yield markdown.block(described.lines) or emptied
    yield from ("## Components", markdown.block(description.components) or "The layers above use none.")
    yield from ("## Design tokens", markdown.block(description.tokens))


def _heading(frame: Frame) -> str:
    page = f", on page {markdown.name(frame.page)}" if frame.page else ""
    return f"## Frame {markdown.name(frame.name)} ({frame.id}{page})"


def _frame_notes(selection: Selection) -> Iterator[str]:
    if left_out := selection.left_out:
        pages, taken = selection.pages, len(selection.frames)
        counts = [f"{markdown.name(page.name)} {page.taken} of {page.frames}" for page in pages[:MAX_PAGES_NAMED]]
        if len(pages) > MAX_PAGES_NAMED:
            counts.append(f"none from {counted(len(pages) - MAX_PAGES_NAMED, 'more page')}")
        yield (
            f"Frames: only {taken} of {taken + left_out} are here ({', '.join(counts)}). "
            "Link one page or frame for the others: design_read on the source link lists them."
        )
    if selection.loose:
        yield f"Left out: {counted(selection.loose, 'top layer')} outside any frame. read_file lists them."


def _layer_notes(description: Description, limits: Limits) -> Iterator[str]:
    frames = description.frames
    if deep := [frame for frame in frames if frame.too_deep]:
        yield (
            f"Depth: {counted(sum(frame.too_deep for frame in deep), 'layer')} more than {limits.depth} levels down "
            f"left out of {_ids(deep)}. Call design_read on a layer whose line has +N."
        )
    if large := [frame for frame in frames if frame.remaining and frame.shown == limits.layers]:
        yield (
            f"Layers per frame: {counted(sum(frame.remaining for frame in large), 'layer')} past the first "
            f"{limits.layers} left out of {_ids(large)}. Link its parts one by one, or call design_read with full."
        )
    if late := [frame for frame in frames if frame.remaining and frame.shown != limits.layers]:
        yield (
            f"Layers per document: it is full at {limits.total_layers}, so "
            f"{counted(sum(frame.remaining for frame in late), 'layer')} left out of {_ids(late)}. "
            + ("Link each of those by itself." if len(frames) > 1 else "Call design_read with full for them all.")
        )
    if texts := sum(frame.texts_cut for frame in frames):
        yield f"Text: {counted(texts, 'text')} cut at {limits.text} characters. design_read gives the whole wording."


def _list_notes(description: Description, limits: Limits) -> Iterator[str]:
    if cut := description.components_cut:
        yield (
            f"Components: the {limits.components} most used are listed, and {cut} more only stand on their "
            "instances' lines. Link a single frame for its whole list."
        )
    if cut := description.variants_cut:
        yield (
            f"Variants: {counted(cut, 'value')} past {limits.variants} for one property left out of the component "
            "list. Each instance's line has its own."
        )
    if cut := description.tokens_cut:
        yield (
            f"Tokens: the first {limits.tokens} are listed, and {cut} more are not. design_read names those of one "
            "frame, and design_tokens gives all of a Figma file's."
        )


def _ids(frames: Sequence[describe.Frame]) -> str:
    return ", ".join(frame.root.id for frame in frames)

"""Layers as text, in parts that a tool or a document puts together."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from aicoven.errors import InvalidRequest
from figma_tools.design.brackets import Brackets
from figma_tools.design.components import ComponentList, list_components
from figma_tools.design.legend import legend_for
from figma_tools.design.lines import Lines
from figma_tools.design.model import Layer
from figma_tools.design.names import NOT_ASKED, TokenSource, TokenTable
from figma_tools.design.row import Row
from figma_tools.design.rows import Walk, walk_rows
from figma_tools.design.sizes import whole_size
from figma_tools.design.variables import Variables
from figma_tools.design.writer import Writer

MIN_CHARS_PER_LAYER = 10  # what a layer takes in the most repetitive designs, which bounds a page's first draft
MIN_TEXT = 40


@dataclass(frozen=True)
class Limits:
    """None is no limit. `layers` and `total_layers` count lines' worth: an icon is one."""

    depth: int | None = None  # levels below each root
    layers: int | None = None  # of each root
    total_layers: int | None = None
    text: int | None = None  # characters of each text
    components: int | None = None
    variants: int | None = None  # values listed for each property
    tokens: int | None = None
    parents: int | None = None  # of a page of one layer, how many are shown above it
    outline: bool = False  # every name and id, and no styling


@dataclass(frozen=True)
class Frame:
    """One root's lines, and counts of the visible layers that they leave out."""

    root: Layer
    lines: str  # empty where `total_layers` left it no room
    shown: int
    too_deep: int
    remaining: int  # past the cap on layers
    next_start: int | None  # where to go on from
    texts_cut: int


@dataclass(frozen=True)
class Description:
    legend: str  # the notation, and the styling that lines share by name; it covers every frame
    frames: tuple[Frame, ...]
    components: str  # empty where there are none
    tokens: str
    components_cut: int
    variants_cut: int
    tokens_cut: int

    @property
    def text(self) -> str:
        parts = (self.legend, *(frame.lines for frame in self.frames), self.components, self.tokens)
        return "\n".join(filter(None, parts))


def describe(
    roots: Sequence[Layer], source: TokenSource = NOT_ASKED, limits: Limits | None = None, *, start: int = 0
) -> Description:
    """`start` is an earlier description's `next_start`, for the same single root and depth."""
    limits = limits or Limits()
    has_variables = isinstance(source, Variables) and bool(source.variables)
    table = TokenTable(source, lists_variables=has_variables, cap=limits.tokens)
    walks, tops = _walk(roots, brackets := Brackets(table), limits, start)
    if has_variables and not (table.used or table.cut):  # these layers bind none, so styles are the source after all
        table = TokenTable(source, lists_variables=False, cap=limits.tokens)
        walks, tops = _walk(roots, brackets := Brackets(table), limits, start)

    components = ComponentList("", 0, 0)
    if not limits.outline:
        rows = [row for walk in walks for row in walk.rows]
        components = list_components(rows, brackets, cap=limits.components, max_values=limits.variants)
    by_root = Lines(tops, brackets, abridged=not limits.outline).by_root
    lines = [line for own in by_root for line in own]
    writer = Writer(lines, table.letters, shares_wordings=not limits.outline)
    texts = ["\n".join(map(writer.write, own)) for own in by_root] + [""] * (len(roots) - len(tops))
    tokens = "" if limits.outline else table.section()
    legend = legend_for("\n".join([*texts, *writer.definitions, components.text, tokens]), lines)
    return Description(
        legend="\n".join([legend, *writer.definitions]),
        frames=tuple(map(_frame, roots, texts, walks)),
        components=components.text,
        tokens=tokens,
        components_cut=components.components_cut,
        variants_cut=components.variants_cut,
        tokens_cut=len(table.cut),
    )


def _walk(roots: Sequence[Layer], brackets: Brackets, limits: Limits, start: int) -> tuple[list[Walk], list[Row]]:
    walks, tops = [], []
    left = sum(root.below + 1 for root in roots) if limits.total_layers is None else limits.total_layers
    for root in roots:
        walk = Walk(brackets, limits.depth, start, min(left, limits.layers or left), limits.text, limits.outline)
        if left:
            tops.append(_nearest_parents(walk_rows(root, walk), limits.parents))
        left -= len(walk.rows)
        walks.append(walk)
    return walks, tops


def _nearest_parents(top: Row, count: int | None) -> Row:
    if count is None:
        return top
    chain = [top]
    while chain[-1].is_context:
        chain.append(chain[-1].children[0])
    top = chain[max(len(chain) - 1 - count, 0)]
    if top.layer.box:  # no line is left for its size to follow from
        top.size, _ = whole_size(*top.lengths)
    return top


def _frame(root: Layer, lines: str, walk: Walk) -> Frame:
    remaining = root.below + 1 - walk.position
    return Frame(
        root, lines, len(walk.rows), walk.too_deep, remaining, walk.position if remaining else None, walk.texts_cut
    )


def describe_page(
    root: Layer,
    source: TokenSource,
    limits: Limits,
    *,
    start: int,
    max_chars: int,
    length: Callable[[Description], int],
) -> Description:
    """As much from `start` on as fits `max_chars`. `length` measures the whole answer that a description makes."""
    room = max(max_chars // MIN_CHARS_PER_LAYER, 1)
    limits = replace(limits, layers=min(room, limits.layers or room))
    while True:
        description = describe([root], source, limits, start=start)
        needed, shown = length(description), description.frames[0].shown
        if needed <= max_chars:
            return description
        if shown > 1:
            limits = replace(limits, layers=max(int(shown * max_chars / needed * 0.97), 1))
        elif limits.parents != 0:
            limits = replace(limits, layers=1, parents=1 if limits.parents is None else 0)
        elif (text := limits.text or max_chars) > MIN_TEXT:
            limits = replace(limits, text=text * 3 // 4)
        else:
            raise InvalidRequest(
                f"The next layer doesn't fit in {max_chars} characters. Give max_chars {needed} or more."
            )

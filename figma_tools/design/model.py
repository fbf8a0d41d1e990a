"""One layer tree for every vendor.

Values are immutable and compare field by field. Lengths are pixels, angles are degrees clockwise (as in CSS), and a
field's default is what a design tool assumes when nothing is said. Keywords are CSS's where CSS has the idea.
"""

from msgspec import Struct
from msgspec.structs import force_setattr

Point = tuple[float, float]
Sides = tuple[float, float, float, float]  # clockwise: from the top for edges, from the top left for corners
Pairs = tuple[tuple[str, str], ...]

NO_SIDES: Sides = (0, 0, 0, 0)


class Value(Struct, frozen=True, gc=False):
    """A tree has no cycles, so the garbage collector is spared a large file's million objects."""


class Box(Value, frozen=True):
    x: float = 0
    y: float = 0
    width: float = 0
    height: float = 0


class Color(Value, frozen=True):
    rgb: str  # "#0D99FF"
    alpha: float = 1
    variable: str = ""  # the id of the variable that it is bound to

    @classmethod
    def from_channels(cls, red: float, green: float, blue: float, alpha: float = 1, variable: str = "") -> "Color":
        """From channels that run from 0 to 1."""
        digits = bytes(round(min(max(channel, 0), 1) * 255) for channel in (red, green, blue))
        return cls(f"#{digits.hex().upper()}", round(min(max(alpha, 0), 1), 4), variable)


class Solid(Value, frozen=True):
    color: Color
    blend: str = ""


class Gradient(Value, frozen=True):
    kind: str  # linear, radial, angular or diamond
    handles: tuple[Point, Point, Point]  # start, end and width, as fractions of the layer's size
    stops: tuple[tuple[float, Color], ...]
    blend: str = ""


class Image(Value, frozen=True):
    ref: str  # the vendor's name for the original file
    fit: str = "cover"  # cover, contain, tile or stretch
    crop: Box | None = None  # the part of the original that shows, as fractions of it
    opacity: float = 1
    scale: float = 1  # of each tile
    rotation: float = 0
    filters: tuple[tuple[str, float], ...] = ()
    blend: str = ""


class Unknown(Value, frozen=True):
    """A paint or an effect that is known only by its vendor's name for it."""

    type: str


Paint = Solid | Gradient | Image | Unknown


class Stroke(Value, frozen=True):
    paints: tuple[Paint, ...]
    widths: Sides = (1, 1, 1, 1)
    align: str = "inside"  # inside, center or outside
    dashes: tuple[float, ...] = ()
    cap: str = ""
    join: str = ""


class Shadow(Value, frozen=True):
    color: Color
    x: float = 0
    y: float = 0
    blur: float = 0
    spread: float = 0
    inset: bool = False
    blend: str = ""


class Blur(Value, frozen=True):
    radius: float  # as CSS's blur() takes it, which is half of Figma's figure
    backdrop: bool = False
    start_radius: float | None = None  # set where the blur is progressive


Effect = Shadow | Blur | Unknown


class Look(Value, frozen=True, cache_hash=True):
    """How a layer is painted. Paints run from the bottom up, and those switched off are absent."""

    fills: tuple[Paint, ...] = ()
    stroke: Stroke | None = None
    radii: Sides = NO_SIDES
    smoothing: float = 0
    effects: tuple[Effect, ...] = ()
    opacity: float = 1
    blend: str = ""
    clips: bool = False
    scrolls: str = ""  # x, y or xy
    mask: str = ""  # alpha, vector or luminance: it masks the siblings after it
    fill_style: str = ""  # the names of shared styles; empty where there is none or its name wasn't served
    stroke_style: str = ""
    effect_style: str = ""


class Layout(Value, frozen=True, cache_hash=True):
    """How a layer arranges its children."""

    mode: str  # row, column or grid
    gap: float = 0  # along the direction; in a grid, between columns
    cross_gap: float = 0  # between wrapped lines; in a grid, between rows
    padding: Sides = NO_SIDES
    justify: str = "start"  # start, center, end or between
    align: str = "start"  # start, center, end or baseline
    wraps: bool = False
    spreads_lines: bool = False
    first_on_top: bool = False
    counts_strokes: bool = False
    columns: str = ""  # CSS track lists
    rows: str = ""


class Cell(Value, frozen=True):
    row: int = 0  # counted from 0
    column: int = 0
    row_span: int = 1
    column_span: int = 1
    justify: str = ""
    align: str = ""


class Placement(Value, frozen=True, cache_hash=True):
    """How a layer sits in its parent and follows it."""

    horizontal: str = "fixed"  # fixed, hug or fill
    vertical: str = "fixed"
    min_width: float | None = None
    max_width: float | None = None
    min_height: float | None = None
    max_height: float | None = None
    aspect_ratio: float | None = None
    absolute: bool = False  # it leaves its parent's auto layout
    align_self: str = ""
    pin_x: str = "left"  # left, right, center, stretch or scale
    pin_y: str = "top"  # top, bottom, center, stretch or scale
    on_scroll: str = ""  # fixed or sticky
    cell: Cell | None = None


class Font(Value, frozen=True, cache_hash=True):
    family: str = ""
    size: float = 0
    weight: float = 400
    italic: bool = False
    line_height: float | None = None  # None is the font's own
    letter_spacing: float = 0
    case: str = ""  # uppercase, lowercase, capitalize, small-caps or all-small-caps
    decoration: str = ""  # underline or line-through
    position: str = ""  # super or sub
    features: tuple[tuple[str, int], ...] = ()  # OpenType
    style: str = ""  # the name of the shared text style
    face: str = ""  # "Condensed Bold", only where weight and slant don't tell which of the family's faces it is


class Run(Value, frozen=True):
    """A stretch of text in one style. Its font and fills are complete, not differences."""

    characters: str
    font: Font
    fills: tuple[Paint, ...] = ()
    link: str = ""  # an address or a node id
    fill_style: str = ""


class Text(Value, frozen=True):
    characters: str  # every kind of line break is "\n"
    font: Font | None = None  # FigJam's shapes name no font
    runs: tuple[Run, ...] = ()  # all of the characters in order, or nothing where one style covers them
    align: str = "left"  # left, center, right or justify
    vertical_align: str = "top"  # top, center or bottom
    truncates: bool = False
    max_lines: int | None = None
    paragraph_spacing: float = 0
    indent: float = 0
    lists: tuple[tuple[str, int], ...] = ()  # per line, "", "bullet" or "number" and its level; nothing without lists


class Component(Value, frozen=True, cache_hash=True):
    id: str
    name: str = ""  # the set's name for a variant; empty where the vendor didn't serve it
    variant: Pairs = ()
    description: str = ""
    remote: bool = False  # it lives in a library
    documentation: tuple[str, ...] = ()


class Property(Value, frozen=True):
    name: str
    kind: str  # variant, boolean, text, swap, slot, or another vendor's word
    value: str | bool  # for a swap, the component's name, or its id where no name was served
    options: tuple[str, ...] = ()  # of a variant, where it is defined


class Interaction(Value, frozen=True):
    trigger: str  # click, hover, "after 300ms"...
    action: str  # navigate, overlay, change-to, url, back...
    target: str = ""  # a node id or an address
    transition: str = ""  # "smart-animate 300ms ease-out"


class Connector(Value, frozen=True):
    start: str  # a node id, or empty for a loose end
    end: str
    line: str = ""
    start_cap: str = ""
    end_cap: str = ""


class Extras(Value, frozen=True):
    """What few layers have."""

    shape: str = ""  # "diamond", "subtract", "star 5 0.45", "arc 0 270 0.8"
    connector: Connector | None = None
    interactions: tuple[Interaction, ...] = ()
    annotations: tuple[str, ...] = ()
    status: str = ""  # ready-for-dev or completed
    modes: Pairs = ()  # collection id, mode id: the variable modes set here and inherited below
    unread: tuple[str, ...] = ()  # the vendor's fields whose values made no sense


PLAIN_LOOK, PLAIN_PLACEMENT, NO_EXTRAS = Look(), Placement(), Extras()


class Layer(Value, frozen=True):
    """`type` uses Figma's words (FRAME, TEXT, VECTOR, CANVAS...), and may be one that nobody has heard of."""

    id: str
    type: str
    name: str = ""
    hidden: bool = False  # the children of a hidden layer are not read, unless it is the root
    bounds: Box | None = None  # upright and in page coordinates; documents and pages have none
    box: Box | None = None  # in the parent's coordinates, before the layer is turned about its centre
    rotation: float = 0
    flipped: bool = False  # top to bottom, before it is turned
    flip_unknown: bool = False  # the vendor gave the angle, but not whether it is also flipped
    size_unknown: bool = False  # the turn hides the true size, so `box` is only the upright outline
    placement: Placement = PLAIN_PLACEMENT
    layout: Layout | None = None
    look: Look = PLAIN_LOOK
    text: Text | None = None
    component: Component | None = None  # what an instance is made from
    properties: tuple[Property, ...] = ()  # an instance's values, or a component's definitions with their defaults
    bound_properties: Pairs = ()  # "visible", "text" or "component", and the component property that drives it
    variables: Pairs = ()  # a fact ("gap", "padding-top", "font-size"...) and its variable's id; colours hold their own
    extras: Extras = NO_EXTRAS
    children: tuple["Layer", ...] = ()
    below: int = 0  # visible layers at every level below; give it only where the children were left unread
    hidden_below: int = 0  # likewise, a hidden layer and its contents counting as one

    def __post_init__(self) -> None:
        if self.children:
            visible = hidden = 0
            for child in self.children:
                if child.hidden:
                    hidden += 1
                else:
                    visible += child.below + 1
                    hidden += child.hidden_below
            force_setattr(self, "below", visible)
            force_setattr(self, "hidden_below", hidden)

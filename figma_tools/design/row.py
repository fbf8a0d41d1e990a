"""The parts of one layer's line."""

from msgspec import Struct

from figma_tools.design.brackets import Groups
from figma_tools.design.facts import Piece
from figma_tools.design.model import Component, Layer, Point

UNSEEN, HIDDEN, CLIPPED_AWAY = "unseen", "hidden", "clipped-away"


class Row(Struct, eq=False, gc=False):
    layer: Layer
    kind: str
    component: Component | None
    name: str = ""
    id: str = ""
    size: str = ""  # without an axis that follows from the lines around it
    lengths: Point = (0, 0)  # its width and height, as rounded
    at: str = ""
    is_placed: bool = False  # by coordinates, not by auto layout
    styles: Groups = ()
    text: tuple[Piece, ...] = ()
    label: str = ""  # the component property whose value is the text
    labels: tuple[str, ...] = ()  # of an instance, the labels that its texts bear
    properties: tuple[str, ...] = ()  # the names of those in its brackets
    optional: tuple[tuple[str, str], ...] = ()  # of an instance, each hidden layer and the property that shows it
    more: int = 0  # layers inside it that the depth leaves out
    art: object = None  # equal for two rows only where they would export the same picture
    children: list["Row"] = []
    is_whole: bool = False  # every child has its line on this page
    is_context: bool = False  # described on an earlier page, and here only to hold what follows

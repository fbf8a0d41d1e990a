"""A screen version as Zeplin sends it. Its description requires little, so nearly everything has a default."""

from msgspec import Struct

from connections.lenient import Lenient
from connections.zeplin.replies import Seconds


class Wire(Struct, frozen=True, omit_defaults=True):
    """Defaults are left out of stored copies."""


class Color(Wire, frozen=True):
    r: float = 0  # 0 to 255
    g: float = 0
    b: float = 0
    a: float = 1  # 0 to 1


class Stop(Wire, frozen=True):
    color: Color
    position: float


class Gradient(Wire, frozen=True):
    type: str = "linear"
    angle: float | None = None
    opacity: float = 1
    color_stops: tuple[Stop, ...] = ()


class Fill(Wire, frozen=True):
    type: str = "color"
    color: Color | None = None
    gradient: Gradient | None = None
    blend_mode: str = "normal"


class Border(Wire, frozen=True):
    position: str = "center"
    thickness: float = 1
    fill: Fill | None = None


class Shadow(Wire, frozen=True):
    type: str = "outer"
    offset_x: float = 0
    offset_y: float = 0
    blur_radius: float = 0
    spread: float = 0
    color: Color = Color()


class Blur(Wire, frozen=True):
    type: str = "gaussian"
    radius: float = 0


class TextStyle(Wire, frozen=True):
    font_family: str = ""
    font_size: float = 0
    font_weight: float = 400
    font_style: str = "normal"
    line_height: float | None = None
    letter_spacing: float = 0
    text_align: str = "left"
    color: Color | None = None


class Range(Wire, frozen=True):
    location: float = 0
    length: float | None = None


class Span(Wire, frozen=True):
    range: Range = Range()
    style: TextStyle = TextStyle()


class Position(Wire, frozen=True):
    x: float = 0
    y: float = 0


class Rect(Wire, frozen=True):
    x: float = 0
    y: float = 0
    width: float = 0
    height: float = 0
    absolute: Position | None = None


class Layer(Wire, Lenient, frozen=True):
    id: str = ""
    source_id: str = ""
    type: str = ""
    name: str = ""
    rect: Rect = Rect()
    fills: tuple[Fill, ...] = ()
    borders: tuple[Border, ...] = ()
    shadows: tuple[Shadow, ...] = ()
    blur: Blur | None = None
    opacity: float = 1
    blend_mode: str = "normal"
    border_radius: float = 0
    rotation: float = 0
    exportable: bool = False
    content: str | None = None
    text_styles: tuple[Span, ...] = ()
    component_name: str = ""
    layers: tuple["Layer", ...] = ()


class Thumbnails(Wire, frozen=True):
    large: str = ""


class Version(Wire, Lenient, frozen=True):
    id: str
    width: float
    height: float
    layers: tuple[Layer, ...] = ()
    created: Seconds = 0
    background_color: Color | None = None
    image_url: str = ""
    thumbnails: Thumbnails = Thumbnails()

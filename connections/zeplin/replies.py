"""The parts of Zeplin's replies that are used. Times are Unix seconds. Keys that aren't named here are ignored."""

from typing import Annotated

from msgspec import Meta, Struct

from connections.lenient import Lenient

Seconds = Annotated[int, Meta(ge=0, lt=10**11)]  # later ones are no dates


class User(Lenient, frozen=True):
    id: str
    username: str = ""
    email: str = ""


class Project(Lenient, frozen=True):
    id: str
    name: str = ""
    status: str = "active"
    created: Seconds = 0
    updated: Seconds = 0


class Image(Struct, frozen=True):
    original_url: str = ""


class Screen(Lenient, frozen=True):
    id: str
    name: str = ""
    description: str = ""
    created: Seconds = 0
    updated: Seconds = 0
    number_of_versions: int = 0
    number_of_annotations: int = 0
    image: Image = Image()


class AnnotationType(Struct, frozen=True):
    name: str = "Annotation"


class Position(Struct, frozen=True):
    x: Annotated[float, Meta(ge=0, le=1)]  # fractions of the screen
    y: Annotated[float, Meta(ge=0, le=1)]


class Annotation(Lenient, frozen=True):
    content: str
    type: AnnotationType = AnnotationType()
    position: Position | None = None


class VariantProperty(Struct, frozen=True):
    name: str
    value: str


class Component(Lenient, frozen=True):
    id: str
    name: str
    description: str = ""
    variant_properties: list[VariantProperty] = []

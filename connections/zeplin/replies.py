"""The parts of Zeplin's replies that are used. Times are Unix seconds. Keys that aren't named here are ignored."""

from msgspec import Struct


class User(Struct, frozen=True):
    id: str
    username: str = ""
    email: str = ""


class Project(Struct, frozen=True):
    id: str
    name: str
    status: str = "active"
    created: int = 0
    updated: int = 0


class Image(Struct, frozen=True):
    original_url: str = ""


class Screen(Struct, frozen=True):
    id: str
    name: str
    description: str = ""
    created: int = 0
    updated: int = 0
    number_of_versions: int = 0
    image: Image = Image()


class VariantProperty(Struct, frozen=True):
    name: str
    value: str


class Component(Struct, frozen=True):
    id: str
    name: str
    description: str = ""
    variant_properties: list[VariantProperty] = []

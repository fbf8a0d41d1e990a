"""The parts of Figma's replies that are used. Keys that aren't named here are ignored."""

from datetime import UTC, datetime
from typing import Annotated

from msgspec import Meta, Struct, field

from connections.lenient import Lenient


def parse_time(text: str) -> datetime | None:
    try:
        moment = datetime.fromisoformat(text)
        return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError):
        return None


class Person(Lenient, frozen=True):
    id: str
    handle: str = ""
    email: str = ""


class Writer(Person, frozen=True):
    """One comment whose writer has no id must not hide a file's others."""

    id: str = ""


class FileMeta(Lenient, frozen=True):
    name: str = ""
    version: str = ""
    last_touched_at: str = ""
    editor_type: str = field(default="", name="editorType")
    folder_name: str = ""


class Point(Struct, frozen=True):
    x: float = 0
    y: float = 0


class Pin(Lenient, frozen=True):
    """On the canvas (`x`, `y`) or in a frame (`node_id`, `node_offset`), and a region if it has a size."""

    x: float | None = None
    y: float | None = None
    node_id: str | None = None
    node_offset: Point | None = None
    region_width: float | None = None
    region_height: float | None = None


class Comment(Lenient, frozen=True):
    """A thread's first comment has an empty `parent_id`, a pin (`client_meta`) and the pin's number (`order_id`)."""

    id: Annotated[str, Meta(max_length=64)]
    user: Writer = Writer()
    message: str = ""
    created_at: str = ""
    parent_id: str = ""
    resolved_at: str | None = None
    client_meta: Pin | None = None
    order_id: str | int | None = None


class ListedFile(Lenient, frozen=True):
    key: str
    name: str = ""
    last_modified: str = ""


class Listing(Lenient, frozen=True):
    files: list[ListedFile]
    name: str = ""


class Renewal(Struct, frozen=True):
    access_token: str
    expires_in: int

    def __repr__(self) -> str:
        return f"Renewal(expires_in={self.expires_in})"

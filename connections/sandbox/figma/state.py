"""Everything that the stand-in Figma knows, and one authenticated call upon it."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field

from cachetools import LRUCache, cached

from connections.sandbox.figma.errors import err
from connections.sandbox.figma.files import File, Folder, Revision
from connections.sandbox.figma.limits import Buckets, Plan
from connections.sandbox.figma.people import OWNER, People, User
from connections.sandbox.messages import Json, Request, Response

MAX_CACHED_BYTES = 400_000_000


@dataclass
class Settings:
    plan: Plan | None = None
    """The rate limits for whatever has no plan of its own. None is unlimited."""
    max_reply_bytes: int | None = None
    """A larger reply from `/files` or `/nodes` is refused as too large."""
    max_render_batch: int | None = None
    """More nodes than this in one request time out."""
    max_render_pixels: int | None = None
    """More pixels than this in one request time out."""


class Replies:
    """Encoded bodies, so that asking again costs only the sending."""

    def __init__(self) -> None:
        # With a condition, calls that arrive together wait for one encoding instead of each making its own.
        memoize = cached(
            LRUCache[Hashable, bytes](MAX_CACHED_BYTES, getsizeof=len),
            key=lambda key, make: key,
            condition=threading.Condition(),
        )
        self.get: Callable[[Hashable, Callable[[], bytes]], bytes] = memoize(lambda key, make: make())


@dataclass
class State:
    settings: Settings = field(default_factory=Settings)
    people: People = field(default_factory=People)
    files: dict[str, File] = field(default_factory=dict)
    folders: dict[str, Folder] = field(default_factory=dict)
    buckets: Buckets = field(default_factory=Buckets)
    replies: Replies = field(default_factory=Replies)
    downloads: dict[str, Callable[[], Response]] = field(default_factory=dict)


@dataclass(frozen=True)
class Call:
    state: State
    request: Request
    user: User
    origin: str

    @property
    def query(self) -> dict[str, str]:
        return self.request.query

    @property
    def role(self) -> str:
        return "owner" if self.user == OWNER else "editor"

    def flag(self, name: str) -> bool:
        return self.query.get(name, "").lower() in ("true", "1")

    def ids(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, self.query.get("ids", "").replace("-", ":").split(","))))

    def integer(self, name: str) -> int | None:
        if name not in self.query:
            return None
        if not self.query[name].isdecimal():
            raise err(400, f"Invalid parameter: {name}")
        return int(self.query[name])

    def file(self) -> File:
        file = self.state.files.get(self.request.params["key"])
        if file is None or self.user not in file.users:
            raise err(404, "Not found")
        return file

    def folder(self) -> Folder:
        folder = self.state.folders.get(self.request.params["folder"])
        if folder is None or self.user not in folder.users:
            raise err(404, "Not found")
        return folder

    def content(self) -> tuple[File, Revision]:
        """The file, at the version asked for, if its canvas may be read."""
        file = self.file()
        if file.editor_type not in ("figma", "figjam"):
            raise err(400, "File type not supported by this endpoint")
        if not file.exportable:
            raise err(403, "File not exportable")
        revision = file.revision(self.query["version"]) if "version" in self.query else file.served
        if revision is None:
            raise err(404, "Not found")
        return file, revision

    def thumbnail(self, file: File) -> str:
        return f"{self.origin}/thumbnails/{file.key}"

    def listed(self, file: File) -> Json:
        return {
            "key": file.key,
            "name": file.name,
            "thumbnail_url": self.thumbnail(file),
            "last_modified": file.history[-1].modified,
        }

    def branches(self, file: File) -> list[Json]:
        return [self.listed(branch) for branch in list(self.state.files.values()) if branch.main is file]

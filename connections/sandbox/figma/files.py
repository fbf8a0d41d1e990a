"""Files and folders as Figma holds them: who may open each, its history, and its comments."""

import hashlib
import itertools
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cached_property

from connections.sandbox.figma.layers import Document
from connections.sandbox.figma.limits import Plan
from connections.sandbox.figma.people import OWNER, User
from connections.sandbox.figma.recordings import Recording
from connections.sandbox.messages import Json

_comment_ids = itertools.count(1_500_000_001)


@dataclass(eq=False)
class Folder:
    id: str
    name: str
    users: set[User]
    parent: "Folder | None" = None

    @property
    def link(self) -> str:
        return f"https://www.figma.com/files/folder/{self.id}"


@dataclass(frozen=True, eq=False)
class Revision:
    version: str
    modified: str
    source: Document | Recording
    label: str | None = None

    @property
    def document(self) -> Document:
        return self.source if isinstance(self.source, Document) else self.source.document


@dataclass(eq=False)
class File:
    """Its attributes can be changed at any time, and the next request obeys."""

    key: str
    recording: Recording = field(repr=False)
    users: set[User]
    folder: Folder | None = None
    main: "File | None" = None
    """Set on a branch."""
    plan: Plan | None = None
    exportable: bool = True
    variables: Json | None = field(default=None, repr=False)
    """The `meta` of a variables reply. Without it, the file's plan has no variables endpoint."""
    images: dict[str, bytes] = field(default_factory=dict, repr=False)
    """Image fills by `imageRef`. Any other reference gets a generated picture."""
    paths: dict[str, str] = field(default_factory=dict, repr=False)
    """Outlines of vectors by node id, for renders only: Figma leaves them out of its replies."""
    comments: list[Json] = field(default_factory=list, repr=False)
    _trailing: Revision | None = field(default=None, repr=False)
    _lock: threading.Lock = field(default_factory=threading.Lock, repr=False)

    @cached_property
    def name(self) -> str:
        return self.recording.header.name or "Untitled"

    @cached_property
    def editor_type(self) -> str:
        return self.recording.header.editor_type

    @cached_property
    def history(self) -> list[Revision]:
        """Oldest first."""
        return [Revision(_version(self.key, 0), self.recording.header.last_modified, self.recording)]

    @property
    def version(self) -> str:
        return self.history[-1].version

    @property
    def served(self) -> Revision:
        """What the content endpoints give, which can trail what the metadata says."""
        return self._trailing or self.history[-1]

    def revision(self, version: str) -> Revision | None:
        return next((revision for revision in reversed(self.history) if revision.version == version), None)

    def link(self, node_id: str | None = None) -> str:
        path = f"{self.main.key}/branch/{self.key}" if self.main else self.key
        query = f"?node-id={node_id.replace(':', '-')}" if node_id else ""
        return f"https://www.figma.com/{'board' if self.editor_type == 'figjam' else 'design'}/{path}/Design{query}"

    def node(self, node_id: str) -> Json:
        """A copy of the node as it is now."""
        return self.history[-1].document.layers[node_id].as_dict()

    def edit(
        self, node_id: str, change: Callable[[Json], object], *, new_version: bool, trailing: bool, label: str | None
    ) -> str:
        with self._lock:
            last = self.history[-1]
            version = _version(self.key, len(self.history)) if new_version else last.version
            revision = Revision(version, _time_after(last.modified), last.document.edited(node_id, change), label)
            self._trailing = self.served if trailing else None
            self.history.append(revision)
        return version

    def catch_up(self) -> None:
        self._trailing = None

    def add_comment(
        self,
        message: str,
        *,
        user: User = OWNER,
        node_id: str | None = None,
        reply_to: str = "",
        resolved: bool = False,
        client_meta: Json | None = None,
    ) -> Json:
        now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        pin = {"node_id": node_id, "node_offset": {"x": 0, "y": 0}} if node_id else {"x": 0, "y": 0}
        with self._lock:
            comment: Json = {
                "id": str(next(_comment_ids)),
                "uuid": None,
                "file_key": self.key,
                "parent_id": reply_to,
                "user": user.as_json(),
                "created_at": now,
                "resolved_at": now if resolved else None,
                "message": message,
                "reactions": [],
                "client_meta": None if reply_to else client_meta or pin,
                "order_id": None if reply_to else str(self._last_pin_number() + 1),
            }
            self.comments.append(comment)
        return comment

    def _last_pin_number(self) -> int:
        return next((int(comment["order_id"]) for comment in reversed(self.comments) if comment.get("order_id")), 0)


def _version(key: str, number: int) -> str:
    """Nineteen digits, the same in every run."""
    return str(2 * 10**18 + int(hashlib.sha256(key.encode()).hexdigest()[:12], 16) * 1000 + number)


def _time_after(previous: str) -> str:
    # File times have whole seconds, and two edits in one test must still differ.
    moment = max(datetime.now(UTC), datetime.fromisoformat(previous) + timedelta(seconds=1))
    return moment.strftime("%Y-%m-%dT%H:%M:%SZ")

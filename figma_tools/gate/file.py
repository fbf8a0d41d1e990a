"""One chosen file, for the length of one call: which account opens it, whether it has changed, and its copies."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from aicoven.covens.models import Level
from aicoven.errors import (
    AICovenError,
    Forbidden,
    MissingScope,
    NotFound,
    RateLimited,
    ReconnectNeeded,
    Unreachable,
    UnsupportedFile,
)
from connections.credentials import Secret
from connections.figma.client import FileMeta
from connections.links import FileLink
from connections.models import Choice
from connections.transport import Body
from figma_tools import pictures
from figma_tools.design.model import Layer
from figma_tools.gate.passage import CALL_SECONDS, Passage, Route
from figma_tools.gate.rights import NotAllowed
from figma_tools.gate.snapshot import Snapshot
from figma_tools.pictures import Picture
from figma_tools.store import memory
from figma_tools.store.blobs import Blob, find_blobs, obtain_blobs
from figma_tools.store.freshness import Check, Served
from figma_tools.store.known import find_known, forget, note_check, start_knowing, update_known
from figma_tools.store.layers import Held, Layers, no_such_node
from figma_tools.store.models import KnownFile
from figma_tools.store.pack import WHOLE

T = TypeVar("T")

CHECK_SECONDS = 10
KINDS_WITH_LAYERS = ("", "figma", "figjam")
TRAILING = "WARNING: the file was edited moments ago and this may not show that edit yet. Read again in a few seconds."
EARLIER = "WARNING: the file has changed since this copy was read."
REFUSALS = (NotFound, Forbidden, MissingScope, ReconnectNeeded)


class GatedFile(ABC):
    """What every vendor's files share. Each vendor adds its requests."""

    sends_whole_files = True

    def __init__(self, passage: Passage, link: FileLink, route: Route, others: Iterator[Route]) -> None:
        self.link = link
        self._passage = passage
        self._route = route
        self._others = others
        self._known = find_known(route.account, self.known_key)
        self._settled = False  # on the account
        self._check: Check | None = None
        self._trailing = False

    @property
    def known_key(self) -> str:
        """What has one version at the vendor, and so one check and one set of copies."""
        return self.link.key

    @abstractmethod
    def fetch_layers(
        self, node_ids: list[str], *, version: str | None, depth: int | None = None, timeout: float | None = None
    ) -> Body:
        """For the store: a reply shaped like Figma's /files, or with ids like its /nodes."""

    @abstractmethod
    def _fetch_meta(self) -> FileMeta: ...

    @abstractmethod
    def _fetch_previews(self, node_ids: list[str], version: str | None) -> Mapping[str, bytes]: ...

    @abstractmethod
    def _parse(self, held: Held, json: bytes, depth: int | None) -> Layer: ...

    def confirm(self) -> Check:
        """Ask the vendor, once in a call, whether the file has changed. A limit or an outage is in the result."""
        if self._check is None:
            try:
                meta = self._fetch_meta()
            except (RateLimited, Unreachable) as failure:
                if self._route.account.credential.refusal:
                    raise
                self._check = Check(self._know(), failure)
            else:
                self._note(meta)
                self._check = Check(self._know())
            self._passage.trail.version = self._check.known.version
        return self._check

    def read(
        self,
        node_id: str | None,
        *,
        version: str | None = None,
        mark: str | None = None,
        patience: float = CALL_SECONDS,
    ) -> Snapshot:
        """A node, or with None the whole file. A cursor gives the `version` and `mark` of its first page.

        A whole file that takes more than `patience` seconds is Unreachable for now, and goes on being fetched.
        """
        layers, subject = self._layers(version, patience), node_id or WHOLE
        return self._snapshot(layers.resume(subject, mark) if mark else layers.obtain(subject), subject, layers)

    def peek(self, node_id: str | None, *, version: str | None = None) -> Snapshot | None:
        """The same as `read` where a copy holds it, and otherwise None: it never costs a Tier 1 request."""
        layers, subject = self._layers(version), node_id or WHOLE
        served = layers.peek(subject)
        return self._snapshot(served, subject, layers) if served and served.value.pack.locate(subject) else None

    def recall(self, node_id: str | None, version: str) -> Snapshot | None:
        """The earliest state of a version that a copy holds, since an edit may leave the version as it is."""
        layers, subject = self._layers(version), node_id or WHOLE
        served = layers.earliest(subject, version)
        # Nobody takes it for the current state, so it needs no warning that it isn't.
        return served and self._snapshot(served, subject, replace(layers, version=version))

    def peek_earlier(self, node_id: str | None) -> Snapshot | None:
        """From the newest copy that holds the node and is not current. Whoever shows it must say so."""
        layers, subject = self._layers(None), node_id or WHOLE
        if not (served := layers.peek(subject, lambda copy: not layers.check.is_current(copy))):
            return None
        return self._snapshot(replace(served, warning=EARLIER), subject, layers)

    def pictures(
        self, node_ids: Sequence[str], *, version: str | None = None, tiled: bool = False
    ) -> Served[dict[str, list[Picture]]]:
        """A node that is missing or draws nothing is left out."""

        def fetch(missing: list[str], past: str | None) -> dict[str, bytes]:
            # That a node draws nothing is kept too, as no bytes, since learning it costs as much as a picture.
            return {**dict.fromkeys(missing, b""), **self._fetch_previews(missing, past)}

        served = self._blobs("preview", node_ids, fetch, version=version)
        fitted = {
            node_id: _fit(blob, node_id, tiled=tiled)
            for node_id in node_ids
            if (blob := served.value.get(node_id)) and blob.data
        }
        return Served(fitted, served.from_copy, served.warning, served.failure)

    def peek_pictures(self, node_ids: Sequence[str], *, mark: str | None = None) -> dict[str, Picture | None]:
        """Those that are held, of now or of a snapshot's `mark`, with None for a node that draws nothing."""
        check = self._confirm_layers()
        wanted = (lambda copy: copy.mark == mark) if mark else check.is_current
        held = find_blobs(check, "preview", node_ids, wanted) if check.allows_copies else {}
        self._passage.check(self._route)
        return {node_id: _fit(blob, node_id, tiled=False)[0] if blob.data else None for node_id, blob in held.items()}

    def _blobs(
        self,
        kind: str,
        subjects: Sequence[str],
        fetch: Callable[[list[str], str | None], Mapping[str, bytes]],
        *,
        version: str | None = None,
        scarce: bool = True,
    ) -> Served[dict[str, Blob]]:
        """Bytes kept beside the layers, under the same rules. `scarce` says that a fetch is a Tier 1 request."""
        check = self._confirm_layers()
        past = check.past(version)
        served = obtain_blobs(
            check,
            kind,
            subjects,
            lambda missing: fetch(missing, past),
            version=past,
            keep=not self._trailing,
            wait=self._passage.seconds_left(),
        )
        self._passage.check(self._route)
        self._passage.trail.saved_requests += served.from_copy and scarce
        if scarce and served.value:
            self._passage.trail.version = next(iter(served.value.values())).version
        return served

    def _layers(self, version: str | None, patience: float = CALL_SECONDS) -> Layers:
        check = self._confirm_layers()
        return Layers(self, check, check.past(version), self._passage.seconds_left(patience))

    def _confirm_layers(self) -> Check:
        check = self.confirm()
        if check.known.editor_type not in KINDS_WITH_LAYERS:
            raise UnsupportedFile(
                "Figma's API has no layers for this kind of file. Design and FigJam files can be read."
            )
        return check

    def _snapshot(self, served: Served[Held], node_id: str, layers: Layers) -> Snapshot:
        self._passage.check(self._route)
        held, check = served.value, layers.check
        if not (span := held.pack.locate(node_id)):
            raise no_such_node(node_id)
        warning = served.warning
        if not warning and not layers.version and not check.is_current(held.copy):
            self._trailing, warning = True, TRAILING
        self._passage.trail.version = held.copy.version
        self._passage.trail.saved_requests += served.from_copy
        return Snapshot(
            name=check.known.name or held.copy.name,
            version=held.copy.version,
            modified_at=held.copy.modified_at,
            mark=held.copy.mark,
            current_version=check.known.version if layers.version or served.warning else held.copy.version,
            warning=warning,
            failure=served.failure,
            _held=held,
            _span=span,
            _parse=self._parse,
        )

    def _send(
        self, request: Callable[[Secret], T], *, tier: int, level: Level = Level.READ, opens_file: bool = True
    ) -> T:
        """Until one has opened the file, the member's accounts are tried in turn.

        `opens_file` says that a refusal of this request is a refusal of the file, not of one version or feature.
        """
        first_failure: AICovenError | None = None
        while True:
            try:
                result = self._passage.send(self._route, request, tier=tier, subject=self.link.key, level=level)
            except NotAllowed:
                raise
            except (*REFUSALS, RateLimited, Unreachable) as failure:
                refused = isinstance(failure, REFUSALS)
                if refused and opens_file:
                    self._lose_access(failure)
                if self._settled or (self._known and not refused):
                    self._settled = True
                    raise
                # "No such file" is what most of a member's accounts say of any one file, so it tells the least.
                if first_failure is None or isinstance(first_failure, NotFound):
                    first_failure, first_route = failure, self._route
                if not self._try_next_account():
                    self._route, self._known, self._settled = first_route, None, True
                    raise first_failure from None
            else:
                self._settled = True
                self._know()
                return result

    def _send_shared(self, request: Callable[[Secret], T], *, tier: int) -> T:
        """A check that calls running together may share. Each of them has passed the gate by then."""

        def shared(secret: Secret) -> T:
            return memory.share(("check", self._route.account.pk, self.link.key, secret), lambda: request(secret))

        return self._send(shared, tier=tier)

    def _try_next_account(self) -> bool:
        try:
            self._route = next(self._others)
        except (StopIteration, AICovenError):
            return False
        self._known = find_known(self._route.account, self.known_key)
        return True

    def _lose_access(self, refusal: AICovenError) -> None:
        if isinstance(refusal, NotFound | Forbidden):
            forget(self._route.account, self.known_key)
            self._known = None
        elif self._known:
            # A new credential makes the copies good again. Until then not even an outage may bring them out.
            update_known(self._known, checked_at=None)

    def _know(self) -> KnownFile:
        self._known = self._known or start_knowing(self._route.account, self.known_key)
        if self._route.choice.key != self.known_key:
            update_known(self._known, project_key=self._route.choice.key)
        return self._known

    def _note(self, meta: FileMeta) -> None:
        note_check(known := self._know(), meta)
        choice = self._route.choice
        if choice.key == self.known_key and known.name and choice.name != known.name:
            Choice.objects.filter(pk=choice.pk).update(name=known.name)


def _fit(blob: Blob, node_id: str, *, tiled: bool) -> list[Picture]:
    return blob.derive(f"fit:{tiled}", partial(pictures.fit, node_id=node_id, tiled=tiled))

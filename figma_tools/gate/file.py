"""One chosen file, for the length of one call: its layers and pictures, from a copy wherever one may serve."""

import time
from abc import abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from aicoven.errors import MissingScope, RateLimited, UnsupportedFile
from connections.figma.errors import NO_LAYERS, NotExportable
from connections.transport import Body
from figma_tools import pictures
from figma_tools.design.model import Layer
from figma_tools.gate.passage import CALL_SECONDS
from figma_tools.gate.reach import ReachedFile
from figma_tools.gate.snapshot import Snapshot
from figma_tools.pictures import Picture
from figma_tools.store.blobs import Blob, Download, Fetched, find_blobs, obtain_blobs
from figma_tools.store.freshness import Check, Served
from figma_tools.store.layers import Held, Layers, NoSuchNode, no_such_node
from figma_tools.store.pack import WHOLE

KINDS_WITH_LAYERS = ("", "figma", "figjam")
TRAILING = "WARNING: the file was edited moments ago and this may not show that edit yet. Read again shortly."
EARLIER = "WARNING: the file has changed since this copy was read."


class GatedFile(ReachedFile):
    """What every vendor's files share. Each vendor adds its requests."""

    sends_whole_files = True

    @abstractmethod
    def fetch_layers(
        self, node_ids: list[str], *, version: str | None, depth: int | None = None, timeout: float | None = None
    ) -> Body:
        """For the store: a reply shaped like Figma's /files, or with ids like its /nodes."""

    @abstractmethod
    def _fetch_previews(self, node_ids: list[str], version: str | None) -> Fetched: ...

    @abstractmethod
    def _parse(self, held: Held, json: bytes, depth: int | None) -> Layer: ...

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
        while True:
            try:
                return self._read(node_id or WHOLE, version, mark, patience)
            except (NotExportable, MissingScope) as refusal:
                # The metadata opened for this account and the content didn't. Another's may.
                self._start_over(refusal)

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
        return self._snapshot(served, subject, replace(layers, version=version)) if served else None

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

        def fetch(missing: list[str], past: str | None) -> Fetched:
            # That a node draws nothing is kept too, as no bytes, since learning it costs as much as a picture.
            return {**dict.fromkeys(missing, b""), **self._fetch_previews(missing, past)}

        served = self._blobs("preview", node_ids, fetch, version=version, download=self._download_previews())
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

    def _download_previews(self) -> Download | None:
        """For a vendor whose addresses cost quota."""
        return None

    def _read(self, node_id: str, version: str | None, mark: str | None, patience: float) -> Snapshot:
        check = self._confirm_layers()
        if version and not (mark or check.failure or check.known.version):
            with suppress(RateLimited):  # only the content can say whether this version is still the current one
                self._layers(None, patience).obtain(node_id)
        layers = self._layers(version, patience)
        return self._snapshot(layers.resume(node_id, mark) if mark else layers.obtain(node_id), node_id, layers)

    def _blobs(
        self,
        kind: str,
        subjects: Sequence[str],
        fetch: Callable[[list[str], str | None], Fetched],
        *,
        version: str | None = None,
        scarce: bool = True,
        download: Download | None = None,
    ) -> Served[dict[str, Blob]]:
        """Bytes kept beside the layers, under the same rules. `scarce` says that a fetch is a Tier 1 request."""
        check = self._confirm_layers()
        past = check.past(version)
        wait = self._passage.seconds_left()
        served = obtain_blobs(
            check, kind, subjects, lambda missing: fetch(missing, past), version=past, wait=wait, download=download
        )
        self._passage.check(self._route)
        trail = self._passage.trail
        trail.saved_requests += served.from_copy and scarce
        if scarce and served.value:
            trail.version = next(iter(served.value.values())).version or ("" if check.failure else trail.version)
        return served

    def _layers(self, version: str | None, patience: float = CALL_SECONDS) -> Layers:
        check = self._confirm_layers()
        return Layers(self, check, check.past(version), time.monotonic() + self._passage.seconds_left(patience))

    def _confirm_layers(self) -> Check:
        check = self.confirm()
        if check.known.editor_type not in KINDS_WITH_LAYERS:
            raise UnsupportedFile(NO_LAYERS)
        return check

    def _snapshot(self, served: Served[Held], node_id: str, layers: Layers) -> Snapshot:
        self._passage.check(self._route)
        held, check = served.value, layers.check
        current = check.is_current(held.copy) or not check.known.is_stamped
        # Without a check of our own, what another call has just read is newer than all we know.
        trails = not (current or layers.version or served.warning or (check.failure and served.from_copy))
        if not (span := held.pack.locate(node_id)):
            raise NoSuchNode(f"{no_such_node(node_id)} {TRAILING}") if trails else no_such_node(node_id)
        if check.failure and current and not (served.from_copy or layers.version):
            self._check = Check(check.known)  # the new read has stood in for the check
        self._gave_unconfirmed |= bool(check.failure and served.from_copy)
        self._passage.trail.version = held.copy.version
        self._passage.trail.saved_requests += served.from_copy
        unsure = layers.version or served.warning
        return Snapshot(
            name=check.known.name or held.copy.name,
            version=held.copy.version,
            modified_at=held.copy.modified_at,
            mark=held.copy.mark,
            current_version=check.current_version() if unsure else held.copy.version,
            warning=TRAILING if trails else served.warning,
            failure=served.failure,
            _held=held,
            _span=span,
            _parse=self._parse,
        )


def _fit(blob: Blob, node_id: str, *, tiled: bool) -> list[Picture]:
    return blob.derive(f"fit:{tiled}", partial(pictures.fit, node_id=node_id, tiled=tiled))

"""Holding a file's layers for the fewest requests: the asked frame first, the whole file on the second miss."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Protocol

import msgspec
from django.db import connection
from django.utils import timezone
from django.utils.dateparse import parse_datetime

from aicoven.covens import allowances
from aicoven.covens.database import release_connection
from aicoven.covens.leases import hold
from aicoven.errors import InvalidRequest, NotFound, RateLimited, TooLarge, Unreachable
from connections.figma.client import FileMeta
from connections.figma.errors import RequestTooLarge
from connections.transport import Body
from figma_tools.store import copies, memory
from figma_tools.store.freshness import Check, Served, Wanted, obtain, unconfirmed_warning
from figma_tools.store.known import note_check, update_known
from figma_tools.store.models import Copy, stamp_of
from figma_tools.store.pack import WHOLE, Pack, Reply, build_pack, parse_reply
from figma_tools.store.parts import read_in_parts

PATIENCE_SECONDS = 8  # how long a frame's reader waits for the whole file
BACKGROUND_SECONDS = 240
MISS_MEMORY = timedelta(days=1)
# Content trails an edit by seconds. Where it still differs from the metadata after this long, the two simply differ.
SETTLED_AFTER = timedelta(minutes=1)
CHANGED_SINCE_CURSOR = "The file has changed: this page goes on from the state in which the cursor began."


class NoSuchNode(NotFound):
    """The file and the version exist."""


class Origin(Protocol):
    """The gate's side of a fetch. A reply has the shape of Figma's /files or /nodes."""

    sends_whole_files: bool  # whether a read without nodes holds every node

    def fetch_layers(
        self, node_ids: list[str], *, version: str | None, depth: int | None = None, timeout: float | None = None
    ) -> Body: ...


@dataclass(frozen=True)
class Held:
    copy: Copy
    pack: Pack


@dataclass(frozen=True)
class Layers:
    """One read of one file. `version` is a past one, or None for the current."""

    origin: Origin
    check: Check
    version: str | None
    wait: float

    def obtain(self, node_id: str) -> Served[Held]:
        return obtain(
            self.check,
            version=self.version,
            find=lambda wanted: self.find(node_id, wanted),
            fetch=lambda: self._fetch_frame(node_id) if node_id else self._fetch_file(),
            lease="frames" if node_id else "file",
            wait=self.wait,
        )

    def peek(self, node_id: str, wanted: Wanted | None = None) -> Served[Held] | None:
        if self.check.allows_copies and (held := self.find(node_id, wanted or self._is_wanted)):
            return Served(held, from_copy=True, warning=unconfirmed_warning(self.check), failure=self.check.failure)
        return None

    def earliest(self, node_id: str, version: str) -> Served[Held] | None:
        """The node as it was first seen while that version was the current one."""
        for copy in reversed(copies.copies_of(self.check.known, Copy.LAYERS)):
            if copy.version == version and not copy.is_of_past_version:
                served = self.peek(node_id, copy.__eq__)
                if served and served.value.pack.locate(node_id):
                    return served
        return None

    def resume(self, node_id: str, mark: str) -> Served[Held]:
        """What an earlier read with this mark saw."""
        if served := self.peek(node_id, lambda copy: copy.mark == mark):
            if self.version or self.check.is_current(served.value.copy):
                return served
            return replace(served, warning=f"{served.warning} {CHANGED_SINCE_CURSOR}".lstrip())
        served = self.obtain(node_id)
        if not self.version and served.value.copy.mark != mark:
            raise InvalidRequest("The design has changed since that cursor was given. Read again without a cursor.")
        return served

    def find(self, node_id: str, wanted: Wanted) -> Held | None:
        """A copy that holds the node, or a whole one, which shows that there is no such node."""
        for copy in filter(wanted, copies.copies_of(self.check.known, Copy.LAYERS)):
            if (node_id == WHOLE and copy.subject != WHOLE) or not (pack := _open(copy)):
                continue
            if pack.locate(node_id) or (copy.subject == WHOLE and self._is_conclusive(copy)):
                copies.note_use(copy)
                return Held(copy, pack)
        return None

    def _is_conclusive(self, copy: Copy) -> bool:
        return self.origin.sends_whole_files and not self.check.failure and self._is_wanted(copy)

    def _is_wanted(self, copy: Copy) -> bool:
        return copy.version == self.version if self.version else self.check.is_current(copy)

    def _fetch_frame(self, node_id: str) -> Held:
        if self._is_time_for_whole_file():
            try:
                held = self._in_background(self._fetch_whole).result(min(PATIENCE_SECONDS, self.wait))
                if held.pack.locate(node_id) or self._is_conclusive(held.copy):
                    return held
            except RateLimited:
                allowances.give_back(self._turn("whole"))
                raise
            except (TimeoutError, TooLarge, Unreachable):
                pass  # the frame alone may well arrive
        try:
            return self._keep(self.origin.fetch_layers([node_id], version=self.version), node_id)
        except RequestTooLarge:
            return self._fetch_in_parts(node_id)

    def _is_time_for_whole_file(self) -> bool:
        if self.check.known.too_large or not self.origin.sends_whole_files:
            return False
        seconds = MISS_MEMORY.total_seconds()
        first_miss = allowances.take(self._turn("frame"), limit=1, seconds=seconds)
        return not first_miss and allowances.take(self._turn("whole"), limit=1, seconds=seconds)

    def _turn(self, what: str) -> str:
        return f"{what}:{self.check.known.pk}:{self.version or self.check.known.stamp}"

    def _fetch_file(self) -> Held:
        def whole_or_parts() -> Held:
            if not self.check.known.too_large:
                with suppress(RequestTooLarge):
                    return self._fetch_whole()
            return self._fetch_in_parts(WHOLE)

        try:
            return self._in_background(whole_or_parts).result(self.wait)
        except TimeoutError:
            raise Unreachable("This file is large and is still being read. Try again in a minute.") from None

    def _fetch_whole(self) -> Held:
        try:
            return self._keep(self.origin.fetch_layers([], version=self.version, timeout=BACKGROUND_SECONDS), WHOLE)
        except RequestTooLarge:
            update_known(self.check.known, too_large=True)
            raise

    def _fetch_in_parts(self, node_id: str) -> Held:
        def fetch_part(node_ids: list[str], depth: int | None) -> Body:
            # Parts are kept as they come, so that a rate limit halfway wastes none of them.
            kind, subject = f"part:{depth}", ",".join(node_ids)
            for copy in copies.copies_of(self.check.known, kind):
                if copy.subject == subject and self._is_wanted(copy) and (pack := _open(copy)):
                    return pack.read((0, pack.size))
            timeout = None if node_id else BACKGROUND_SECONDS
            body = self.origin.fetch_layers(node_ids, version=self.version, depth=depth, timeout=timeout)
            self._keep(body, subject, kind=kind)
            return body

        held = self._keep(read_in_parts(node_id, fetch_part), node_id)
        Copy.objects.filter(file=self.check.known, kind__startswith="part:").delete()
        return held

    def _in_background(self, fetch: Callable[[], Held]) -> Future[Held]:
        """The whole file, from a thread that goes on after its reader has stopped waiting."""
        outcome: Future[Held] = Future()

        def run() -> None:
            try:
                with hold(f"whole:{self.check.known.pk}", wait=BACKGROUND_SECONDS):
                    held = None if self.check.failure else self.find(WHOLE, self._is_wanted)
                    held = held or fetch()
                connection.close()
                outcome.set_result(held)
            except Exception as exc:
                connection.close()
                outcome.set_exception(exc)

        threading.Thread(target=run, daemon=True).start()
        release_connection()
        return outcome

    def _keep(self, body: Body, subject: str, *, kind: str = Copy.LAYERS) -> Held:
        reply = parse_reply(body)
        if not reply.trees:
            raise no_such_node(subject)
        copy = Copy(
            file=self.check.known,
            kind=kind,
            subject=subject,
            stamp=self._stamp_for(reply),
            version=self.version or reply.version[:64],
            name=reply.name.replace("\0", ""),
            modified_at=reply.last_modified[:64],
        )
        pack = build_pack(body, reply)
        copies.save_copy(copy, msgspec.msgpack.encode(pack))
        return Held(copy, memory.remember(copy.id, lambda: pack, weigh=lambda _: 2 * copy.size))

    def _stamp_for(self, reply: Reply) -> str:
        known = self.check.known
        if self.version:
            return stamp_of(self.version, "")
        lead = _seconds(reply.last_modified) - _seconds(known.touched_at)
        trails = lead < 0 or (lead == 0 and known.version not in ("", reply.version))
        if trails and timezone.now() - known.changed_at < SETTLED_AFTER:
            return stamp_of(reply.version, reply.last_modified)
        if self.check.failure and not trails:
            # The reply has told us what the check could not.
            meta = FileMeta(
                name=reply.name,
                version=reply.version,
                last_touched_at=reply.last_modified,
                editor_type=known.editor_type,
                folder_name="",
            )
            note_check(known, meta)
        return known.stamp


def no_such_node(node_id: str) -> NoSuchNode:
    return NoSuchNode(f"This file has no layer {node_id} at that version. Find its frames with read_file.")


def _open(copy: Copy) -> Pack | None:
    def load() -> Pack:
        return msgspec.msgpack.decode(copies.load_copy(copy), type=Pack)

    try:
        return memory.remember(copy.id, load, weigh=lambda _: 2 * copy.size)
    except (FileNotFoundError, msgspec.DecodeError):
        copies.discard(copy)
        return None


def _seconds(time: str) -> float:
    moment = parse_datetime(time)
    return int(moment.timestamp()) if moment else 0

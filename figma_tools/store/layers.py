"""Holding a file's layers for the fewest requests: the asked frame first, the whole file on the second miss."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Protocol

import msgspec
from django.db import connection

from aicoven.covens import allowances
from aicoven.covens.database import release_connection
from aicoven.covens.leases import hold
from aicoven.errors import InvalidRequest, NotFound, RateLimited, TooLarge, Unreachable
from connections.figma.errors import RequestTooLarge
from connections.transport import Body
from figma_tools.store import copies, memory
from figma_tools.store.freshness import Check, Served, Wanted, obtain, unconfirmed_warning
from figma_tools.store.known import update_known
from figma_tools.store.models import Copy, stamp_of
from figma_tools.store.pack import WHOLE, Pack, build_pack, parse_reply
from figma_tools.store.parts import read_in_parts
from figma_tools.store.trailing import is_settling, stamp_for_layers

PATIENCE_SECONDS = 8  # how long a frame's reader waits for the whole file
BACKGROUND_SECONDS = 240
MISS_MEMORY = timedelta(days=1)
REREADS, REREAD_SECONDS = 3, 30  # of content that trails an edit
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
    deadline: float  # by time.monotonic

    @property
    def _wait(self) -> float:
        return self.deadline - time.monotonic()

    def obtain(self, node_id: str) -> Served[Held]:
        return obtain(
            self.check,
            version=self.version,
            find=lambda wanted: self.find(node_id, wanted),
            fetch=lambda: self._fetch(node_id),
            lease="frames" if node_id else "file",
            wait=self._wait,
        )

    def peek(self, node_id: str, wanted: Wanted | None = None) -> Served[Held] | None:
        if self.check.allows_copies and (held := self.find(node_id, wanted or self._is_wanted)):
            return Served(held, from_copy=True, warning=unconfirmed_warning(self.check), failure=self.check.failure)
        return None

    def earliest(self, node_id: str, version: str) -> Served[Held] | None:
        """The node as it was first seen while that version was the current one."""
        for copy in reversed(list(copies.copies_of(self.check.known, Copy.LAYERS))):
            if copy.version == version and not copy.is_of_past_version:
                served = self.peek(node_id, copy.__eq__)
                if served and served.value.pack.locate(node_id):
                    return served
        return None

    def resume(self, node_id: str, mark: str) -> Served[Held]:
        """What an earlier read with this mark saw."""
        is_past = self.version not in (None, self.check.known.version)
        if served := self.peek(node_id, lambda copy: copy.mark == mark):
            if is_past or self._is_wanted(served.value.copy):
                return served
            return replace(served, warning=f"{served.warning} {CHANGED_SINCE_CURSOR}".lstrip())
        served = self.obtain(node_id)
        if not is_past and served.value.copy.mark != mark:
            raise InvalidRequest("The design has changed since that cursor was given. Read again without a cursor.")
        return served

    def find(self, node_id: str, wanted: Wanted) -> Held | None:
        """A copy that holds the node, or one that shows that there is no such node."""
        for copy in filter(wanted, copies.copies_of(self.check.known, Copy.LAYERS)):
            if (node_id == WHOLE and copy.subject != WHOLE) or not (pack := _open(copy)):
                continue
            if pack.locate(node_id) or self._is_conclusive(copy, node_id):
                copies.note_use(copy)
                return Held(copy, pack)
        return None

    def _is_conclusive(self, copy: Copy, node_id: str) -> bool:
        would_hold = copy.subject == node_id or (copy.subject == WHOLE and self.origin.sends_whole_files)
        return would_hold and not self.check.failure and self._is_wanted(copy)

    def _is_wanted(self, copy: Copy) -> bool:
        return self.check.wanted(self.version)(copy)

    def _fetch(self, node_id: str) -> Held:
        trailing = not self.version and is_settling(self.check.known) and self.find(node_id, self.check.trails)
        if trailing and not allowances.take(self._turn("reread"), limit=REREADS, seconds=REREAD_SECONDS):
            return trailing
        return self._fetch_frame(node_id) if node_id else self._fetch_file()

    def _fetch_frame(self, node_id: str) -> Held:
        if self._is_time_for_whole_file():
            try:
                held = self._in_background(self._fetch_whole).result(min(PATIENCE_SECONDS, self._wait))
                if held.pack.locate(node_id) or self._is_conclusive(held.copy, node_id):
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
            return self._in_background(whole_or_parts).result(self._wait)
        except TimeoutError:
            raise Unreachable("This file is large and is still being read. Try again in a minute.") from None

    def _fetch_whole(self) -> Held:
        try:
            held = self._keep(self.origin.fetch_layers([], version=self.version, timeout=BACKGROUND_SECONDS), WHOLE)
        except RequestTooLarge:
            update_known(self.check.known, too_large=True)
            raise
        if self.check.trails(held.copy):
            allowances.give_back(self._turn("whole"))
        return held

    def _fetch_in_parts(self, node_id: str) -> Held:
        def fetch_part(node_ids: list[str], depth: int | None) -> Body:
            # Parts are kept as they come, so that a rate limit halfway wastes none of them.
            kind, subject = f"part:{depth}", ",".join(node_ids)
            for copy in copies.copies_of(self.check.known, kind, [subject]):
                if self._is_wanted(copy) and (pack := _open(copy)):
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
                    held = self.find(WHOLE, self._is_wanted) if self.check.allows_copies else None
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
        known = self.check.known
        copy = Copy(
            file=known,
            kind=kind,
            subject=subject,
            stamp=stamp_of(self.version, "") if self.version else stamp_for_layers(self.check, reply),
            version=self.version or reply.version or known.version,
            name=reply.name,
            modified_at=reply.last_modified,
        )
        pack = build_pack(body, reply)
        copies.save_copy(copy, msgspec.msgpack.encode(pack))
        return Held(copy, memory.remember(copy.id, lambda: pack, weigh=lambda _: 2 * copy.size))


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

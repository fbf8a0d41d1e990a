"""One chosen file, for the length of one call: which account opens it, and whether it has changed."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import TypeVar

from aicoven.covens.models import Level
from aicoven.errors import AICovenError, Forbidden, MissingScope, NotFound, RateLimited, ReconnectNeeded, Unreachable
from connections.calls import follows_refusal
from connections.credentials import Secret
from connections.figma.client import CONTENT_SCOPE, FileMeta
from connections.figma.errors import NotExportable
from connections.links import FileLink
from connections.models import Choice
from figma_tools.gate.passage import Passage, Route
from figma_tools.gate.rights import NotAllowed
from figma_tools.store import memory
from figma_tools.store.freshness import Check
from figma_tools.store.known import find_known, forget, note_check, start_knowing, update_known
from figma_tools.store.models import KnownFile

T = TypeVar("T")

CHECK_SECONDS = 10
REFUSALS = (NotFound, Forbidden, MissingScope, ReconnectNeeded)


class ReachedFile(ABC):
    def __init__(self, passage: Passage, link: FileLink, route: Route, others: Iterator[Route]) -> None:
        self.link = link
        self._passage = passage
        self._route = route
        self._others = others
        self._known = find_known(route.account, self.known_key)
        self._settled = False  # on the account
        self._check: Check | None = None
        self._gave_unconfirmed = False

    @property
    def known_key(self) -> str:
        """What has one version at the vendor, and so one check and one set of copies."""
        return self.link.key

    @abstractmethod
    def _fetch_meta(self) -> FileMeta: ...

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
                refused = isinstance(failure, REFUSALS) or follows_refusal(failure)
                if (refused and opens_file) or isinstance(failure, NotExportable):
                    self._lose_access(failure)
                elif self._check and self._check.failure and (isinstance(failure, NotFound) or (refused and tier == 1)):
                    self._withhold_copies(failure)  # without a check, nothing says that it isn't the file's refusal
                if self._settled or (self._known and self._known.checked_at and not refused):
                    self._settled = True
                    raise
                # "No such file" is what most of a member's accounts say of any one file, so it tells the least.
                if first_failure is None or isinstance(first_failure, NotFound):
                    first_failure, first = failure, (self._route, self._known)
                if not self._try_next_account():
                    (self._route, self._known), self._settled = first, True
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

    def _start_over(self, refusal: AICovenError) -> None:
        """With the next account that opens the file. Where there is none, the refusal stands."""
        if not self._try_next_account():
            raise refusal
        self._check, self._settled = None, False
        try:
            self.confirm()
        except NotFound:
            raise refusal from None

    def _try_next_account(self) -> bool:
        try:
            self._route = next(self._others)
        except (StopIteration, AICovenError):
            return False
        self._known = find_known(self._route.account, self.known_key)
        return True

    def _lose_access(self, refusal: AICovenError) -> None:
        self._withhold_copies(refusal)
        # The check needs another scope than the content, so it would go on confirming the copies.
        no_content = isinstance(refusal, MissingScope) and refusal.scope == CONTENT_SCOPE
        if no_content or isinstance(refusal, NotFound | Forbidden):
            forget(self._route.account, self.known_key)
            self._known = None

    def _withhold_copies(self, refusal: AICovenError) -> None:
        """A check that succeeds makes them good again. Until then not even an outage may bring them out."""
        if self._gave_unconfirmed:
            self._passage.trail.refusal = refusal
        if self._known:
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

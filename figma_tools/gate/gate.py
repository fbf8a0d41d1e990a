"""From a link to a file that the caller may read, or to the reason why not."""

from collections.abc import Callable, Iterator

from django.conf import settings
from django.utils import timezone

from aicoven.covens import allowances
from aicoven.covens.database import release_connection
from aicoven.covens.models import AuditEntry
from aicoven.errors import UnsupportedFile
from connections.figma.client import Listing
from connections.links import FileLink, ShortLink
from connections.models import Account, Choice, ChoiceKind, Vendor
from connections.zeplin.client import resolve_short_link
from figma_tools.gate.figma import FigmaFile
from figma_tools.gate.file import GatedFile
from figma_tools.gate.passage import CALL_SECONDS, Passage, Route, Trail
from figma_tools.gate.projects import Projects
from figma_tools.gate.reach import CHECK_SECONDS
from figma_tools.gate.rights import Caller, Rights, accounts_of, choices_for, not_chosen, not_connected
from figma_tools.gate.zeplin import open_zeplin
from figma_tools.store.known import find_known, known_files
from figma_tools.store.models import KnownFile

FILES: dict[str, Callable[[Passage, FileLink, Route, Iterator[Route]], GatedFile]] = {
    Vendor.FIGMA: FigmaFile,
    Vendor.ZEPLIN: open_zeplin,
}


class Gate:
    """Lasts for one call."""

    def __init__(self, caller: Caller, tool: str = "", *, seconds: float = CALL_SECONDS) -> None:
        self.caller = caller
        self._passage = Passage(caller, tool, seconds)
        self._projects = Projects(self._passage)

    @property
    def trail(self) -> Trail:
        return self._passage.trail

    def rights(self) -> Rights:
        """Read anew each time. Raises where the key, the run or the membership has ended."""
        return self._passage.rights()

    def admit(self) -> Rights:
        """Count this call against its key's rate."""
        rights = self.rights()
        self._passage.throttle("calls")
        return rights

    def throttle(self, what: str) -> None:
        """Count something other than a call against a rate of its own, as high as the key's."""
        self._passage.throttle(what)

    def vendors(self) -> set[str]:
        """Those at which an account serves the member here."""
        return {account.vendor for account in accounts_of(self.caller.member)}

    def open(self, link: FileLink | ShortLink) -> GatedFile:
        """Refuses a file that isn't chosen. It sends the vendor nothing about the file."""
        if isinstance(link, ShortLink):
            link = self._resolve(link)
        trail = self.trail
        trail.vendor, trail.file_key, trail.node_id = link.vendor, link.key, link.node_id or ""
        routes = self._routes_to(link)
        return FILES[link.vendor](self._passage, link, next(routes), routes)

    def open_figma(self, link: FileLink | ShortLink) -> FigmaFile:
        if (
            isinstance(link, FileLink)
            and link.vendor == Vendor.FIGMA
            and isinstance(file := self.open(link), FigmaFile)
        ):
            return file
        raise UnsupportedFile("This tool doesn't serve Zeplin. Use design_read, read_file or render_frame there.")

    def choices(self) -> list[Choice]:
        member = self.rights().member
        if not accounts_of(member):
            raise not_connected()
        return list(Choice.objects.filter(coven_id=member.coven_id).order_by("created_at", "key"))

    def last_known(self, keys: list[str]) -> dict[str, KnownFile]:
        """What the member's own accounts last learned of these files."""
        return known_files(accounts_of(self.caller.member), keys)

    def list_project(self, project: Choice) -> Listing:
        return self._projects.listing(project, self._accounts_at(project.vendor))

    def spend(self, what: str, *, limit: int) -> bool:
        """Take one of the run's `limit` turns at something. A call outside a run is a run of its own."""
        if not (run := self.caller.run):
            return True
        lifetime = (run.expires_at - timezone.now()).total_seconds()
        return allowances.take(f"run:{run.pk}:{what}"[:255], limit=limit, seconds=lifetime + 60)

    def refund(self, what: str) -> None:
        if run := self.caller.run:
            allowances.give_back(f"run:{run.pk}:{what}"[:255])

    def record(self, tool: str, outcome: str, *, seconds: float) -> AuditEntry:
        """Write the call's event."""
        caller, trail = self.caller, self.trail
        return AuditEntry.objects.create(
            action=AuditEntry.CALL,
            coven_id=caller.member.coven_id,
            user_id=caller.member.user_id,
            actor=caller.member.user.username,
            key_id=caller.key.pk if caller.key else None,
            key_name=caller.key.name if caller.key else "",
            run_id=caller.run_id,
            tool=tool,
            vendor=trail.vendor,
            source=trail.source,
            file_key=trail.file_key,
            node_id=trail.node_id,
            version=trail.version[:64],
            outcome=outcome,
            milliseconds=round(seconds * 1000),
            tier1_requests=trail.requests[1],
            tier2_requests=trail.requests[2],
            tier3_requests=trail.requests[3],
            saved_requests=trail.saved_requests,
        )

    def _resolve(self, link: ShortLink) -> FileLink:
        """Only Zeplin knows which project it is. It is asked without a token, and only where one could be read."""
        self.trail.vendor = link.vendor
        self._accounts_at(link.vendor)
        if not choices_for(self.rights().member, link.vendor, ""):
            raise not_chosen()
        release_connection()
        return resolve_short_link(settings.ZEPLIN_API_URL, link, timeout=self._passage.seconds_left(CHECK_SECONDS))

    def _accounts_at(self, vendor: str) -> list[Account]:
        if accounts := [account for account in accounts_of(self.caller.member) if account.vendor == vendor]:
            return accounts
        raise not_connected(Vendor(vendor).label)

    def _routes_to(self, link: FileLink) -> Iterator[Route]:
        accounts = self._accounts_at(link.vendor)
        choices = choices_for(self.caller.member, link.vendor, link.key)
        projects = [choice for choice in choices if link.vendor == Vendor.FIGMA and choice.kind == ChoiceKind.PROJECT]
        if own := next((choice for choice in choices if choice.key == link.key and choice not in projects), None):
            if len(accounts) > 1:
                accounts.sort(key=lambda account: _strangeness(find_known(account, link.key)))
            return (Route(account, own) for account in accounts)
        if projects:
            return self._projects.routes_to(link.key, projects, accounts)
        raise not_chosen()


def _strangeness(known: KnownFile | None) -> tuple[bool, bool]:
    """An account that has opened the file comes before one that has only tried."""
    return known is None, not (known and known.checked_at)

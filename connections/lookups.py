"""What the settings pages ask a vendor: whose token this is, and what a link is called. Never a design's content."""

from dataclasses import dataclass

from django.conf import settings
from django.views.decorators.debug import sensitive_variables

from aicoven.covens.allowances import throttle
from aicoven.covens.database import release_connection
from aicoven.covens.models import Membership
from aicoven.errors import AICovenError, InvalidRequest, MissingScope, NotConnected, NotFound, ProjectsNeedToken
from connections.access import serving_accounts
from connections.calls import call_figma, call_vendor, figma_client
from connections.credentials import Secret
from connections.figma.client import Person
from connections.links import VENDOR_NAMES, FileLink, Link, ProjectLink, ShortLink
from connections.models import Account, ChoiceKind, Vendor
from connections.refusals import TokenRefused
from connections.zeplin.client import ZeplinClient, resolve_short_link

MAX_LOOKUPS_PER_MINUTE = 120  # for each user


@dataclass(frozen=True)
class Candidate:
    """A file or project that one of a member's accounts has just opened."""

    link: FileLink | ProjectLink
    account: Account
    name: str
    folder: str = ""
    file_count: int | None = None

    @property
    def kind(self) -> ChoiceKind:
        return kind_of(self.link)

    @property
    def identity(self) -> dict[str, str]:
        """What tells its choice from a coven's others."""
        return {"vendor": self.link.vendor, "kind": self.kind, "key": self.link.key}


def kind_of(link: FileLink | ProjectLink) -> ChoiceKind:
    return ChoiceKind.FILE if isinstance(link, FileLink) and link.vendor == Vendor.FIGMA else ChoiceKind.PROJECT


def throttle_lookups(user_id: int) -> None:
    throttle(f"lookups:{user_id}", limit=MAX_LOOKUPS_PER_MINUTE, cause="That is a lot of links and tokens at once.")


@sensitive_variables()
def identify(vendor: str, token: str) -> Person:
    release_connection()
    try:
        return figma_client(Secret(token)).me() if vendor == Vendor.FIGMA else _zeplin_client(Secret(token)).me()
    except TokenRefused as exc:
        cause = "has expired. Create a new one" if exc.expired else "is invalid or was revoked. Check that it is whole"
        raise InvalidRequest(f"{VENDOR_NAMES[vendor]} says that this token {cause}, and paste it here.") from None
    except MissingScope as exc:
        raise InvalidRequest(f"This token lacks the {exc.scope} scope. Create one with the scopes listed.") from None


def look_up(member: Membership, link: Link) -> Candidate:
    """Through the first of the member's own serving accounts that opens it."""
    accounts = _accounts_for(member, link)
    throttle_lookups(member.user_id)
    if isinstance(link, ShortLink):
        release_connection()
        link = resolve_short_link(settings.ZEPLIN_API_URL, link)
    refusals = []
    for account in accounts:
        try:
            return _open(account, link)
        except AICovenError as exc:
            refusals.append(exc)
    # "Not shared" is what the other organisations' accounts say, so any other refusal tells more.
    raise min(refusals, key=lambda refusal: isinstance(refusal, NotFound))


def _accounts_for(member: Membership, link: Link) -> list[Account]:
    accounts = list(serving_accounts(member).filter(vendor=link.vendor))
    if not accounts:
        raise NotConnected(
            f"None of your {VENDOR_NAMES[link.vendor]} accounts serves in this coven, "
            "and you can choose only what your own account opens."
        )
    if isinstance(link, ProjectLink):
        accounts = [account for account in accounts if account.reaches_projects]
        if not accounts:
            raise ProjectsNeedToken
    return accounts


def _open(account: Account, link: FileLink | ProjectLink) -> Candidate:
    key = link.key
    if isinstance(link, ProjectLink):
        listing = call_figma(account, lambda figma: figma.folder_files(key), tier=2, subject=key)
        return Candidate(link, account, listing.name, file_count=len(listing.files))
    if link.vendor == Vendor.ZEPLIN:
        project = call_vendor(account, lambda secret: _zeplin_client(secret).project(key), tier=3, subject=key)
        return Candidate(FileLink(key, vendor=link.vendor), account, project.name)
    meta = call_figma(account, lambda figma: figma.meta(key), tier=3, subject=key)
    return Candidate(FileLink(key), account, meta.name, folder=meta.folder_name)


def _zeplin_client(secret: Secret) -> ZeplinClient:
    return ZeplinClient(settings.ZEPLIN_API_URL, secret.token)

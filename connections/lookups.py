"""What the settings pages ask a vendor: whose token this is, and what a link is called. Never a design's content."""

from dataclasses import dataclass

from django.conf import settings
from django.views.decorators.debug import sensitive_variables

from aicoven.covens.allowances import throttle
from aicoven.covens.database import release_connection
from aicoven.covens.models import Membership
from aicoven.errors import (
    AICovenError,
    InvalidRequest,
    MissingScope,
    NotConnected,
    NotFound,
    ProjectsNeedToken,
    RateLimited,
    Unreachable,
)
from connections.access import serving_accounts
from connections.calls import call_figma, call_vendor, figma_client
from connections.credentials import Secret
from connections.figma.client import Person
from connections.links import VENDOR_NAMES, FileLink, Link, ProjectLink, ShortLink
from connections.models import Account, ChoiceKind, Vendor
from connections.refusals import TokenRefused
from connections.zeplin.client import ZeplinClient, resolve_short_link

MAX_LOOKUPS_PER_MINUTE = 120  # for each user
PLAN_TOKENS = (
    "A plan access token is always refused here, as it belongs to no user: "
    "the server's operator can declare one with aicoven apply."
)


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
    except (RateLimited, Unreachable):
        raise
    except AICovenError as refusal:
        raise InvalidRequest(_why_unidentified(vendor, refusal)) from None


def _why_unidentified(vendor: str, refusal: AICovenError) -> str:
    name = VENDOR_NAMES[vendor]
    if isinstance(refusal, TokenRefused) and refusal.expired:
        return f"{name} says that this token has expired. Create a new one, and paste it here."
    if isinstance(refusal, TokenRefused):
        cause = f"{name} says that this token is invalid or was revoked. Check that it is whole, and paste it here."
    elif isinstance(refusal, MissingScope):
        cause = f"This token lacks the {refusal.scope} scope. Create one with the scopes listed."
    else:
        cause = f"{name} won't say whose token this is. Paste a personal access token."
    # Figma documents neither a plan token's prefix nor how /v1/me refuses one, so any of these may be that.
    return f"{cause} {PLAN_TOKENS}" if vendor == Vendor.FIGMA else cause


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
        return Candidate(link, account, listing.name or key, file_count=len(listing.files))
    if link.vendor == Vendor.ZEPLIN:
        project = call_vendor(account, lambda secret: _zeplin_client(secret).project(key), tier=3, subject=key)
        return Candidate(FileLink(key, vendor=link.vendor), account, project.name or key)
    meta = call_figma(account, lambda figma: figma.meta(key), tier=3, subject=key)
    return Candidate(FileLink(key), account, meta.name or key, folder=meta.folder_name)


def _zeplin_client(secret: Secret) -> ZeplinClient:
    return ZeplinClient(settings.ZEPLIN_API_URL, secret.token)

"""Short-lived links of ours. A token grants nothing by itself: it names a caller, who passes the gate at each use."""

import math
import time
from collections.abc import Mapping, Sequence
from typing import Any

from django.conf import settings
from django.core.exceptions import ObjectDoesNotExist
from django.core.signing import BadSignature, Signer
from django.http import HttpResponse
from django.urls import reverse
from django.utils.http import content_disposition_header

from aicoven.covens import allowances
from aicoven.covens.models import ApiKey, Membership
from aicoven.crypto import digest
from aicoven.errors import NotFound
from figma_tools.gate import Caller
from figma_tools.models import Run

LIFETIME_MINUTES = 15
RASTERS = frozenset({"image/png", "image/jpeg", "image/webp", "image/gif"})


class DeadLink(NotFound):
    def __init__(self) -> None:
        super().__init__(
            f"This link has ended or is incomplete. One lasts {LIFETIME_MINUTES} minutes: "
            "repeat the call that gave it to get another."
        )


def sign(caller: Caller, purpose: str, payload: Any) -> str:
    """The payload is JSON that the link's holder can read but not change."""
    expires_at = round(time.time() + LIFETIME_MINUTES * 60, 3)  # fine enough that each link has its own uses
    return _signer(purpose).sign_object([expires_at, ids_of(caller), payload], compress=True)


def address_of(route: str, **arguments: object) -> str:
    return settings.AICOVEN_URL + reverse(route, kwargs=arguments)


def redeem(token: str, purpose: str, *, uses: int) -> tuple[Caller, Any]:
    """Whom the link acts as, and its payload. Each use costs the vendor a check, so a link has only so many."""
    try:
        expires_at, ids, payload = _signer(purpose).unsign_object(token)
    except BadSignature:
        raise DeadLink from None
    if (seconds_left := expires_at - time.time()) <= 0 or not (caller := find_caller(ids)):
        raise DeadLink
    if not allowances.take(f"link:{digest(token)}", limit=uses, seconds=math.ceil(seconds_left)):
        raise NotFound(f"This link has had its {uses} uses. Repeat the call that gave it to get another.")
    return caller, payload


def ids_of(caller: Caller) -> list[str | None]:
    return [row.pk.hex if row else None for row in (caller.member, caller.key, caller.run)]


def find_caller(ids: Sequence[Any]) -> Caller | None:
    """None once the member, the key or the run is gone. The gate judges whether one that is still there has ended."""
    member_id, key_id, run_id = ids
    try:
        member = Membership.objects.select_related("coven", "user").get(pk=member_id)
        key = ApiKey.objects.get(pk=key_id) if key_id else None
        return Caller(member, key, Run.objects.get(pk=run_id) if run_id else None)
    except ObjectDoesNotExist:
        return None


def download_response(data: bytes, media_type: str, filename: str) -> HttpResponse:
    """Only a raster picture is shown in place. Anything else, an SVG above all, must never be a page of our origin."""
    headers: Mapping[str, str | None] = {
        "Cache-Control": "no-store",
        "Content-Disposition": content_disposition_header(media_type not in RASTERS, filename),
        "Content-Security-Policy": "default-src 'none'; sandbox",
        "Referrer-Policy": "no-referrer",
        "X-Content-Type-Options": "nosniff",
    }
    return HttpResponse(data, media_type, headers=headers)


def _signer(purpose: str) -> Signer:
    return Signer(sep="~", salt=f"aicoven.signed.{purpose}")

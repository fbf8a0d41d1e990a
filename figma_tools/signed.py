"""Short-lived links of ours. A token grants nothing by itself: it names a caller, who passes the gate at each use."""

import math
import time
from collections.abc import Mapping
from typing import Any

from django.conf import settings
from django.core.signing import BadSignature, Signer
from django.http import HttpResponse
from django.urls import reverse
from django.utils.http import content_disposition_header

from aicoven.covens import allowances
from aicoven.covens.models import ApiKey, Membership
from aicoven.crypto import digest
from aicoven.errors import NotFound, RateLimited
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
    ids = [row and row.pk.hex for row in (caller.member, caller.key, caller.run)]
    expires_at = int(time.time()) + LIFETIME_MINUTES * 60
    return _signer(purpose).sign_object([expires_at, *ids, payload], compress=True)


def address_of(route: str, **arguments: object) -> str:
    return settings.AICOVEN_URL + reverse(route, kwargs=arguments)


def redeem(token: str, purpose: str, *, uses: int) -> tuple[Caller, Any]:
    """Whom the link acts as, and its payload. Each use costs the vendor a check, so a link has only so many."""
    try:
        expires_at, member_id, key_id, run_id, payload = _signer(purpose).unsign_object(token)
    except BadSignature:
        raise DeadLink from None
    if (seconds_left := expires_at - time.time()) <= 0:
        raise DeadLink
    try:
        member = Membership.objects.select_related("coven", "user").get(pk=member_id)
        key = ApiKey.objects.get(pk=key_id) if key_id else None
        run = Run.objects.get(pk=run_id) if run_id else None
    except (Membership.DoesNotExist, ApiKey.DoesNotExist, Run.DoesNotExist):
        raise DeadLink from None
    if not allowances.take(f"link:{digest(token)}", limit=uses, seconds=math.ceil(seconds_left)):
        raise RateLimited(f"This link has had its {uses} uses. Repeat the call that gave it to get another.", 1)
    return Caller(member, key, run), payload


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

"""What the pages that connect an account share."""

from collections.abc import Mapping
from urllib.parse import urljoin
from uuid import UUID

from csp.decorators import csp_update
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render

from aicoven.covens.access import access_membership
from aicoven.covens.models import Membership
from aicoven.covens.names import isolated
from aicoven.covens.views.signed_in import SignedInRequest
from connections import actions, sign_in
from connections.models import Account


def render_with_sign_in(request: SignedInRequest, template: str, context: Mapping[str, object]) -> HttpResponse:
    """Browsers hold the redirect after a form to `form-action`, so a page with the button must allow Figma."""
    if not sign_in.is_offered():
        return render(request, template, context)
    allow_figma = csp_update({"form-action": [urljoin(sign_in.authorize_url(), "/")]})
    page = render(request, template, {**context, "offers_sign_in": True})
    allow_figma(lambda _: page)(request)  # the decorator marks the response that passes through it
    return page


def membership_to_serve(request: SignedInRequest) -> Membership | None:
    """Someone who sets out from a coven (`?coven=`) wants the account to serve there."""
    if "coven" not in request.GET:
        return None
    try:
        return access_membership(request.user, UUID(request.GET["coven"]))
    except ValueError:
        raise Http404 from None


def finish_connecting(request: SignedInRequest, account: Account, member: Membership | None) -> HttpResponse:
    connected = f"{account.get_vendor_display()} is connected as {isolated(account.handle)}"
    if not member:
        messages.success(request, f"{connected}.")
        return redirect("connections:apps")
    actions.serve_in(member, account)
    messages.success(request, f"{connected}, and serves in {isolated(member.coven.name)}.")
    return redirect("connections:coven", member.coven_id)

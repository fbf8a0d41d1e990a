"""The way to Figma's consent page, and back."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST

from aicoven.covens.views.signed_in import SignedInRequest
from aicoven.errors import AICovenError
from connections import actions, sign_in
from connections.access import access_account, accounts_of
from connections.views.connecting import finish_connecting, membership_to_serve

PURPOSE = "figma_sign_in_purpose"  # in the session: the account to replace and the membership to serve, if any


@require_POST
def begin_sign_in(request: SignedInRequest, account_id: UUID | None = None) -> HttpResponse:
    account = access_account(request.user, account_id) if account_id else None
    member = membership_to_serve(request)
    if not sign_in.is_offered():
        messages.error(request, "Sign In with Figma isn't set up on this server. Use a personal access token.")
        return redirect("connections:apps")
    request.session[PURPOSE] = [row and str(row.pk) for row in (account, member)]
    return redirect(sign_in.begin(request))


@require_GET
@never_cache
def finish_sign_in(request: SignedInRequest) -> HttpResponse:
    account_id, member_id = request.session.get(PURPOSE, (None, None))
    replacing = accounts_of(request.user).filter(pk=account_id).first()
    member = request.user.memberships.filter(pk=member_id).first()
    try:
        account = actions.connect_sign_in(request.user, sign_in.finish(request), replacing=replacing)
    except AICovenError as exc:
        messages.error(request, str(exc))
        return redirect("connections:coven", member.coven_id) if member else redirect("connections:apps")
    return finish_connecting(request, account, member)

"""Settings > Connected Apps."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods, require_safe

from aicoven.covens.models import Coven
from aicoven.covens.names import isolated
from aicoven.covens.views.signed_in import SignedInRequest
from aicoven.errors import AICovenError
from connections import actions, scopes, sign_in
from connections.access import access_account
from connections.forms import TokenForm
from connections.models import Account, Vendor
from connections.views.accounts import account_rows
from connections.views.connecting import finish_connecting, membership_to_serve, render_with_sign_in


@require_safe
def connected_apps(request: SignedInRequest) -> HttpResponse:
    rows = account_rows(request.user)
    context = {
        "figma_rows": [row for row in rows if row.account.vendor == Vendor.FIGMA],
        "zeplin_rows": [row for row in rows if row.account.vendor == Vendor.ZEPLIN],
        "covens": Coven.objects.filter(memberships__user=request.user).order_by("name"),
        "redirect_urls": sign_in.redirect_urls(),
        "sign_in_scopes": sign_in.requested_scopes(),
    }
    return render_with_sign_in(request, "connections/apps.html", context)


@sensitive_post_parameters()
@require_http_methods(["GET", "POST"])
@never_cache
def add_token(request: SignedInRequest, vendor: str) -> HttpResponse:
    return _token_page(request, Vendor(vendor), replacing=None)


@sensitive_post_parameters()
@require_http_methods(["GET", "POST"])
@never_cache
def replace_token(request: SignedInRequest, account_id: UUID) -> HttpResponse:
    account = access_account(request.user, account_id)
    return _token_page(request, Vendor(account.vendor), replacing=account)


def _token_page(request: SignedInRequest, vendor: Vendor, *, replacing: Account | None) -> HttpResponse:
    member = membership_to_serve(request)
    form = TokenForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            account = actions.connect_token(request.user, vendor, form.cleaned_data["token"], replacing=replacing)
        except AICovenError as exc:
            form.add_error("token", str(exc))
        else:
            return finish_connecting(request, account, member)
    context = {
        "form": form,
        "vendor": vendor,
        "replacing": replacing,
        "coven": member and member.coven,
        "required_scopes": scopes.REQUIRED,
        "optional_scopes": scopes.OPTIONAL,
    }
    return render(request, "connections/token.html", context)


@require_http_methods(["GET", "POST"])
def disconnect(request: SignedInRequest, account_id: UUID) -> HttpResponse:
    account = access_account(request.user, account_id)
    if request.method == "POST":
        actions.disconnect_account(account)
        name = isolated(account.handle)
        messages.success(request, f"{name} is disconnected, and everything read through it is deleted.")
        return redirect("connections:apps")
    context = {
        "account": account,
        "plan": actions.plan_disconnection(account),
        "covens": Coven.objects.filter(memberships__connections__account=account).order_by("name"),
    }
    return render(request, "connections/disconnect.html", context)

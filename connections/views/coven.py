"""A coven's Connections: the member's accounts, the choices, and what agents can do."""

from uuid import UUID

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST, require_safe

from aicoven.covens.access import access_membership, access_ownership
from aicoven.covens.models import Level, Membership
from aicoven.covens.names import isolated
from aicoven.covens.views.signed_in import SignedInRequest
from aicoven.errors import AICovenError
from connections import actions
from connections.access import access_account, can_manage, can_set_agreement
from connections.forms import ChooseForm, LevelForm, SwitchForm
from connections.links import FileLink, ProjectLink
from connections.models import Account, Choice, ChoiceKind, Vendor
from connections.views.accounts import account_rows
from connections.views.connecting import render_with_sign_in


@require_safe
def coven_connections(request: SignedInRequest, coven_id: UUID) -> HttpResponse:
    return render_connections(request, access_membership(request.user, coven_id), ChooseForm())


def render_connections(
    request: SignedInRequest, member: Membership, form: ChooseForm, refusal: AICovenError | None = None
) -> HttpResponse:
    rows = [row for row in account_rows(request.user) if member.coven in row.covens or not row.account.source_name]
    serving = [row.account for row in rows if member.coven in row.covens]
    choices = sorted(member.coven.choices.all(), key=lambda choice: choice.name.casefold())
    listed = [(choice, _url_of(choice), _why_not_reached(choice, serving)) for choice in choices]
    context = {
        "member": member,
        "rows": rows,
        "serving": serving,
        "files": [row for row in listed if row[0].kind == ChoiceKind.FILE],
        "projects": [row for row in listed if row[0].kind == ChoiceKind.PROJECT],
        "form": form,
        "refusal": refusal,
        "can_manage": can_manage(member),
        "can_set_agreement": can_set_agreement(member),
    }
    return render_with_sign_in(request, "connections/coven.html", context)


def _url_of(choice: Choice) -> str:
    is_folder = choice.vendor == Vendor.FIGMA and choice.kind == ChoiceKind.PROJECT
    return (ProjectLink(choice.key) if is_folder else FileLink(choice.key, vendor=choice.vendor)).url


def _why_not_reached(choice: Choice, serving: list[Account]) -> str:
    accounts = [account for account in serving if account.vendor == choice.vendor]
    if not accounts:
        return f"None of your {Vendor(choice.vendor).label} accounts serves here."
    if choice.kind == ChoiceKind.PROJECT and not any(account.reaches_projects for account in accounts):
        return "Projects need a personal access token."
    return ""


@require_POST
def switch_account(request: SignedInRequest, coven_id: UUID, account_id: UUID) -> HttpResponse:
    member = access_membership(request.user, coven_id)
    account = access_account(request.user, account_id)
    if _switched_on(request):
        actions.serve_in(member, account)
        messages.success(request, f"{isolated(account.handle)} now serves in {isolated(member.coven.name)}.")
    else:
        actions.stop_serving(member, account)
        messages.success(request, f"{isolated(account.handle)} no longer serves in {isolated(member.coven.name)}.")
    return redirect("connections:coven", coven_id)


@require_POST
def set_level(request: SignedInRequest, coven_id: UUID) -> HttpResponse:
    owner = access_ownership(request.user, coven_id)
    form = LevelForm(request.POST)
    if not form.is_valid():
        raise BadRequest("The level is read or comment.")
    level = Level(form.cleaned_data["level"])
    actions.set_level(owner, level)
    messages.success(request, f"Agents can now {level.label.lower()}.")
    return redirect("connections:coven", coven_id)


@require_POST
def switch_agreement(request: SignedInRequest, coven_id: UUID) -> HttpResponse:
    agrees = _switched_on(request)
    actions.set_agreement(access_membership(request.user, coven_id), agrees=agrees)
    messages.success(request, f"Agents {'may now' if agrees else 'can no longer'} post comments as you in this coven.")
    return redirect("connections:coven", coven_id)


@require_POST
def switch_signing(request: SignedInRequest, coven_id: UUID) -> HttpResponse:
    signs = _switched_on(request)
    actions.set_signing(access_ownership(request.user, coven_id), signs=signs)
    messages.success(request, f"Agents' comments {'now' if signs else 'no longer'} say that an agent wrote them.")
    return redirect("connections:coven", coven_id)


def _switched_on(request: SignedInRequest) -> bool:
    form = SwitchForm(request.POST)
    return form.is_valid() and form.cleaned_data["on"]

"""Creating a coven, and its Settings page."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from aicoven.covens import actions
from aicoven.covens.access import access_membership, access_ownership, require_undeclared
from aicoven.covens.forms import CovenForm, DeleteCovenForm
from aicoven.covens.models import Membership
from aicoven.covens.names import isolated
from aicoven.covens.views.refusals import refusal_as_message
from aicoven.covens.views.signed_in import SignedInRequest


def create(request: SignedInRequest) -> HttpResponse:
    form = CovenForm(request.POST or None)
    if form.is_valid():
        member = actions.create_coven(form.cleaned_data["name"], user=request.user)
        return redirect("tools:overview", member.coven_id)
    return render(request, "covens/create.html", {"form": form})


@require_safe
def show_settings(request: SignedInRequest, coven_id: UUID) -> HttpResponse:
    return _settings_page(request, access_membership(request.user, coven_id))


@require_POST
def rename(request: SignedInRequest, coven_id: UUID) -> HttpResponse:
    owner = access_ownership(request.user, coven_id)
    require_undeclared(owner)
    form = CovenForm(request.POST)
    if not form.is_valid():
        return _settings_page(request, owner, renaming=form)
    actions.rename_coven(form.cleaned_data["name"], actor=owner)
    messages.success(request, "Saved the name.")
    return redirect("covens:settings", coven_id)


@require_POST
def delete(request: SignedInRequest, coven_id: UUID) -> HttpResponse:
    owner = access_ownership(request.user, coven_id)
    require_undeclared(owner)
    form = DeleteCovenForm(owner.coven, request.POST)
    if not form.is_valid():
        return _settings_page(request, owner, deleting=form)
    actions.delete_coven(actor=owner)
    messages.success(request, f"Deleted {isolated(owner.coven.name)}.")
    return redirect("tools:home")


@require_POST
def leave(request: SignedInRequest, coven_id: UUID) -> HttpResponse:
    member = access_membership(request.user, coven_id)
    with refusal_as_message(request):
        actions.leave_coven(member)
        messages.success(request, f"You left {isolated(member.coven.name)}.")
        return redirect("tools:home")
    return redirect("covens:settings", coven_id)


def _settings_page(
    request: SignedInRequest,
    member: Membership,
    *,
    renaming: CovenForm | None = None,
    deleting: DeleteCovenForm | None = None,
) -> HttpResponse:
    context = {
        "member": member,
        "renaming": renaming or CovenForm(initial={"name": member.coven.name}),
        "deleting": deleting or DeleteCovenForm(member.coven),
    }
    return render(request, "covens/settings.html", context)

"""An owner's changes to one member."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from aicoven.covens import actions
from aicoven.covens.access import access_fellow, access_ownership, require_undeclared
from aicoven.covens.forms import RoleForm
from aicoven.covens.names import isolated
from aicoven.covens.views.refusals import refusal_as_message
from aicoven.covens.views.signed_in import SignedInRequest


def manage(request: SignedInRequest, coven_id: UUID, member_id: UUID) -> HttpResponse:
    owner = access_ownership(request.user, coven_id)
    require_undeclared(owner)
    fellow = access_fellow(owner, member_id)
    form = RoleForm(request.POST or None, initial={"role": fellow.role})
    if form.is_valid():
        with refusal_as_message(request):
            actions.change_role(fellow, form.cleaned_data["role"], actor=owner)
            messages.success(request, f"Saved the role of {isolated(fellow.user.username)}.")
            return redirect("tools:members", coven_id)
    return render(request, "covens/member.html", {"member": owner, "fellow": fellow, "form": form})


@require_POST
def hand_over(request: SignedInRequest, coven_id: UUID, member_id: UUID) -> HttpResponse:
    owner = access_ownership(request.user, coven_id)
    fellow = access_fellow(owner, member_id)
    with refusal_as_message(request):
        actions.hand_over(fellow, actor=owner)
        messages.success(request, f"{isolated(fellow.user.username)} is now an owner, and you are a member.")
    return redirect("tools:members", coven_id)


@require_POST
def remove(request: SignedInRequest, coven_id: UUID, member_id: UUID) -> HttpResponse:
    owner = access_ownership(request.user, coven_id)
    fellow = access_fellow(owner, member_id)
    with refusal_as_message(request):
        actions.remove_member(fellow, actor=owner)
        messages.success(request, f"Removed {isolated(fellow.user.username)}. Their keys here have stopped working.")
    return redirect("tools:home") if fellow == owner else redirect("tools:members", coven_id)

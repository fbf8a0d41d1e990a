"""The pages about people that also show their accounts."""

from uuid import UUID

from django.contrib import messages
from django.contrib.auth import logout
from django.db.models import Prefetch
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from aicoven.covens import users
from aicoven.covens.access import access_membership
from aicoven.covens.forms import CurrentPasswordForm
from aicoven.covens.invitations import open_invitations
from aicoven.covens.views.refusals import refusal_as_message
from aicoven.covens.views.signed_in import SignedInRequest
from connections.access import accounts_of, can_manage
from connections.credentials import problem_of
from connections.models import Connection


@require_safe
def members(request: SignedInRequest, coven_id: UUID) -> HttpResponse:
    member = access_membership(request.user, coven_id)
    serving = Prefetch("connections", Connection.objects.select_related("account__credential").order_by("id"))
    fellows = member.coven.memberships.select_related("user").prefetch_related(serving)
    context = {
        "member": member,
        "can_manage": can_manage(member),
        "fellows": [
            (fellow, [(row.account, problem_of(row.account.credential)) for row in fellow.connections.all()])
            for fellow in fellows.order_by("-role", "user__username")
        ],
        "invitations": open_invitations().filter(coven=member.coven).order_by("created_at") if member.is_owner else [],
    }
    return render(request, "tools/members.html", context)


def delete_user(request: SignedInRequest) -> HttpResponse:
    plan, accounts = users.plan_departure(request.user), accounts_of(request.user)
    for account in accounts:
        if account.source_name:
            plan.obstacles.append(f"The operator declares {account.source_name} as yours. Ask them to take it out.")
    form = CurrentPasswordForm(request.user, request.POST or None)
    if not plan.obstacles and form.is_valid():
        with refusal_as_message(request):
            users.delete_user(request.user)
            logout(request)
            messages.success(request, "Your account is deleted.")
            return redirect("covens:sign_in")
    return render(request, "tools/delete_user.html", {"form": form, "plan": plan, "accounts": accounts})

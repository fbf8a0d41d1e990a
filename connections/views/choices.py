"""Choosing and removing files and projects. These are the only pages that look up a link which isn't chosen."""

from collections.abc import Callable
from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_POST

from aicoven.covens.access import access_membership
from aicoven.covens.models import Membership
from aicoven.covens.names import isolated
from aicoven.covens.views.signed_in import SignedInRequest
from aicoven.errors import AICovenError
from connections import actions
from connections.access import access_choice, require_manager
from connections.forms import ChooseForm
from connections.links import parse_link
from connections.lookups import look_up
from connections.views.coven import render_connections


@require_POST
def choose(request: SignedInRequest, coven_id: UUID) -> HttpResponse:
    return _with_link(request, coven_id, ChooseForm(request.POST), _choose)


@require_GET
def choose_confirm(request: SignedInRequest, coven_id: UUID) -> HttpResponse:
    return _with_link(request, coven_id, ChooseForm(request.GET), _ask_to_confirm)


def _with_link(
    request: SignedInRequest,
    coven_id: UUID,
    form: ChooseForm,
    answer: Callable[[SignedInRequest, Membership, str], HttpResponse],
) -> HttpResponse:
    """A refusal stands beside the link on the Connections page, where whatever mends it is at hand."""
    owner = access_membership(request.user, coven_id)
    require_manager(owner)
    if not form.is_valid():
        return render_connections(request, owner, form)
    try:
        return answer(request, owner, form.cleaned_data["link"])
    except AICovenError as exc:
        form.add_error("link", str(exc))
        return render_connections(request, owner, form, refusal=exc)


def _choose(request: SignedInRequest, owner: Membership, link: str) -> HttpResponse:
    choice = actions.choose(owner, link)
    chosen = f"the {choice.kind} “{isolated(choice.name)}”"
    messages.success(request, f"Agents in {isolated(owner.coven.name)} can now reach {chosen}.")
    return redirect("connections:coven", owner.coven_id)


def _ask_to_confirm(request: SignedInRequest, owner: Membership, link: str) -> HttpResponse:
    """An agent may have supplied the link, so the owner sees the vendor's name for it and never the link's own."""
    candidate = look_up(owner, parse_link(link))
    is_chosen = owner.coven.choices.filter(**candidate.identity).exists()
    context = {"member": owner, "candidate": candidate, "is_chosen": is_chosen}
    return render(request, "connections/choose_confirm.html", context)


@require_POST
def remove_choice(request: SignedInRequest, coven_id: UUID, choice_id: UUID) -> HttpResponse:
    member = access_membership(request.user, coven_id)
    choice = access_choice(member, choice_id)
    actions.remove_choice(choice, actor=member)
    messages.success(request, f"The {choice.kind} “{isolated(choice.name)}” is no longer chosen.")
    return redirect("connections:coven", coven_id)

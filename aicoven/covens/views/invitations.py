from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from aicoven.covens import invitations, mail
from aicoven.covens.access import access_invitation, access_ownership, require_undeclared
from aicoven.covens.forms import InvitationForm, RegistrationForm
from aicoven.covens.models import Invitation
from aicoven.covens.views.refusals import dead_link, refusal_as_message
from aicoven.covens.views.sign_in import sign_in_as
from aicoven.covens.views.signed_in import SignedInRequest
from aicoven.errors import NotFound


@never_cache
def invite(request: SignedInRequest, coven_id: UUID) -> HttpResponse:
    owner = access_ownership(request.user, coven_id)
    require_undeclared(owner)
    form = InvitationForm(request.POST or None)
    form.fields["email"].help_text = (
        "We’ll mail the link to this address."
        if mail.can_send_mail()
        else "Only a reminder of who it is for: this server sends no mail, so you pass the link on yourself."
    )
    if form.is_valid():
        with refusal_as_message(request):
            invitation, link = invitations.invite(form.cleaned_data["role"], form.cleaned_data["email"], actor=owner)
            if invitation.email and mail.can_send_mail():
                _mail(request, invitation, link)
            return render(request, "covens/invited.html", {"member": owner, "invitation": invitation, "link": link})
    return render(request, "covens/invite.html", {"member": owner, "form": form})


@require_POST
def withdraw(request: SignedInRequest, coven_id: UUID, invitation_id: UUID) -> HttpResponse:
    owner = access_ownership(request.user, coven_id)
    invitations.withdraw_invitation(access_invitation(owner, invitation_id), actor=owner)
    messages.success(request, "Withdrew the invitation. Its link no longer works.")
    return redirect("tools:members", coven_id)


@login_not_required
@never_cache
def join(request: HttpRequest, token: str) -> HttpResponse:
    """Opening the link changes nothing, since mail scanners and chat previews open links too."""
    try:
        invitation = invitations.find_invitation(token)
        if isinstance(request.user, User):
            return _join_as(request, invitation, request.user)
        return _register_and_join(request, invitation)
    except NotFound as gone:
        return dead_link(request, str(gone))


def _join_as(request: HttpRequest, invitation: Invitation, user: User) -> HttpResponse:
    if request.method != "POST":
        already = invitation.coven.memberships.filter(user=user).exists()
        return render(request, "registration/join.html", {"invitation": invitation, "already": already})
    invitations.accept_invitation(invitation, user)
    return redirect("tools:overview", invitation.coven_id)


def _register_and_join(request: HttpRequest, invitation: Invitation) -> HttpResponse:
    form = RegistrationForm(request.POST or None, initial={"email": invitation.email})
    if form.is_valid() and (user := form.register(invitation)):
        sign_in_as(request, user)
        return redirect("tools:overview", invitation.coven_id)
    return render(request, "registration/join.html", {"invitation": invitation, "form": form})


def _mail(request: HttpRequest, invitation: Invitation, link: str) -> None:
    if mail.send_invitation(invitation, link):
        messages.success(request, f"Mailed the link to {invitation.email}.")
    else:
        messages.warning(request, "The mail server didn’t take the message. Pass the link on yourself.")

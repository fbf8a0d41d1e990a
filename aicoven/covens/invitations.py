"""Invitations: a link that works once, expires, and is stored as a digest."""

from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from aicoven import crypto
from aicoven.covens.access import lock_coven, lock_ownership
from aicoven.covens.allowances import throttle
from aicoven.covens.audit import record_change
from aicoven.covens.models import Invitation, Membership, Role
from aicoven.errors import NotFound

LIFETIME = timedelta(days=7)
MAX_PER_HOUR = 100  # for each user, since an invitation can send mail
GONE = "This invitation has been used, was withdrawn or has expired. Ask an owner of the coven for a new one."


@transaction.atomic
def invite(role: Role, email: str, *, actor: Membership) -> tuple[Invitation, str]:
    """The invitation and its link, which can't be had again."""
    actor = lock_ownership(actor)
    throttle(f"invite:{actor.user_id}", limit=MAX_PER_HOUR, seconds=3600, cause="That is too many invitations.")
    token = crypto.generate_token()
    invitation = actor.coven.invitations.create(
        invited_by=actor, role=role, email=email, digest=crypto.digest(token), expires_at=timezone.now() + LIFETIME
    )
    record_change("invitation.created", coven=actor.coven, user=actor.user, role=role, email=email)
    return invitation, settings.AICOVEN_URL + reverse("covens:join", args=[token])


@transaction.atomic
def withdraw_invitation(invitation: Invitation, *, actor: Membership) -> None:
    invitation.delete()
    record_change("invitation.withdrawn", coven=actor.coven, user=actor.user, email=invitation.email)


def open_invitations() -> QuerySet[Invitation]:
    return Invitation.objects.filter(expires_at__gt=timezone.now()).select_related("coven", "invited_by__user")


def find_invitation(token: str) -> Invitation:
    for invitation in open_invitations().filter(digest=crypto.digest(token)):
        return invitation
    raise NotFound(GONE)


@transaction.atomic
def accept_invitation(invitation: Invitation, user: User) -> None:
    """Someone who is a member already keeps their role, and leaves the link for the person it was meant for."""
    lock_coven(invitation.coven_id)
    if invitation.coven.memberships.filter(user=user).exists():
        return
    deleted, _ = open_invitations().filter(pk=invitation.pk).delete()
    if not deleted:
        raise NotFound(GONE)
    invitation.coven.memberships.create(user=user, role=invitation.role)
    inviter = invitation.invited_by.user.username
    record_change("member.joined", coven=invitation.coven, user=user, role=invitation.role, invited_by=inviter)


def prune_invitations() -> None:
    Invitation.objects.filter(expires_at__lte=timezone.now()).delete()

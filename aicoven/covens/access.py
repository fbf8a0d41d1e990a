"""Who may act in a coven. Missing and not-yours give the same 404."""

from uuid import UUID

from django.contrib.auth.models import AnonymousUser, User
from django.core.exceptions import PermissionDenied
from django.shortcuts import get_object_or_404

from aicoven.covens.models import Membership


def access_membership(user: User | AnonymousUser, coven_id: UUID) -> Membership:
    return get_object_or_404(Membership.objects.select_related("coven", "user"), user_id=user.pk, coven_id=coven_id)


def access_ownership(user: User | AnonymousUser, coven_id: UUID) -> Membership:
    member = access_membership(user, coven_id)
    if not member.is_owner:
        raise PermissionDenied("Only an owner of this coven can do that.")
    return member


def require_undeclared(member: Membership) -> None:
    if member.coven.declared:
        raise PermissionDenied("The operator declares this coven in a file, so it can be changed only there.")

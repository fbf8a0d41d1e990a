"""Changes to covens and their members. Each takes the coven's lock, so that a coven always keeps an owner."""

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.crypto import get_random_string
from django.utils.text import slugify

from aicoven.covens.access import lock_membership, lock_ownership, require_undeclared
from aicoven.covens.activity import forget_the_deleted_soon
from aicoven.covens.audit import record_change
from aicoven.covens.models import Coven, Membership, Role
from aicoven.covens.names import isolated
from aicoven.errors import InvalidRequest, NotFound


@transaction.atomic
def create_coven(name: str, *, user: User) -> Membership:
    # The random end keeps plain slugs free for the operator's file, and reveals nothing of other people's covens.
    slug = f"{slugify(name)[:48] or 'coven'}-{get_random_string(8, 'abcdefghjkmnpqrstuvwxyz23456789')}"
    coven = Coven.objects.create(name=name, slug=slug)
    record_change("coven.created", coven=coven, user=user, name=name)
    return Membership.objects.create(coven=coven, user=user, role=Role.OWNER)


@transaction.atomic
def rename_coven(name: str, *, actor: Membership) -> None:
    coven = lock_ownership(actor).coven
    if name != coven.name:
        Coven.objects.filter(pk=coven.pk).update(name=name)
        record_change("coven.renamed", coven=coven, user=actor.user, name=name, was=coven.name)


@transaction.atomic
def delete_coven(*, actor: Membership) -> None:
    coven = lock_ownership(actor).coven
    record_change("coven.deleted", coven=None, user=actor.user, name=coven.name)
    coven.delete()
    forget_the_deleted_soon()


@transaction.atomic
def change_role(member: Membership, role: Role, *, actor: Membership) -> None:
    member = _reread(member, lock_ownership(actor))
    if member.role == role:
        return
    if role == Role.MEMBER:
        _require_another_owner(member)
        member.invitations.all().delete()
    Membership.objects.filter(pk=member.pk).update(role=role)
    record_change("member.role_changed", coven=actor.coven, user=actor.user, member=member.user.username, role=role)


@transaction.atomic
def hand_over(member: Membership, *, actor: Membership) -> None:
    if member == actor:
        raise InvalidRequest("Choose another member to hand the coven over to.")
    change_role(member, Role.OWNER, actor=actor)
    change_role(actor, Role.MEMBER, actor=actor)


@transaction.atomic
def remove_member(member: Membership, *, actor: Membership) -> None:
    _end_membership(_reread(member, lock_ownership(actor)), "member.removed", actor=actor)


@transaction.atomic
def leave_coven(member: Membership) -> None:
    member = lock_membership(member)
    require_undeclared(member)
    _end_membership(member, "member.left", actor=member)


@transaction.atomic
def allow_loops(member: Membership, allowed: bool) -> None:
    if Membership.objects.filter(pk=member.pk).exclude(allows_loops=allowed).update(allows_loops=allowed):
        record_change("loops.allowed" if allowed else "loops.stopped", coven=member.coven, user=member.user)


def _end_membership(member: Membership, action: str, *, actor: Membership) -> None:
    """Keys, grants, runs, connections and open invitations all hang from the membership, and go with it."""
    _require_another_owner(member)
    record_change(action, coven=actor.coven, user=actor.user, member=member.user.username)
    member.delete()


def _reread(member: Membership, actor: Membership) -> Membership:
    for current in actor.coven.memberships.select_related("user", "coven").filter(pk=member.pk):
        return current
    raise NotFound(f"{isolated(member.user.username)} is no longer a member of this coven.")


def _require_another_owner(member: Membership) -> None:
    if not member.coven.memberships.filter(role=Role.OWNER).exclude(pk=member.pk).exists():
        raise InvalidRequest(
            f"{isolated(member.coven.name)} needs an owner. Make another member an owner first, or delete the coven."
        )

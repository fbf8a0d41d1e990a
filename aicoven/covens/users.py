"""Changes to a user's own account."""

from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Count, Q

from aicoven.covens import actions
from aicoven.covens.access import lock_coven
from aicoven.covens.activity import forget_the_deleted_soon
from aicoven.covens.audit import record_change
from aicoven.covens.models import AuditEntry, Membership, Role
from aicoven.covens.names import isolated
from aicoven.errors import InvalidRequest


@dataclass(frozen=True)
class Departure:
    """What deleting a user would do to each of their covens."""

    left: list[Membership]
    deleted: list[Membership]  # nobody else is in them
    obstacles: list[str]


def plan_departure(user: User) -> Departure:
    plan = Departure([], [], [])
    memberships = user.memberships.select_related("coven", "user").annotate(
        members=Count("coven__memberships"),
        owners=Count("coven__memberships", filter=Q(coven__memberships__role=Role.OWNER)),
    )
    for member in memberships.order_by("coven__name"):
        name = isolated(member.coven.name)
        if member.coven.declared:
            plan.obstacles.append(f"The operator declares you in {name}. Ask them to take you out.")
        elif member.members == 1:
            plan.deleted.append(member)
        elif member.is_owner and member.owners == 1:
            plan.obstacles.append(f"You are the only owner of {name}. Hand it over or delete it.")
        else:
            plan.left.append(member)
    return plan


@transaction.atomic
def delete_user(user: User) -> None:
    for coven_id in user.memberships.order_by("coven_id").values_list("coven_id", flat=True):
        lock_coven(coven_id)
    plan = plan_departure(user)
    if plan.obstacles:
        raise InvalidRequest(" ".join(plan.obstacles))
    for member in plan.left:
        actions.leave_coven(member)
    for member in plan.deleted:
        actions.delete_coven(actor=member)
    AuditEntry.objects.filter(user=user, coven=None).delete()
    record_change("user.deleted", coven=None, user=None)
    user.delete()
    forget_the_deleted_soon()


@transaction.atomic
def change_email(user: User, email: str) -> None:
    User.objects.filter(pk=user.pk).update(email=email)
    record_change("email.changed", coven=None, user=user)

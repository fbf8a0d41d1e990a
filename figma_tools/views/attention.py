"""Accounts that can't be used, flagged on every coven that they serve."""

from collections.abc import Sequence

from django.db.models import Q

from aicoven.covens.models import Membership
from connections.credentials import problem_of
from connections.models import Connection


def ailing_connections(viewers: Sequence[Membership]) -> list[tuple[Connection, str]]:
    """Each with its problem. An owner is told of every member's, and a member of their own."""
    owned = [viewer.coven_id for viewer in viewers if viewer.is_owner]
    connections = Connection.objects.filter(Q(member__in=viewers) | Q(member__coven__in=owned))
    return [
        (connection, problem)
        for connection in connections.select_related("member__user", "account__credential").order_by("id")
        if (problem := problem_of(connection.account.credential))
    ]

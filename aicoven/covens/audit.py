from django.contrib.auth.models import User

from aicoven.covens.models import AuditEntry, Coven


def record_change(action: str, *, coven: Coven | None, user: User | None, **detail: str | int | bool | None) -> None:
    """Call inside the change's transaction. No coven means the user's own settings; no user means the operator."""
    AuditEntry.objects.create(action=action, coven=coven, user=user, actor=user.username if user else "", detail=detail)

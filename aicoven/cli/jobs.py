"""The work that the job worker repeats."""

from datetime import timedelta

from django.core.management import call_command
from django.utils import timezone
from django_q.models import Schedule, Task

from aicoven.covens.models import Lease
from connections.models import Cooldown
from figma_tools.models import Run

MINUTES_BETWEEN = {
    "connections.jobs.renew_sign_ins": 60,
    "figma_tools.linked.jobs.resume_imports": 1,
    "figma_tools.store.upkeep.prune_store": 10,
    "aicoven.covens.allowances.prune_counters": 60,
    "aicoven.covens.activity.prune_entries": 60,
    "figma_tools.oauth.grants.prune_oauth": 60,
    "aicoven.cli.jobs.prune_expired": 60,
}
NAME_PREFIX = "aicoven:"
KEEP_TASKS = timedelta(days=7)
KEEP_EXPIRED_RUNS = timedelta(days=1)  # so that a late call is told that its run expired


def install_schedules() -> None:
    names = {NAME_PREFIX + function: function for function in MINUTES_BETWEEN}
    Schedule.objects.filter(name__startswith=NAME_PREFIX).exclude(name__in=names).delete()
    for name, function in names.items():
        timing = {"schedule_type": Schedule.MINUTES, "minutes": MINUTES_BETWEEN[function]}
        Schedule.objects.update_or_create(name=name, defaults={"func": function, **timing})


def prune_expired() -> None:
    now = timezone.now()
    call_command("clearsessions")
    Run.objects.filter(expires_at__lt=now - KEEP_EXPIRED_RUNS).delete()
    Cooldown.objects.filter(until__lt=now).delete()
    Lease.objects.filter(expires_at__lt=now - timedelta(hours=1)).delete()
    Task.objects.filter(stopped__lt=now - KEEP_TASKS).delete()

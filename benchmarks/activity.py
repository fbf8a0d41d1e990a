"""The Activity and Usage pages of a coven with a million entries, timed in process.

python -m benchmarks.activity [ENTRIES]
"""

import os
import random
import statistics
import sys
import time
import uuid
from collections.abc import Callable
from datetime import timedelta
from functools import partial

import django

from benchmarks.harness import installation

DAYS = 90
MEMBERS = 20
FILES = 200
CALLS_A_RUN = 20
ROUNDS = 5
RARE = "Rare0000000000000000000"


def fill(count: int):
    """Skewed, as real use is. The last member, their key, one tool and one file appear only in the oldest entry."""
    from django.contrib.auth.models import User
    from django.db import connection, transaction
    from django.utils import timezone

    from aicoven.covens.actions import create_coven
    from aicoven.covens.keys import create_key
    from aicoven.covens.models import AuditEntry

    owner = create_coven("Busy", user=User.objects.create_user("owner"))
    others = [owner.coven.memberships.create(user=User.objects.create_user(f"member{n}")) for n in range(MEMBERS - 1)]
    keys = [create_key(member, name="Agent")[0] for member in (owner, *others)]
    dice, began, step = random.Random(1), timezone.now() - timedelta(days=DAYS), timedelta(days=DAYS) / count

    def entry(number: int, key, run: uuid.UUID, **fields: object) -> AuditEntry:
        usual = {
            "tool": dice.choices(["design_read", "render_frame", "list_files"], [8, 1, 1])[0],
            "file_key": f"File{int(dice.random() ** 3 * FILES):018}",
            "outcome": dice.choices(["ok", "not_chosen"], [98, 2])[0],
        }
        who = {"coven": owner.coven, "user": key.member.user, "actor": key.member.user.username, "key_id": key.pk}
        at = began + number * step
        return AuditEntry(action=AuditEntry.CALL, at=at, run_id=run, tier3_requests=1, **who, **usual | fields)

    with transaction.atomic():
        oldest = entry(0, keys[-1], uuid.uuid4(), tool="add_comment", file_key=RARE, outcome="read_only")
        oldest.save()
        for first in range(1, count, CALLS_A_RUN):
            key, run = keys[int(dice.random() ** 3 * (MEMBERS - 1))], uuid.uuid4()
            AuditEntry.objects.bulk_create(entry(first + call, key, run) for call in range(CALLS_A_RUN))
    if connection.vendor == "postgresql":
        connection.cursor().execute("ANALYZE")  # as autovacuum would have by now
    return owner, keys[-1], oldest


def report(label: str, action: Callable[[], object], rounds: int = ROUNDS) -> None:
    times = []
    for _ in range(rounds):
        wall, cpu = time.perf_counter(), time.process_time()
        action()
        times.append((time.perf_counter() - wall, time.process_time() - cpu))
    wall, cpu = (1000 * statistics.median(column) for column in zip(*times, strict=True))
    print(f"{label:<46}{wall:>9.0f}{cpu:>9.0f}", flush=True)


def measure(owner, rare_key, oldest) -> None:
    from django.test import Client

    from aicoven.covens.actions import delete_coven
    from aicoven.covens.activity import forget_the_deleted

    def get(client: Client, page: str) -> int:
        response = client.get(f"/covens/{owner.coven_id}/{page}")
        assert response.status_code == 200, (page, response.status_code)
        return sum(map(len, response))

    owners, members = Client(SERVER_NAME="localhost"), Client(SERVER_NAME="localhost")
    owners.force_login(owner.user)
    members.force_login(rare_key.member.user)
    owners.get("/")
    print(f"{'Median, in ms':<46}{'wall':>9}{'CPU':>9}")
    report("Usage, when no day has been added up yet", partial(get, owners, "usage/"), 1)
    pages = {
        "Usage, 90 days": "usage/?days=90",
        "Overview": "",
        "Activity": "activity/",
        "  near its last page": f"activity/?before={oldest.pk + 100}",
        "  an early day": f"activity/?until={oldest.at.date()}",
        "  changes of settings": "activity/?tool=changes",
        "  any refusal": "activity/?outcome=refused",
        "  a rare outcome": "activity/?outcome=read_only",
        "  a rare tool": "activity/?tool=add_comment",
        "  a rare file": f"activity/?file={RARE}",
        "  a rare key": f"activity/?key={rare_key.pk}",
        "  a rare member": f"activity/?user={rare_key.member.user_id}",
        "  a rare tool, the busiest member": f"activity/?tool=add_comment&user={owner.user_id}",
        "  the commonest tool, a rare member": f"activity/?tool=design_read&user={rare_key.member.user_id}",
        "  the commonest tool, a rare file": f"activity/?tool=design_read&file={RARE}",
        "  the commonest tool, a rare outcome": "activity/?tool=design_read&outcome=read_only",
        "A run": f"activity/runs/{oldest.run_id}/",
    }
    for label, page in pages.items():
        report(label, partial(get, owners, page))
    report("Activity, as a member with one call", partial(get, members, "activity/"))
    report("Overview, as that member", partial(get, members, ""))
    report("Export of everything", partial(get, owners, "activity/export/"), 1)
    report("Deleting the coven", partial(delete_coven, actor=owner), 1)
    report("  and the job that then removes its entries", forget_the_deleted, 1)


def main(count: int) -> None:
    with installation() as place:
        place.run("migrate")
        environment = place.environment
        os.environ.clear()
        os.environ.update(environment, DJANGO_SETTINGS_MODULE="aicoven.settings")
        os.chdir(place.folder)  # which leaves the user's .env unread
        django.setup()
        print(f"{count:,} entries over {DAYS} days, on {django.db.connection.vendor}")
        measure(*fill(count))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)

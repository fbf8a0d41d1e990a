"""`aicoven doctor`: one line for each finding, and status 1 if any needs mending."""

import shutil
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from urllib.parse import urlsplit

from django.conf import settings
from django.core import checks
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection

from aicoven import environment
from aicoven.cli.startup import load_django, prepare_database
from aicoven.errors import AICovenError, OperatorError
from aicoven.logs import hide_secrets

WORKER_SECONDS = 5
LOW_DISK_BYTES = 2**30


class Verdict(StrEnum):
    OK = "ok"
    NOTE = "note"
    FAULT = "FAULT"


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    text: str


def doctor() -> None:
    load_django()
    healthy = [_report("Settings", _settings), _report("Storage", _storage), _report("Database", _database)]
    if healthy[-1]:
        healthy += [_report("Keys", _keys), _report("Worker", _worker), _report("Accounts", _accounts)]
    sys.exit(0 if all(healthy) else 1)


def _report(subject: str, check: Callable[[], Iterator[Finding]]) -> bool:
    try:
        findings = list(check())
    except (OperatorError, AICovenError) as exc:
        findings = [Finding(Verdict.FAULT, str(exc))]
    for finding in findings:
        print(f"{finding.verdict:<6}{subject:<10}{finding.text}", flush=True)
    return all(finding.verdict != Verdict.FAULT for finding in findings)


def _settings() -> Iterator[Finding]:
    url = urlsplit(settings.AICOVEN_URL)
    yield Finding(Verdict.OK, f"The address is {settings.AICOVEN_URL}.")
    if url.scheme != "https" and url.hostname not in ("localhost", "127.0.0.1", "::1"):
        yield Finding(Verdict.FAULT, "AICOVEN_URL is plain http, so passwords and keys cross the network unencrypted.")
    if settings.DEBUG:
        yield Finding(Verdict.FAULT, "AICOVEN_DEBUG is on, so error pages show the server's insides.")
    if bool(settings.FIGMA_CLIENT_ID) != bool(settings.FIGMA_CLIENT_SECRET):
        yield Finding(Verdict.FAULT, "Sign In with Figma needs both FIGMA_CLIENT_ID and FIGMA_CLIENT_SECRET.")
    if connection.vendor == "postgresql":
        for name in ("AICOVEN_SECRET_KEY", "AICOVEN_ENCRYPTION_KEYS"):
            if not environment.text(name):
                yield Finding(Verdict.NOTE, f"{name} is unset. Hosts that share this database must share it too.")
    # The other checks are about the code, which no setting changes, and would import all of it.
    for message in checks.run_checks(tags=[checks.Tags.security], include_deployment_checks=url.scheme == "https"):
        yield Finding(Verdict.FAULT if message.is_serious() else Verdict.NOTE, f"{message.msg} ({message.id})")


def _storage() -> Iterator[Finding]:
    folder = settings.AICOVEN_DATA_DIR
    try:
        default_storage.delete(default_storage.save("doctor", ContentFile(b"doctor")))
    except Exception as exc:  # each backend has errors of its own
        raise OperatorError(f"Can't write to the storage: {hide_secrets(str(exc))}") from exc
    free = shutil.disk_usage(folder).free
    yield Finding(
        Verdict.OK if free > LOW_DISK_BYTES else Verdict.NOTE, f"Writable. {free >> 20:,} MB free in {folder}."
    )
    for path in sorted(folder.iterdir()):
        if path.is_file() and path.stat().st_mode & folder.stat().st_mode & 0o044:
            yield Finding(Verdict.FAULT, f"Other users can read {path}. Run chmod 600 on it.")


def _database() -> Iterator[Finding]:
    prepare_database()
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA quick_check(1)")
            if (damage := cursor.fetchone()[0]) != "ok":
                raise OperatorError(f"SQLite finds damage: {damage}. Restore a backup.")
    yield Finding(Verdict.OK, f"{connection.display_name} answers and is migrated.")


def _keys() -> Iterator[Finding]:
    from connections.encryption_keys import describe_lost_keys, keyring, tokens_by_key

    if lost := describe_lost_keys():
        raise OperatorError(lost)
    counts = tokens_by_key()
    yield Finding(Verdict.OK, f"Every stored token has its key ({counts.total()} stored).")
    if older := sum(counts[key_id] for key_id in keyring().ids[1:]):
        yield Finding(Verdict.NOTE, f"An older key still encrypts {older} of them. Run `aicoven rotate-keys`.")


def _worker() -> Iterator[Finding]:
    from django_q.tasks import async_task, result

    task, deadline = async_task("socket.gethostname"), time.monotonic() + WORKER_SECONDS
    while not (host := result(task)):
        if time.monotonic() > deadline:
            raise OperatorError(
                f"No job worker answered in {WORKER_SECONDS} seconds. It is stopped, busy, or has another "
                "AICOVEN_SECRET_KEY. Until one does, imports and renewals wait."
            )
        time.sleep(0.1)
    yield Finding(Verdict.OK, f"A job ran on {host}.")


def _accounts() -> Iterator[Finding]:
    from connections.config import sources_out_of_service
    from connections.models import Account

    faults = [Finding(Verdict.FAULT, fault) for fault in sources_out_of_service()]
    accounts = Account.objects.select_related("credential", "user").order_by("user__username")
    for account in accounts.exclude(credential__refusal=""):
        # A person's own account is that person's to mend, and their pages say so.
        verdict = Verdict.FAULT if account.source_name else Verdict.NOTE
        faults.append(Finding(verdict, f"{account.label!r} of {account.user.username}: {account.credential.refusal}"))
    yield from faults or [Finding(Verdict.OK, f"{accounts.count()} connected, and none was refused at its last use.")]

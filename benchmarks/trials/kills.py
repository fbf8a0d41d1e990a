"""kill -9 at the worst moments, and a disk that fills."""

import json
import os
import shutil
import subprocess
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from django.db import transaction

from benchmarks.harness import PROGRAM
from benchmarks.trials.stage import (
    FRAME,
    PATIENCE_SECONDS,
    Answer,
    Skipped,
    Stage,
    Tenant,
    require,
    require_named,
    require_ok,
    tally,
)
from connections import credentials
from connections.encryption_keys import keyring, tokens_by_key
from connections.models import Credential
from connections.sandbox import faults
from figma_tools.linked.models import Design, Status

LARGE_FILE_LAYERS = 50_000
ROTATED_TOKENS = 2000
IMPORT_SECONDS = 180
SPARE_DISK_BYTES = 64 * 2**20


def killed_in_a_fetch(stage: Stage) -> str:
    waits = []
    for moment in ("as Figma answers", "as the copy is written"):
        tenant = stage.tenant(layers=LARGE_FILE_LAYERS)
        with ThreadPoolExecutor(1) as pool:
            if moment == "as Figma answers":
                killed = _kill_at(stage, f"/v1/files/{tenant.file.key}/nodes")
                pool.submit(stage.read, tenant)
                require(killed.wait(PATIENCE_SECONDS), "The file was never fetched.")
            else:
                stored = set(stage.place.data.glob("store/*/*"))
                pool.submit(stage.read, tenant)
                _wait_until(lambda stored=stored: set(stage.place.data.glob("store/*/*")) - stored, "a copy appears")
                stage.kill()
        stage.restart()
        waits.append(f"{moment} ({stage.require_readable(tenant, f'After a kill {moment}').seconds:.1f} s)")
    _require_healthy(stage)
    return f"The next read was whole after a kill {' and '.join(waits)}."


def killed_in_an_import(stage: Stage) -> str:
    tenant = stage.tenant()
    killed = _kill_at(stage, f"/v1/images/{tenant.file.key}")
    linked = stage.send("POST", "/api/v1/designs", json.dumps({"link": tenant.link}).encode(), key=tenant.key)
    require_ok([linked], "Linking")
    require(killed.wait(PATIENCE_SECONDS), "The import never asked for a picture.")
    stage.restart()
    # The row is watched, since asking for the design would itself finish the import.
    began, row = time.monotonic(), Design.objects.filter(pk=linked.json["id"])
    while (status := row.get().status) != Status.READY:
        require(time.monotonic() - began < IMPORT_SECONDS, f"The import is still {status}.")
        time.sleep(1)
    waited, design = time.monotonic() - began, stage.send("GET", f"/api/v1/designs/{linked.json['id']}", key=tenant.key)
    require(tenant.marker in design.json["markdown"] and design.json["renders"], "The import is incomplete.")
    return f"The import finished by itself, with its picture, {waited:.0f} s after the restart."


def killed_in_a_refresh(stage: Stage) -> str:
    """Figma has ended the old token and the new one is lost with the process, which also held the lock."""
    tenant = stage.tenant(signed_in=True)
    stage.figma.expire(tenant.token)
    killed = _kill_at(stage, "*/refresh")
    stage.read(tenant)
    require(killed.wait(PATIENCE_SECONDS), "No refresh began.")
    stage.restart()
    answer = stage.require_readable(tenant, "After the kill")
    return f"The next read refreshed again and succeeded, in {answer.seconds:.1f} s."


def killed_in_a_rotation(stage: Stage) -> str:
    tenant, tokens = stage.tenant(signed_in=True), [stage.figma.issue_token() for _ in range(ROTATED_TOKENS)]
    with transaction.atomic():
        stored = {credentials.store_token(token).pk: token for token in tokens}
    rows, old_id = Credential.objects.filter(pk__in=stored), keyring().ids[0]

    with _refreshing(stage, tenant) as answers:
        with subprocess.Popen(
            [PROGRAM, "rotate-keys"], env=stage.place.environment, stdout=subprocess.DEVNULL
        ) as first:
            _wait_until(rows.exclude(sealed_token__startswith=old_id).exists, "the rotation begins")
            first.kill()
        left = rows.filter(sealed_token__startswith=old_id).count()
        require(left, "The rotation ended before the kill.")
        require(_opened(rows) == stored, "A token was lost in the kill.")
        stage.place.run("rotate-keys")
    require_ok(answers, "During the rotation")
    require(list(tokens_by_key()) == keyring().ids[:1], "An older key is still in use.")
    require(_opened(rows) == stored, "A token was lost in the rotation.")
    stage.restart()
    stage.require_readable(tenant, "After the rotation")
    rows.delete()
    return (
        f"Killed with {left:,} of {ROTATED_TOKENS:,} tokens to go: all still opened, and a second run finished. "
        f"{len(answers)} calls meanwhile, each after an expiry, all succeeded."
    )


def the_disk_fills(stage: Stage) -> str:
    """The data folder's disk. PostgreSQL's own is that server's affair."""
    tenant, answers = stage.tenant(layers=2000), []
    with _on_a_small_disk(stage):
        stage.require_readable(tenant, "Before the disk filled")
        ballast = stage.place.data / "ballast"
        with ballast.open("wb") as file:
            os.posix_fallocate(file.fileno(), 0, shutil.disk_usage(ballast).free)
        for edit in range(100):
            stage.figma.edit(tenant.file.key, FRAME, {"name": f"Edit {edit}."})
            answers.append(answer := stage.read(tenant))
            require(answer.outcome != "ok" or f"Edit {edit}." in answer.json["text"], "An old copy passed for current.")
        ballast.unlink()
        require_named(answers)
        stage.require_readable(tenant, "Once there was room")
        stage.restart()
        require("Edit 99." in stage.require_readable(tenant, "After a restart").json["text"], "The copy is old.")
        _require_healthy(stage)
    stage.forget_errors()  # a full disk is worth a traceback
    return f"While it was full: {tally(answers)}. With room again, and after a restart, all was well."


def _kill_at(stage: Stage, pattern: str) -> threading.Event:
    """Figma does what the request asks, and both servers die before they hear of it."""
    killed = threading.Event()

    def kill(answer: faults.Answer):
        stage.kill()
        killed.set()
        return answer()

    stage.figma.fail(pattern, faults.after_doing(kill))
    return killed


def _wait_until(condition, what: str) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        require(time.monotonic() < deadline, f"Gave up waiting until {what}.")
        time.sleep(0.001)


def _require_healthy(stage: Stage) -> None:
    doctor = stage.place.attempt("doctor")
    require(doctor.returncode == 0, f"The doctor finds fault:\n{doctor.stdout}{doctor.stderr}")


def _opened(rows) -> dict:
    return {row.pk: credentials.open_credential(row).token for row in rows.all()}


@contextmanager
def _refreshing(stage: Stage, tenant: Tenant) -> Iterator[list[Answer]]:
    """Calls one after another, each of which needs a refresh."""
    answers, done, [login] = [], threading.Event(), tenant.file.users

    def keep_calling() -> None:
        while not done.is_set():
            stage.figma.sign_in(login)  # which ends the token in use, and leaves its refresh token good
            answers.append(stage.call(tenant.key, "read_comments", link=tenant.file.link()))

    with ThreadPoolExecutor(1) as pool:
        calling = pool.submit(keep_calling)
        try:
            yield answers
        finally:
            done.set()
        calling.result()


@contextmanager
def _on_a_small_disk(stage: Stage) -> Iterator[None]:
    data, kept = stage.place.data, stage.place.folder / "kept"
    stage.stop()
    size = sum(path.stat().st_blocks * 512 for path in data.rglob("*")) + SPARE_DISK_BYTES
    shutil.copytree(data, kept)
    if subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={size}", "tmpfs", data], capture_output=True).returncode:
        raise Skipped("Mounting a small disk needs root, on Linux.")
    try:
        shutil.copytree(kept, data, dirs_exist_ok=True)
        stage.restart()
        yield
    finally:
        stage.stop()
        (data / "ballast").unlink(missing_ok=True)
        shutil.rmtree(kept)
        shutil.copytree(data, kept)
        subprocess.run(["umount", "--lazy", data], check=True)
        shutil.rmtree(data)
        kept.rename(data)

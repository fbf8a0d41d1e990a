"""Many calls at one moment."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from django.test import Client
from django.urls import reverse
from django.utils import timezone

from benchmarks.trials.stage import Answer, Stage, Tenant, require, require_ok, together
from connections.models import Credential
from connections.sandbox import faults

AT_AN_EXPIRY = 50
WAITING = 200
WAIT_SECONDS = 1
ALL_WITHIN_SECONDS = 3
PAGE_WITHIN_SECONDS = 1


def one_refresh_for_a_crowd(stage: Stage) -> str:
    for known in (True, False):
        tenant = stage.tenant(signed_in=True)
        stage.figma.expire(tenant.token)
        if known:
            Credential.objects.filter(accounts__user=tenant.owner.user).update(expires_at=timezone.now())
        stage.figma.log.clear()
        stage.figma.fail("*/refresh", faults.delay(0.3))  # so that the whole crowd arrives during it
        answers, _ = _at_once(_reader(stage, tenant), AT_AN_EXPIRY)
        require_ok(answers, "At an expired sign-in")
        refreshes = stage.figma.log.count("*/refresh")
        require(refreshes == 1, f"{refreshes} refreshes.")
    return f"{AT_AN_EXPIRY} calls, one refresh, no failure: with the expiry known, and with it learned from a refusal."


def a_crowd_waits_on_figma(stage: Stage) -> str:
    tenant, browser = stage.tenant(), Client()
    browser.force_login(tenant.owner.user)
    cookie = f"sessionid={browser.cookies['sessionid'].value}"
    page = reverse("connections:coven", args=[tenant.owner.coven_id])
    require_ok([stage.send("GET", page, Cookie=cookie) for _ in stage.servers], "The page")
    require_ok([_reader(stage, tenant)() for _ in stage.servers], "Before the crowd")

    stage.figma.log.clear()
    stage.figma.fail("*/comments", faults.delay(WAIT_SECONDS), times=None)
    pages, cpu = [], _cpu_seconds(stage)
    with ThreadPoolExecutor(1) as pool:
        crowd = pool.submit(_at_once, _reader(stage, tenant), WAITING)
        while not crowd.done():
            pages.append(stage.send("GET", page, Cookie=cookie))
            time.sleep(0.1)
    (answers, seconds), slowest = crowd.result(), max(page.seconds for page in pages)
    require_ok(answers + pages, "In the crowd")
    require(stage.figma.log.count("*/comments") == WAITING, "Not every call waited on Figma.")
    seen = (
        f"{WAITING} calls ended in {seconds:.2f} s. The slowest of {len(pages)} pages meanwhile took {slowest:.2f} s."
    )
    seen += f" The servers used {_cpu_seconds(stage) - cpu:.1f} s of CPU."
    require(seconds <= ALL_WITHIN_SECONDS and slowest <= PAGE_WITHIN_SECONDS, seen)
    return seen


def _cpu_seconds(stage: Stage) -> float:
    return sum(sum(process.cpu_times()[:2]) for server in stage.servers for process in server.family())


def _reader(stage: Stage, tenant: Tenant) -> Callable[[], Answer]:
    return lambda: stage.call(tenant.key, "read_comments", link=tenant.file.link())


def _at_once(call: Callable[[], Answer], count: int) -> tuple[list[Answer], float]:
    began = []
    start = threading.Barrier(count, action=lambda: began.append(time.monotonic()))

    def after_the_start(_: int) -> Answer:
        start.wait()
        return call()

    return together(after_the_start, range(count), count), time.monotonic() - began[0]

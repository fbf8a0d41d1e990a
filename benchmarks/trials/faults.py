"""Figma misbehaves on a fifth of its requests."""

import threading
from collections import Counter
from random import Random

from benchmarks.trials.stage import (
    FRAME,
    PATIENCE_SECONDS,
    Answer,
    Stage,
    Tenant,
    require,
    require_named,
    require_ok,
    tally,
    together,
)
from connections.models import Cooldown, Credential
from connections.sandbox import faults

CALLS = 1000
COVENS = 100  # a silence holds up every call that waits for the same file
CALLERS = 100
SHARE = 0.2
TOOLS = ["design_read", "read_file", "render_frame", "read_comments", "list_files", "add_comment"]


def figma_misbehaves(stage: Stage) -> str:
    tenants = [stage.tenant(signed_in=bool(at % 2)) for at in range(COVENS)]
    for tenant in tenants[1::4]:  # so that refreshes meet faults too
        stage.figma.expire(tenant.token)
    seeds = [stage.random.random() for _ in range(CALLS)]
    stage.figma.log.clear()
    struck = _misbehave(stage, tenants[0].token)
    batches = together(lambda seed: _call(stage, tenants, Random(seed)), seeds, CALLERS)
    answers, requests = [answer for batch in batches for answer in batch], len(stage.figma.log)
    stage.figma.clear_faults()

    require_named(answers)
    slowest = max(answer.seconds for answer in answers)
    require(slowest < PATIENCE_SECONDS, f"A call took {slowest:.0f} s.")
    outcomes = {answer.outcome for answer in answers}
    require(outcomes <= {"ok", "unreachable", "rate_limited", "unconfirmed"}, f"A fault was misread: {tally(answers)}.")
    require(not Credential.objects.exclude(refusal=""), "An account was marked dead.")
    posted = Counter(comment["message"] for tenant in tenants for comment in tenant.file.comments)
    require(posted and max(posted.values()) == 1, f"Comments were doubled: {posted.most_common(3)}")
    Cooldown.objects.all().delete()
    require_ok(together(stage.read, tenants, CALLERS), "Once Figma was well")
    return (
        f"{struck.total():,} of {requests:,} requests went wrong, in {len(struck)} ways: {tally(answers)}. The slowest "
        f"call took {slowest:.0f} s. No account marked dead; {len(posted)} comments, "
        "each sent again on failure, none doubled."
    )


def _misbehave(stage: Stage, token: str) -> Counter[str]:
    ways = {
        "429": faults.rate_limit(1),
        "500 that quotes a token": faults.error(500, f"Failed for {token}"),
        "503": faults.error(503),
        "HTML 502": faults.html(502),
        "HTML 403": faults.html(403),
        "HTML 200": faults.html(200),
        "cut": faults.cut(),
        "drip": faults.drip(0.5),
        "silence": faults.silence(),
        "hang-up": faults.hang_up(),
        "500 after doing it": faults.after_doing(faults.error(500)),
        "hang-up after doing it": faults.after_doing(faults.hang_up()),
    }
    struck, lock = Counter[str](), threading.Lock()

    def strike(answer: faults.Answer):
        with lock:
            name = stage.random.choice(list(ways))
            struck[name] += 1
        return ways[name](answer)

    stage.figma.fail("*", strike, times=None, probability=SHARE, seed=stage.random.getrandbits(32))
    return struck


def _call(stage: Stage, tenants: list[Tenant], random: Random) -> list[Answer]:
    tenant, tool = random.choice(tenants), random.choice(TOOLS)
    if random.random() < 0.3:  # or stored copies would spare Figma most of the requests
        stage.figma.edit(tenant.file.key, FRAME, {"name": f"Screen {random.random()}"})
    if tool == "list_files":
        return [stage.call(tenant.key, tool)]
    if tool != "add_comment":
        return [stage.call(tenant.key, tool, link=tenant.link)]
    message = f"Note {random.random()}"
    answers = [stage.call(tenant.key, tool, link=tenant.link, message=message)]
    if answers[0].outcome != "ok":  # as an agent would, whatever it was told
        answers.append(stage.call(tenant.key, tool, link=tenant.link, message=message))
    return answers

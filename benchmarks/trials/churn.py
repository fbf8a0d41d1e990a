"""Calls from many covens while their choices, levels, members and keys change."""

import re
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from random import Random

from django.contrib.auth.models import User
from django.db import connection

from aicoven.covens.actions import remove_member
from aicoven.covens.keys import create_key, find_key, revoke_key
from aicoven.covens.models import Level, Membership
from benchmarks.trials.stage import Answer, Stage, Tenant, require, require_named, tally, together
from connections import actions

CALLS = 10_000
COVENS = 20
CALLERS = 16
SECONDS_BETWEEN_CHANGES = 0.03
TOOLS = ["design_read", "read_file", "read_comments", "list_files", "add_comment"]
MARKER = re.compile(rb"only-in-file-\d+-end")


@dataclass(frozen=True)
class Standing:
    """What a coven allows. A call is judged by it only if it stood from before the call until after."""

    owner_key: str
    member_key: str | None = None
    ended_keys: tuple[str, ...] = ()
    chosen: bool = True
    comments: bool = True
    changing: bool = False


@dataclass
class Coven:
    tenant: Tenant
    colleague: User
    colleagues_token: str
    standing: Standing


def calls_while_rights_change(stage: Stage) -> str:
    covens = _covens(stage)
    done = threading.Event()
    seeds = [stage.random.random() for _ in range(CALLS)]

    def call(seed: float) -> tuple[Answer, str | None]:
        if changes.done():
            changes.result()  # it ends early only by failing
        return _call(stage, covens, Random(seed))

    with ThreadPoolExecutor(1) as pool:
        changes = pool.submit(_keep_changing, covens, stage.random, done)
        try:
            results = together(call, seeds, CALLERS)
        finally:
            done.set()
    answers, expected = [answer for answer, _ in results], Counter(expected for _, expected in results)
    require_named(answers)
    require(
        all(expected[each] for each in ("ok", "unauthenticated", "not_chosen", "read_only")), f"Too tame: {expected}"
    )
    return (
        f"{CALLS:,} calls from {COVENS} covens during {changes.result():,} changes: {tally(answers)}. "
        f"{expected[None]:,} overlapped a change, and every other got the answer due. No other coven's text in any."
    )


def _covens(stage: Stage) -> list[Coven]:
    """Every Figma login can open every file, and each account serves two covens, so only the gate keeps them apart."""
    tenants = [stage.tenant(signed_in=bool(at % 2)) for at in range(COVENS // 2)]
    tenants += [stage.tenant(sharing=tenant) for tenant in list(tenants)]
    covens, logins = [], {login for tenant in tenants for login in tenant.file.users}
    for at, tenant in enumerate(tenants):
        colleague, login = User.objects.create_user(f"colleague{at}"), stage.figma.add_user(f"Colleague {at}")
        logins.add(login)
        tenant.file.users = logins
        covens.append(Coven(tenant, colleague, login.token, Standing(tenant.key)))
    return covens


def _keep_changing(covens: list[Coven], random: Random, done: threading.Event) -> int:
    count = 0
    try:
        while not done.is_set():
            coven, change = random.choice(covens), random.choice([_choice, _level, _member, _key])
            before, coven.standing = coven.standing, replace(coven.standing, changing=True)
            coven.standing = change(coven, before)
            count += 1
            time.sleep(SECONDS_BETWEEN_CHANGES)
    finally:
        connection.close()
    return count


def _choice(coven: Coven, before: Standing) -> Standing:
    owner = coven.tenant.owner
    if before.chosen:
        actions.remove_choice(owner.coven.choices.get(), actor=owner)
    else:
        actions.choose(owner, coven.tenant.file.link())
    return replace(before, chosen=not before.chosen)


def _level(coven: Coven, before: Standing) -> Standing:
    actions.set_level(coven.tenant.owner, Level.READ if before.comments else Level.COMMENT)
    return replace(before, comments=not before.comments)


def _member(coven: Coven, before: Standing) -> Standing:
    owner = coven.tenant.owner
    if before.member_key:
        actions.disconnect_account(coven.colleague.accounts.get())
        remove_member(owner.coven.memberships.get(user=coven.colleague), actor=owner)
        return replace(before, member_key=None, ended_keys=(*before.ended_keys, before.member_key))
    member = Membership.objects.create(coven=owner.coven, user=coven.colleague, allows_comments=True)
    actions.serve_in(member, actions.connect_token(coven.colleague, "figma", coven.colleagues_token))
    return replace(before, member_key=create_key(member, name="Colleague")[1])


def _key(coven: Coven, before: Standing) -> Standing:
    owner = coven.tenant.owner
    revoke_key(find_key(before.owner_key), actor=owner)
    return replace(
        before, owner_key=create_key(owner, name="Next")[1], ended_keys=(*before.ended_keys, before.owner_key)
    )


def _call(stage: Stage, covens: list[Coven], random: Random) -> tuple[Answer, str | None]:
    coven, tool = random.choice(covens), random.choice(TOOLS)
    target = random.choice(covens) if random.random() < 0.15 else coven
    before = coven.standing
    key = random.choice([before.owner_key, before.member_key or before.owner_key] * 3 + [*before.ended_keys[-1:]])
    arguments = {"design_read": {"image": False}, "add_comment": {"message": f"Note {random.random()}"}}.get(tool, {})
    answer = stage.call(key, tool, **arguments, **({} if tool == "list_files" else {"link": target.tenant.link}))

    markers = set(MARKER.findall(answer.body))
    require(markers <= {coven.tenant.marker.encode()}, f"{tool} gave {coven.tenant.marker} another's text: {markers}")
    if key in before.ended_keys:
        expected = "unauthenticated"
    elif before.changing or coven.standing is not before:
        return answer, None
    elif tool == "add_comment" and not before.comments:
        expected = "read_only"
    elif tool != "list_files" and (target is not coven or not before.chosen):
        expected = "not_chosen"
    else:
        expected = "ok"
        require(before.chosen or not markers, "list_files named a file that had been removed.")
    require(answer.outcome == expected, f"{tool} should have ended in {expected}, and gave {answer.body[:300]!r}")
    return answer, expected

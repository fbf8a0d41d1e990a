from datetime import date, timedelta

import pytest
from django.utils import timezone
from pytest_django.asserts import assertContains

from aicoven.covens import usage
from aicoven.covens.audit import record_change
from connections import actions
from connections.models import Cooldown
from connections.sandbox import faults
from figma_tools.views.chart import chart_of
from tests.agents import connect
from tests.pages import add_call, signed_in, url


def page(client, member, **query):
    return signed_in(client, member).get(url("tools:usage", member), query)


def test_the_totals_match_what_figma_received(client, agent, owner, figma):
    for _ in range(3):
        agent.call("search_design", link=figma.sample.link(), query="button")
    agent.fail("search_design", link="b" * 22, query="button")

    totals = page(client, owner).context["totals"]

    assert (totals["calls"], totals["refusals"], totals["saved"]) == (4, 1, 2)
    assert [totals[f"tier{tier}"] for tier in (1, 2, 3)] == [figma.log.count(tier=tier) for tier in (1, 2, 3)]


def test_each_call_is_counted_once_however_often_the_page_is_opened(client, owner, outsider, monkeypatch):
    add_call(outsider)
    record_change("key.created", coven=owner.coven, user=owner.user)
    for age in (0, 1, 1, 10, 40):
        add_call(owner, at=timezone.now() - timedelta(days=age), tier1_requests=2)
    assert [page(client, owner, days=days).context["totals"]["calls"] for days in (7, 30, 90, "x")] == [3, 4, 5, 4]

    monkeypatch.setattr(usage, "SETTLING", timedelta(0))
    for calls in (5, 6):
        add_call(owner, tier1_requests=2)
        totals = page(client, owner).context["totals"]
        assert (totals["calls"], totals["tier1"]) == (calls, 2 * calls)


def test_a_wait_shows_with_its_end_and_reason_only_where_it_applies(client, agent, owner, member, outsider, figma):
    connect(outsider, figma.member.token)
    actions.choose(outsider, figma.sample.link())
    headers = {"Retry-After": "7200", "X-Figma-Plan-Tier": "starter", "X-Figma-Rate-Limit-Type": "low"}
    figma.fail("*/comments", faults.reply(429, {"status": 429, "err": "Rate limit exceeded"}, headers))
    agent.fail("read_comments", link=figma.sample.link())

    shown = page(client, owner)
    for fact in (figma.sample.name, "in 2 hours", "Starter plan", "Collab seat", "Tier 2"):
        assertContains(shown, fact)
    assert page(client, outsider).context["waits"] == page(client, member).context["waits"] == []

    Cooldown.objects.update(until=timezone.now())
    assert page(client, owner).context["waits"] == []


def test_bars_are_stacked_to_a_round_scale():
    chart = chart_of({date(2026, 3, 1): {"A": 30, "B": 15}, date(2026, 3, 2): {"A": 0, "B": 6}})
    assert chart.ticks == [60, 30, 0]
    assert [(bar.series, bar.y, bar.height) for bar in chart.bars] == [(0, 50, 50), (1, 25, 25), (1, 90, 10)]
    assert chart.bars[2].x + chart.bars[2].width / 2 == pytest.approx(75)

import csv
import io
import uuid
from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone
from pytest_django.asserts import assertContains, assertNotContains

from aicoven.covens import activity
from aicoven.covens.audit import record_change
from aicoven.covens.keys import create_key
from aicoven.covens.models import AuditEntry, KeyKind
from connections import actions
from connections.sandbox import sample
from figma_tools.linked.actions import upload_design
from figma_tools.views.rows import Row
from tests.figma_tools.linked.linking import link
from tests.pages import RUN, add_call, signed_in, url

FILE = "a" * 22


def listed(client, member, **filters):
    page = signed_in(client, member).get(url("tools:activity", member), filters)
    return [row.entry for row in page.context["rows"]]


def exported(client, member, **filters):
    response = signed_in(client, member).get(url("tools:export_activity", member), filters)
    return list(csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig"), newline="")))


def test_a_call_shows_who_key_tool_file_version_and_outcome(client, agent, owner, figma):
    agent.call("search_design", link=figma.sample.link(), query="button")
    page = signed_in(client, owner).get(url("tools:activity", owner), {"tool": "search_design"})
    table = page.text[page.text.index("<tbody>") :]
    for fact in ("owner", "Agent", "search_design", figma.sample.name, figma.sample.version, "OK"):
        assert fact in table


def test_changes_read_in_the_products_words(client, agent, owner):
    create_key(owner, name="claude.ai", kind=KeyKind.GRANT)
    for signs in (False, True):
        actions.set_signing(owner, signs=signs)
        owner.coven.refresh_from_db()

    rows = signed_in(client, owner).get(url("tools:activity", owner)).context["rows"]

    assert {(row.title, row.subject, *row.facts) for row in rows} == {
        ("Account serves here", "Olive Owner", "Figma"),
        ("Chosen", "Fernway", "Figma file", sample.KEY),
        ("Key created", "Agent", "Member key"),
        ("Key created", "claude.ai", "Connected client"),
        ("Comment suffix changed", "Off"),
        ("Comment suffix changed", "On"),
    }


def test_a_long_fact_of_a_change_is_cut():
    row = Row(AuditEntry(detail={"name": "Cart", "task": "x" * 200}), file_name="", choose_url="")
    assert row.facts == [f"Task: {'x' * 79}…"]


def test_owners_see_the_covens_entries_and_members_their_own(client, owner, member, outsider):
    owners, members = add_call(owner), add_call(member, run_id=uuid.uuid4())
    add_call(outsider)

    assert listed(client, owner) == [members, owners]
    assert listed(client, member) == listed(client, member, user=owner.user_id) == [members]
    assert [row["actor"] for row in exported(client, member)] == ["member"]
    assert client.get(url("tools:run", member, RUN)).status_code == 404
    assert signed_in(client, owner).get(url("tools:run", owner, RUN)).context["totals"]["calls"] == 1


def test_each_filter_narrows_the_list_and_the_export(client, owner, member):
    key, _ = create_key(owner, name="Laptop")
    change = AuditEntry.objects.get()
    read = add_call(owner, tool="list_files", key_id=key.pk, at=datetime(2026, 3, 1, 23, 59, 59, tzinfo=UTC))
    refused = add_call(member, outcome="not_chosen", file_key=FILE, at=datetime(2026, 3, 2, tzinfo=UTC))

    for filters, expected in [
        ({"tool": "changes"}, [change]),
        ({"tool": "list_files"}, [read]),
        ({"outcome": "ok"}, [change, read]),
        ({"outcome": "refused"}, [refused]),
        ({"outcome": "not_chosen"}, [refused]),
        ({"outcome": "rate_limited"}, []),
        ({"user": member.user_id}, [refused]),
        ({"key": key.pk}, [read]),
        ({"file": f" https://www.figma.com/design/{FILE}/Name?node-id=1-2 "}, [refused]),
        ({"until": "2026-03-01"}, [read]),
        ({"since": "2026-03-02", "until": "2026-03-02"}, [refused]),
    ]:
        assert listed(client, owner, **filters) == expected, filters
        assert [int(row["id"]) for row in exported(client, owner, **filters)] == [entry.pk for entry in expected]


@pytest.mark.parametrize("bad", [{"file": "not a link"}, {"file": "\0"}, {"since": "soon"}, {"key": "1"}])
@pytest.mark.parametrize("route", ["tools:activity", "tools:export_activity"])
def test_a_bad_filter_is_named_and_never_ignored(client, owner, route, bad):
    add_call(owner)
    page = signed_in(client, owner).get(url(route, owner), bad)
    assert (page.context["form"].errors.keys(), page.context["rows"]) == (bad.keys(), [])


def test_paging_neither_skips_nor_repeats_while_calls_arrive(client, owner, monkeypatch):
    monkeypatch.setattr(activity, "PAGE_ROWS", 2)
    monkeypatch.setattr(activity, "BATCH_ROWS", 2)
    moment = timezone.now()
    entries = [add_call(owner, at=moment - timedelta(seconds=age)) for age in (2, 1, 1, 1, 0)][::-1]
    assert [int(row["id"]) for row in exported(client, owner)] == [entry.pk for entry in entries]

    seen, before = [], ""
    while before is not None:
        page = client.get(url("tools:activity", owner), {"before": before})
        seen += [row.entry for row in page.context["rows"]]
        before = page.context["older"]
        add_call(owner)
    assert seen == entries


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t1", "\r1", "＝1"])
def test_a_cell_that_a_spreadsheet_would_run_stays_text(client, owner, name):
    add_call(owner, key_name=name)
    assert exported(client, owner)[0]["key_name"] == f"'{name}"


def test_other_cells_are_exported_as_they_are(client, owner):
    add_call(owner, key_name='Zoë’s "CI",\n=1')
    assert exported(client, owner)[0]["key_name"] == 'Zoë’s "CI",\n=1'


def test_an_owner_goes_from_a_refusal_to_choosing_that_file(client, agent, owner, figma):
    other = figma.add_file(name="Unchosen checkout")
    agent.fail("read_comments", link=other.link())
    page = signed_in(client, owner).get(url("tools:activity", owner))
    assertNotContains(page, other.name)
    assert figma.log.count(file=other.key) == 0

    assertContains(client.get(page.context["rows"][0].choose_url), other.name)
    client.post(url("connections:choose", owner), {"link": other.link()})

    assertNotContains(client.get(url("tools:activity", owner)), "Choose…")


def test_a_member_is_not_offered_the_choice(client, member):
    add_call(member, outcome="not_chosen", file_key=FILE, vendor="figma")
    assertNotContains(signed_in(client, member).get(url("tools:activity", member)), "Choose…")


def test_pruning_removes_only_old_entries_and_keeps_their_usage(owner, settings, monkeypatch):
    monkeypatch.setattr(activity, "BATCH_ROWS", 2)
    settings.AICOVEN_ACTIVITY_DAYS = 10
    record_change("email.changed", coven=None, user=owner.user)
    for _ in range(5):
        add_call(owner)
    AuditEntry.objects.update(at=timezone.now() - timedelta(days=11))
    recent = add_call(owner, at=timezone.now() - timedelta(days=9))

    activity.prune_entries()

    assert AuditEntry.objects.get() == recent
    assert [day.calls for day in owner.coven.usage.order_by("day")] == [5, 1]


def test_a_change_to_the_library_names_its_design(client, agent, owner, figma):
    link(agent, figma.sample.link(sample.DESKTOP))
    upload_design(owner, "notes.md", b"# Notes")

    rows = signed_in(client, owner).get(url("tools:activity", owner), {"tool": "changes"}).context["rows"]

    assert [row.subject for row in rows if row.entry.action.startswith("design.")] == [
        "notes.md",
        f"Node {sample.DESKTOP} of {sample.NAME}",
    ]

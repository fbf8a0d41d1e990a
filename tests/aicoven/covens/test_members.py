import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.exceptions import PermissionDenied
from django.db import connection
from django.http import Http404
from pytest_django.asserts import assertContains, assertRedirects

from aicoven.covens import actions, invitations
from aicoven.covens.activity import prune_entries
from aicoven.covens.models import AuditEntry, Coven, Invitation, Membership, Role
from aicoven.errors import InvalidRequest
from connections.models import Account, Connection
from figma_tools.models import Run
from tests.agents import Agent, connect
from tests.figma_tools.linked.linking import work
from tests.pages import add_call, signed_in, url


def roles(coven):
    return dict(coven.memberships.values_list("user__username", "role"))


def test_covens_of_one_name_get_slugs_of_their_own(client, owner):
    signed_in(client, owner)
    for name in ("Acme", " Acme ", "設計"):
        assert client.post("/covens/new/", {"name": name}).status_code == 302
    assert sorted(owner.user.memberships.values_list("coven__name", "role")) == [
        *[("Acme", "owner")] * 3,
        ("設計", "owner"),
    ]


def test_an_owner_renames_the_coven_and_the_name_stays_text(client, owner):
    page = signed_in(client, owner).post(url("covens:rename", owner), {"name": "<b>Acme</b>"}, follow=True)

    assert b"<b>Acme" not in page.content
    assert owner.coven.entries.get().detail == {"name": "<b>Acme</b>", "was": "Acme"}


def test_deleting_a_coven_takes_its_name_and_ends_its_keys(client, agent, owner):
    signed_in(client, owner)
    assertContains(client.post(url("covens:delete", owner), {"confirmation": "Other"}), "not this coven’s name")
    agent.call("list_files")

    assertRedirects(client.post(url("covens:delete", owner), {"confirmation": " acme "}), "/")

    assert agent.fail("list_files")["kind"] == "unauthenticated"
    assert client.get(url("tools:activity", owner)).status_code == 404
    assert not Coven.objects.exists()
    assert Account.objects.exists()


@pytest.mark.parametrize("name", ["متجر v2", "Acme \u202e Corp"])
def test_the_name_can_be_copied_from_the_label_that_asks_for_it(client, owner, name):
    Coven.objects.update(name=name)
    label = signed_in(client, owner).get(url("covens:settings", owner)).context["deleting"]["confirmation"].label
    copied = label[label.index("“") + 1 : label.index("”")]
    assertRedirects(client.post(url("covens:delete", owner), {"confirmation": copied}), "/")


@pytest.mark.parametrize("job", [work, prune_entries], ids=["queued", "scheduled, should that one be lost"])
def test_a_deleted_covens_entries_go_in_a_job_and_no_others_do(owner, outsider, job):
    doomed, kept = add_call(owner), add_call(outsider)

    actions.delete_coven(actor=owner)
    assert AuditEntry.objects.filter(pk=doomed.pk).exists()
    job()

    assert AuditEntry.objects.exclude(action="coven.deleted").get() == kept
    assert AuditEntry.objects.filter(action="coven.deleted", user=owner.user).exists()


def test_removing_a_member_ends_their_keys_runs_and_connections_at_once(client, agent, owner, member, figma):
    connect(member, figma.member.token)
    theirs = Agent(member)
    theirs.start_run()
    theirs.call("list_files")

    signed_in(client, owner).post(url("covens:remove_member", owner, member.pk))

    assert theirs.fail("list_files")["kind"] == "unauthenticated"
    assert not Run.objects.exists()
    assert Connection.objects.get().member == owner
    assert member.user.accounts.exists()
    assert signed_in(client, member).get(url("tools:overview", member)).status_code == 404


def test_handing_over_swaps_the_roles_and_ends_the_old_owners_invitations(client, owner, member):
    invitations.invite(Role.OWNER, "", actor=owner)
    signed_in(client, owner).post(url("covens:hand_over", owner, member.pk))

    assert roles(owner.coven) == {"owner": "member", "member": "owner"}
    assert not Invitation.objects.exists()


def test_a_member_may_leave(client, owner, member):
    assertRedirects(signed_in(client, member).post(url("covens:leave", member)), "/")
    assert roles(owner.coven) == {"owner": "owner"}


def test_the_last_owner_can_neither_leave_nor_step_down(client, owner, member):
    signed_in(client, owner)
    for address in (
        url("covens:leave", owner),
        url("covens:remove_member", owner, owner.pk),
        url("covens:member", owner, owner.pk),
    ):
        assertContains(client.post(address, {"role": "member"}, follow=True), "Acme needs an owner")
    assert roles(owner.coven)["owner"] == "owner"


@pytest.mark.parametrize(
    "change",
    [
        lambda me, other: actions.leave_coven(me),
        lambda me, other: actions.remove_member(other, actor=me),
        lambda me, other: actions.change_role(other, Role.MEMBER, actor=me),
        lambda me, other: actions.change_role(me, Role.MEMBER, actor=me),
    ],
    ids=["leave", "remove", "demote", "step down"],
)
def test_two_owners_acting_at_once_leave_one_owner(transactional_db, owner, member, change):
    Membership.objects.update(role=Role.OWNER)
    start = threading.Barrier(2)

    def attempt(me, other):
        start.wait()
        try:
            change(me, other)
        except (InvalidRequest, PermissionDenied, Http404):
            return "refused"
        finally:
            connection.close()
        return "done"

    with ThreadPoolExecutor() as threads:
        assert sorted(threads.map(attempt, [owner, member], [member, owner])) == ["done", "refused"]
    assert list(roles(owner.coven).values()).count("owner") == 1


def owners_changes(owner, member):
    about_member = [url(f"covens:{name}", owner, member.pk) for name in ("member", "hand_over", "remove_member")]
    return [*about_member, *(url(f"covens:{name}", owner) for name in ("rename", "delete", "invite"))]


@pytest.mark.parametrize(("who", "declared", "status"), [("member", 0, 403), ("outsider", 0, 404), ("owner", 1, 403)])
def test_only_an_owner_changes_a_coven_and_not_a_declared_one(client, request, owner, member, who, declared, status):
    Coven.objects.update(declared=declared)
    signed_in(client, request.getfixturevalue(who))

    for address in owners_changes(owner, member):
        assert client.post(address, {"name": "X", "confirmation": "Acme", "role": "owner"}).status_code == status
    assert not AuditEntry.objects.exists()


def test_nobody_leaves_a_declared_coven_in_the_browser(client, owner, member):
    Coven.objects.update(declared=True)
    response = signed_in(client, member).post(url("covens:leave", member))
    assertContains(response, "The operator declares this coven", status_code=403)


def test_a_member_of_another_coven_cannot_be_reached_through_ones_own(client, member, outsider):
    assert signed_in(client, outsider).post(url("covens:remove_member", outsider, member.pk)).status_code == 404

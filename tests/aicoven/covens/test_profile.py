import pytest
from django.contrib.auth.models import User
from django.test import Client
from pytest_django.asserts import assertContains

from aicoven.covens.forms import MAX_PASSWORD_GUESSES
from aicoven.covens.models import ApiKey, Coven, Membership, Role
from connections.models import Account, Credential
from tests.conftest import PASSWORD
from tests.figma_tools.linked.linking import work
from tests.pages import add_call, signed_in

NEW = {"new_password1": "a brand new password", "new_password2": "a brand new password"}
DELETE = "/settings/profile/delete/"


def test_changing_the_password_signs_out_other_browsers_only(client, owner):
    elsewhere = signed_in(Client(), owner)
    signed_in(client, owner).post("/settings/profile/password/", {"password": PASSWORD, **NEW})

    assert User.objects.get().check_password(NEW["new_password1"])
    assert (client.get("/").status_code, elsewhere.get("/").status_code) == (200, 302)


@pytest.mark.parametrize("address", ["/settings/profile/password/", "/settings/profile/email/", DELETE])
def test_each_change_takes_the_current_password(client, owner, address):
    before = User.objects.values("email", "password").get()
    response = signed_in(client, owner).post(address, {"password": "a guess", "email": "eve@example.com", **NEW})

    assertContains(response, "not your current password")
    assert User.objects.values("email", "password").get() == before


def test_the_current_password_cannot_be_guessed_without_end(client, owner):
    signed_in(client, owner)
    for _ in range(MAX_PASSWORD_GUESSES):
        client.post(DELETE, {"password": "a guess"})
    assertContains(client.post(DELETE, {"password": PASSWORD}), "Too many wrong passwords")


def test_the_email_address_can_be_changed(client, owner):
    signed_in(client, owner).post("/settings/profile/email/", {"password": PASSWORD, "email": "new@example.com"})
    assert User.objects.get().email == "new@example.com"


def test_deleting_an_account_leaves_no_credential_key_or_empty_coven(client, agent, owner):
    response = signed_in(client, owner).post(DELETE, {"password": PASSWORD}, follow=True)

    assertContains(response, "Your account is deleted")
    assert [model for model in (User, Coven, Account, Credential, ApiKey) if model.objects.exists()] == []
    assert agent.fail("list_files")["kind"] == "unauthenticated"


def test_the_only_owner_of_a_shared_coven_must_hand_it_over_first(client, owner, member):
    assertContains(signed_in(client, owner).post(DELETE, {"password": PASSWORD}), "only owner of Acme")

    Membership.objects.update(role=Role.OWNER)
    client.post(DELETE, {"password": PASSWORD})

    assert Membership.objects.get() == member
    assert member.coven.entries.get(action="member.left").actor == "owner"


def test_a_declared_user_cannot_delete_their_account(client, owner, member):
    Coven.objects.update(declared=True)
    assertContains(signed_in(client, member).post(DELETE, {"password": PASSWORD}), "The operator declares you")
    assert User.objects.count() == 2


def test_a_deleted_users_entries_are_unlinked_in_a_job_and_keep_the_username(client, owner, member):
    theirs, others = add_call(member), add_call(owner)
    entries = owner.coven.entries.filter(pk__in=[theirs.pk, others.pk]).order_by("id").values_list("actor", "user")

    signed_in(client, member).post(DELETE, {"password": PASSWORD})
    assert entries.first() == ("member", member.user_id)
    work()

    assert list(entries) == [("member", None), ("owner", owner.user_id)]

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone
from pytest_django.asserts import assertContains, assertRedirects

from aicoven.covens import actions, invitations
from aicoven.covens.models import Invitation, Membership, Role
from aicoven.errors import NotFound
from tests.conftest import PASSWORD
from tests.pages import signed_in, url


def invite(owner, **fields):
    return signed_in(Client(), owner).post(url("covens:invite", owner), {"role": "member", **fields})


def register(link, username):
    return Client().post(link, {"username": username, "password1": PASSWORD, "password2": PASSWORD})


def test_an_invitation_lets_one_person_register_and_join(owner):
    link = invite(owner, role="owner").context["link"]
    assert link.split("/")[-2] not in str(list(Invitation.objects.values()))
    assertContains(Client().get(link), "Join Acme")

    assert register(link, "ada").url == url("tools:overview", owner)

    assert Membership.objects.get(user__username="ada").role == "owner"
    assertContains(register(link, "eve"), "has been used", status_code=404)
    assert not User.objects.filter(username="eve").exists()


def test_a_user_joins_only_by_confirming_and_agrees_to_nothing(client, owner, outsider):
    link = invite(owner).context["link"]
    signed_in(client, outsider).get(link)
    assert owner.coven.memberships.count() == 1

    assertRedirects(client.post(link), url("tools:overview", owner))

    joined = owner.coven.memberships.get(user=outsider.user)
    assert (joined.role, joined.allows_comments, joined.allows_loops) == ("member", False, False)


def test_a_member_who_opens_an_invitation_neither_uses_it_nor_gains_its_role(client, owner, member):
    signed_in(client, member).post(invite(owner, role="owner").context["link"])
    member.refresh_from_db()
    assert (member.role, Invitation.objects.count()) == ("member", 1)


def test_of_two_people_who_opened_the_link_only_one_joins(owner, outsider):
    invitation, _ = invitations.invite(Role.MEMBER, "", actor=owner)
    invitations.accept_invitation(invitation, outsider.user)
    with pytest.raises(NotFound):
        invitations.accept_invitation(invitation, User.objects.create_user("eve"))


@pytest.mark.parametrize("end", ["expired", "withdrawn", "inviter removed"])
def test_an_ended_invitation_lets_nobody_in(client, owner, member, end):
    link = invite(owner).context["link"]
    if end == "expired":
        Invitation.objects.update(expires_at=timezone.now())
    elif end == "withdrawn":
        signed_in(client, owner).post(url("covens:withdraw_invitation", owner, Invitation.objects.get().pk))
    else:
        Membership.objects.update(role=Role.OWNER)
        actions.remove_member(owner, actor=member)
    assert register(link, "ada").status_code == 404


def test_the_link_is_mailed_only_where_mail_is_set_up(owner, settings, mailoutbox):
    invite(owner, email="ada@example.com")
    assert mailoutbox == []

    settings.EMAIL_URL = "memorymail://"
    link = invite(owner, email="ada@example.com").context["link"]

    assert [(mail.to, link in mail.body) for mail in mailoutbox] == [(["ada@example.com"], True)]


def test_invitations_are_limited_by_the_hour(owner, monkeypatch):
    monkeypatch.setattr(invitations, "MAX_PER_HOUR", 1)
    invite(owner)
    assertContains(invite(owner), "too many invitations")
    assert Invitation.objects.count() == 1

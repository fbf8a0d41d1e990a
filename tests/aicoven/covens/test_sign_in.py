import re
from datetime import datetime, timedelta

import pytest
from axes.models import AccessAttempt
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.db.models import F
from django.test import Client
from django_q.conf import Conf
from pytest_django.asserts import assertContains, assertRedirects

from aicoven.covens import invitations, users
from aicoven.covens.models import Role
from aicoven.covens.password_links import first_user_link, password_link
from tests.conftest import PASSWORD

pytestmark = pytest.mark.django_db

NEW = "a brand new password"


def register(client, address, username="ada", password=NEW):
    return client.post(address, {"username": username, "password1": password, "password2": password})


def set_password(client, link):
    page = client.get(link, follow=True)
    return client.post(page.request["PATH_INFO"], {"new_password1": NEW, "new_password2": NEW})


def sign_in(client, password, username="owner", **extra):
    return client.post("/sign-in/", {"username": username, "password": password}, **extra)


def test_the_first_link_creates_a_user_once_and_signs_them_in(client, settings):
    link = first_user_link()
    assert link.startswith(settings.AICOVEN_URL)

    assertRedirects(register(client, link), "/")

    assert first_user_link() is None
    assert register(Client(), link, "eve").status_code == 404
    assert list(User.objects.values_list("username", "is_staff")) == [("ada", False)]


def test_a_used_first_link_stays_dead_after_the_only_user_leaves(client):
    link = first_user_link()
    register(client, link)
    users.delete_user(User.objects.get())

    assert Client().get(link).status_code == 404
    assert Client().get(first_user_link()).status_code == 200


def test_a_forged_or_old_first_link_is_refused(client, settings):
    link = first_user_link()
    assert client.get(link[:-6] + "xxxxx/").status_code == 404
    settings.PASSWORD_RESET_TIMEOUT = -1
    assert client.get(link).status_code == 404


def test_the_first_link_may_claim_a_declared_user_without_a_password(client):
    declared = User.objects.create_user("owner1")
    register(client, first_user_link(), " owner1 ")
    assert User.objects.get() == declared
    assert User.objects.get().check_password(NEW)


@pytest.mark.parametrize(("password", "error"), [("short", "too short"), ("password123", "too common")])
def test_a_weak_password_is_refused_and_the_link_still_works(client, password, error):
    link = first_user_link()
    assertContains(register(client, link, password=password), error)
    assertRedirects(register(client, link), "/")


def test_a_password_link_works_once_for_a_user_without_a_password(client):
    link = password_link(User.objects.create_user("ada"))
    Client().get(link, follow=True)  # as a mail scanner would

    assertRedirects(set_password(client, link), "/")

    assert User.objects.get().check_password(NEW)
    assertContains(Client().get(link, follow=True), "no longer works", status_code=404)


def test_a_password_link_expires_after_a_day(client, owner, monkeypatch):
    link = password_link(owner.user)
    monkeypatch.setattr(default_token_generator, "_now", lambda: datetime.now() + timedelta(hours=25))
    assert client.get(link, follow=True).status_code == 404


def test_sign_up_is_closed_unless_the_operator_opens_it(client, settings, owner):
    assert register(client, "/sign-up/").status_code == 404
    settings.AICOVEN_OPEN_SIGNUP = True
    assertContains(register(client, "/sign-up/", "OWNER"), "That username is taken")
    assertRedirects(register(client, "/sign-up/"), "/")


@pytest.mark.parametrize("rival", ["ada", "ADA"])
@pytest.mark.parametrize("way", ["first link", "sign-up", "invitation"])
def test_a_username_taken_during_registration_is_an_error_beside_its_field(request, settings, monkeypatch, way, rival):
    settings.AICOVEN_OPEN_SIGNUP = True
    address = first_user_link() if way == "first link" else "/sign-up/"
    if way == "invitation":
        address = invitations.invite(Role.MEMBER, "", actor=request.getfixturevalue("owner"))[1]

    def hash_while_the_rival_registers(password):
        User.objects.create(username=rival)
        return make_password(password)

    with monkeypatch.context() as patch:
        patch.setattr("django.contrib.auth.base_user.make_password", hash_while_the_rival_registers)
        page = register(Client(), address)

    assert page.context["form"].errors == {"username": ["That username is taken."]}
    assert register(Client(), address, "bo").status_code == 302


def test_signing_out_works_after_the_session_has_ended(client):
    assertRedirects(client.post("/sign-out/"), "/sign-in/")


def test_signing_in_never_leads_to_another_site(client, owner):
    response = client.post("/sign-in/", {"username": "owner", "password": PASSWORD, "next": "https://example.com/"})
    assertRedirects(response, "/")


@pytest.fixture
def locked_out(client, owner, settings):
    for _ in range(settings.AXES_FAILURE_LIMIT):
        sign_in(client, "a wrong guess")


def test_guessing_pauses_one_username_at_one_address(client, locked_out, member):
    assertContains(sign_in(client, PASSWORD), "Too many tries", status_code=429)
    assert sign_in(Client(), PASSWORD, REMOTE_ADDR="192.0.2.7").status_code == 302
    assert sign_in(Client(), PASSWORD, "member").status_code == 302
    assert "wrong guess" not in str(list(AccessAttempt.objects.values()))


def test_the_pause_ends_even_while_the_guessing_goes_on(client, locked_out):
    AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=14))
    assert sign_in(client, "another guess").status_code == 429
    AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=2))
    assert sign_in(client, PASSWORD).status_code == 302


def test_setting_a_password_ends_the_pause(client, locked_out, owner):
    set_password(client, password_link(owner.user))
    assert sign_in(Client(), NEW).status_code == 302


@pytest.fixture
def mailing(settings, monkeypatch):
    settings.EMAIL_URL = "memorymail://"
    monkeypatch.setattr(Conf, "SYNC", True)


def test_a_forgotten_password_is_reset_by_mail(client, owner, mailing, mailoutbox, settings, transactional_db):
    known = client.post("/password/", {"email": "Owner@Example.com"}, follow=True)
    unknown = client.post("/password/", {"email": "nobody@example.com"}, follow=True)

    assert [str(note) for note in known.context["messages"]] == [str(note) for note in unknown.context["messages"]]
    (mail,) = mailoutbox
    assertRedirects(set_password(client, re.search(rf"{settings.AICOVEN_URL}\S+", mail.body)[0]), "/")


def test_one_mailbox_gets_three_reset_mails_an_hour(client, owner, mailing, mailoutbox, transactional_db):
    for _ in range(5):
        client.post("/password/", {"email": "owner@example.com"})
    assert len(mailoutbox) == 3


def test_without_mail_the_reset_page_names_the_operators_command(client):
    assertContains(client.get("/password/"), "aicoven user link")

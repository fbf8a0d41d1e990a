"""Both mails, through a real SMTP server on loopback."""

import email.policy
import re
import socket

import environ
import pytest
from aiosmtpd.controller import Controller
from django.test import Client
from pytest_django.asserts import assertContains

from aicoven.covens.models import Coven
from tests.figma_tools.linked.linking import work
from tests.pages import signed_in, url

REFUSED = "nobody@example.com"


class Inbox(list):
    async def handle_DATA(self, server, session, envelope):
        if REFUSED in envelope.rcpt_tos:
            return "550 No such mailbox"
        self.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"


@pytest.fixture
def port(settings):
    """Where EMAIL_URL points. Nothing listens there without `inbox`."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    settings.EMAIL_URL = f"smtp://127.0.0.1:{port}"
    for name, value in environ.Env.email_url_config(settings.EMAIL_URL).items():
        setattr(settings, name, value)
    return port


@pytest.fixture
def inbox(port):
    server = Controller(Inbox(), hostname="127.0.0.1", port=port, ready_timeout=30)
    server.start()
    yield server.handler
    server.stop()


def invite(owner, address):
    return signed_in(Client(), owner).post(url("covens:invite", owner), {"role": "member", "email": address})


def open_link(mail):
    return Client().get(re.search(r"http\S+", mail.get_content())[0], follow=True)


def test_an_invitation_arrives_with_its_covens_name_in_any_script(owner, inbox):
    name = "Müller & Söhne متجر 🎨"
    Coven.objects.update(name=name)

    assertContains(invite(owner, "ada@bücher.example"), "Mailed the link")

    (mail,) = inbox
    assert mail["To"] == "ada@xn--bcher-kva.example"
    assert mail["Subject"].strip() == f"Join \u2068{name}\u2069 on AICoven"
    assert name in mail.get_content()
    assertContains(open_link(mail), "Create Account and Join")


def test_a_reset_mail_arrives_and_its_link_works(client, owner, inbox):
    client.post("/password/", {"email": owner.user.email})
    work()
    assertContains(open_link(inbox[0]), "Set your password")


@pytest.mark.parametrize("server", ["port", "inbox"], ids=["down", "refusing"])
def test_an_invitation_that_cannot_be_mailed_still_shows_its_link(request, owner, server):
    request.getfixturevalue(server)
    page = invite(owner, REFUSED)
    assertContains(page, "Pass the link on yourself")
    assertContains(page, page.context["link"])


def test_a_reset_mail_that_cannot_be_sent_is_logged_and_uses_up_no_turn(request, client, owner, port, caplog):
    for _ in range(3):
        client.post("/password/", {"email": owner.user.email})
        work()
    assert "through EMAIL_URL" in caplog.text

    inbox = request.getfixturevalue("inbox")
    client.post("/password/", {"email": owner.user.email})
    work()
    assert len(inbox) == 1

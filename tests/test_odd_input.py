import pytest
from django.db import transaction
from django.test import Client
from django.urls import reverse

from aicoven.covens import invitations
from aicoven.covens.models import Role
from tests.conftest import PASSWORD
from tests.pages import add_rows, ids_of, routes, signed_in

CHOSEN = """role kind expires_at page_chars tools calls_per_minute depth allowed tool outcome user key days next page
    design coven level on reads_images start"""
TYPED = "name confirmation email username link file task upload-task model token"
ODD = ["a\0b", "9" * 5000, "9" * 30, "-1", "0001-01-01", "9999-12-31", "<i>’\u202e\r\n💥"]


@pytest.mark.parametrize("value", ODD, ids=range(len(ODD)))
def test_no_page_fails_on_an_odd_value_in_its_fields(agent, owner, figma, value):
    add_rows(owner, figma, "ada")
    # Stored now, since on SQLite the store's thread can't write during the transactions below.
    agent.call("read_file", link=figma.sample.link())
    ids = ids_of(owner) | {"token": invitations.invite(Role.MEMBER, "", actor=owner)[1].split("/")[-2], "uidb64": "AA"}
    dates = dict.fromkeys(["since", "until", "before"], value)
    passwords = dict.fromkeys(["password", "password1", "password2"], value)
    typed = dict.fromkeys(TYPED.split(), value)
    every = dict.fromkeys(CHOSEN.split(), value) | typed | dates | passwords
    # With the other fields in order, the value gets past the form and into the action.
    otherwise_good = typed | dict.fromkeys(passwords, PASSWORD) | {"link": figma.sample.link(), "email": ""}

    for name, parameters in routes().items():
        if ids.keys() >= set(parameters):
            address = reverse(name, kwargs={parameter: ids[parameter] for parameter in parameters})
            with transaction.atomic():
                client = signed_in(Client(), owner)
                answers = [client.get(address, dates), client.get(address, every), client.post(address, every)]
                answers += [Client().post(address, every), Client().post(address, otherwise_good)]
                for response in [*answers, client.post(address, otherwise_good)]:
                    assert response.status_code < 500, name
                transaction.set_rollback(True)

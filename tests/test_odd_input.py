import pytest
from django.db import transaction
from django.test import Client
from django.urls import reverse

from aicoven.covens import invitations
from aicoven.covens.models import Role
from tests.pages import add_rows, ids_of, routes, signed_in

FIELDS = """name confirmation role email username password password1 password2 kind expires_at page_chars tools
    calls_per_minute link depth allowed before tool outcome user key file since until days next"""
ODD = ["a\0b", "9" * 5000, "-1", "0001-01-01", "9999-12-31", "<i>’\u202e\r\n💥"]


@pytest.mark.parametrize("value", ODD, ids=range(len(ODD)))
def test_no_page_fails_on_an_odd_value_in_its_fields(agent, owner, figma, value):
    add_rows(owner, figma, "ada")
    ids = ids_of(owner) | {"token": invitations.invite(Role.MEMBER, "", actor=owner)[1].split("/")[-2], "uidb64": "AA"}
    every, dates = dict.fromkeys(FIELDS.split(), value), dict.fromkeys(["since", "until", "before"], value)

    for name, parameters in routes().items():
        if ids.keys() >= set(parameters):
            address = reverse(name, kwargs={parameter: ids[parameter] for parameter in parameters})
            with transaction.atomic():
                client = signed_in(Client(), owner)
                answers = [client.get(address, dates), client.get(address, every), client.post(address, every)]
                for response in [*answers, Client().post(address, every)]:
                    assert response.status_code < 500, name
                transaction.set_rollback(True)

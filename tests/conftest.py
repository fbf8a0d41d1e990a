"""One cast throughout: an owner, a fellow member, and an outsider with a coven of their own."""

import pytest
from django.contrib.auth.models import User

from aicoven.covens.models import Coven, Membership, Role

PASSWORD = "correct horse battery"


def join(coven, username, role):
    user = User.objects.create_user(username, f"{username}@example.com", PASSWORD)
    return Membership.objects.create(coven=coven, user=user, role=role)


@pytest.fixture
def coven(db):
    return Coven.objects.create(slug="acme", name="Acme")


@pytest.fixture
def owner(coven):
    return join(coven, "owner", Role.OWNER)


@pytest.fixture
def member(coven):
    return join(coven, "member", Role.MEMBER)


@pytest.fixture
def outsider(db):
    return join(Coven.objects.create(slug="other", name="Other"), "outsider", Role.OWNER)

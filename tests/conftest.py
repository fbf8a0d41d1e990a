"""One cast throughout: an owner, a fellow member, and an outsider with a coven of their own."""

import pytest
from django.contrib.auth.models import User

from aicoven.covens.models import Coven, Membership, Role
from connections import actions
from connections.sandbox import FigmaSandbox
from connections.sandbox.zeplin import ZeplinSandbox
from tests.agents import Agent, connect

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


@pytest.fixture(scope="session")
def figma_server():
    with FigmaSandbox() as server:
        yield server


@pytest.fixture
def figma(figma_server, settings):
    """The stand-in Figma as it starts, with the product pointed at it."""
    settings.FIGMA_API_URL = figma_server.url
    settings.FIGMA_IMAGE_ORIGINS = [figma_server.url]
    yield figma_server
    figma_server.reset()


@pytest.fixture
def agent(transactional_db, owner, figma):
    """Acts as the owner, whose token is connected and who has chosen the sample file."""
    connect(owner, figma.owner.token)
    actions.choose(owner, figma.sample.link())
    figma.log.clear()
    return Agent(owner)


@pytest.fixture(scope="session")
def zeplin_server():
    with ZeplinSandbox() as server:
        yield server


@pytest.fixture
def zeplin(zeplin_server, settings):
    """The stand-in Zeplin as it starts, with the product pointed at it."""
    settings.ZEPLIN_API_URL = zeplin_server.url
    yield zeplin_server
    zeplin_server.reset()

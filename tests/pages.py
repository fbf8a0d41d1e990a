"""A coven with something on every page, and the pages of the URL list."""

import uuid
from datetime import timedelta

from django.contrib.auth.models import User
from django.urls import get_resolver, reverse
from django.utils import timezone

from aicoven.covens import invitations
from aicoven.covens.actions import create_coven
from aicoven.covens.keys import create_key, revoke_key
from aicoven.covens.models import AuditEntry, KeyKind, Membership, Role
from connections import actions
from connections.calls import budget_of
from connections.links import FileLink
from connections.models import Cooldown, Credential
from figma_tools.declarations import declare_model
from figma_tools.gate import Caller, Gate
from figma_tools.linked.actions import link_design, upload_design
from figma_tools.linked.models import Design, Kind
from tests.agents import connect

RUN = uuid.UUID(int=7)
NAMESPACES = ("covens", "connections", "tools")


def url(name, member, *args):
    return reverse(name, args=[member.coven_id, *args])


def signed_in(client, member):
    client.force_login(member.user)
    return client


def add_call(member, **fields):
    defaults = {"tool": "design_read", "actor": member.user.username, "run_id": RUN}
    return AuditEntry.objects.create(coven=member.coven, user=member.user, action=AuditEntry.CALL, **defaults | fields)


def add_rows(owner, figma, name, *, days_ago=1):
    """One more row for every list."""
    fellow = Membership.objects.create(coven=owner.coven, user=User.objects.create_user(name), allows_loops=True)
    refused = connect(fellow, figma.issue_token(figma.member))
    Credential.objects.filter(pk=refused.credential_id).update(refusal="This account's token has expired.")
    create_coven(f"{name.title()} & Co", user=owner.user)
    invitations.invite(Role.MEMBER, f"{name}@example.com", actor=owner)
    choice = actions.choose(owner, figma.add_file(name=f"{name.title()}’s checkout").link())
    upload_design(owner, f"{name}.md", f"# Notes for {name}".encode(), task="SHOP-142")
    link_design(Gate(Caller(owner)), FileLink(choice.key), task="SHOP-142")
    declare_model(owner.user, f"{name}-vision", reads_images=True)
    key, _ = create_key(owner, name=f"Pipeline for {name}", kind=KeyKind.LOOP, page_chars=8000, tools=["read_file"])
    create_key(fellow, name="claude.ai", kind=KeyKind.GRANT, expires_at=timezone.now() + timedelta(days=30))
    revoke_key(create_key(owner, name="Old laptop")[0], actor=owner)
    call = {"key_id": key.pk, "key_name": key.name, "vendor": "figma", "at": timezone.now() - timedelta(days=days_ago)}
    add_call(owner, file_key=choice.key, node_id="1:2", version="2290417", tier1_requests=1, tier3_requests=2, **call)
    add_call(owner, file_key=choice.key, node_id="1:2", version="2290417", saved_requests=1, **call)
    add_call(owner, file_key=uuid.uuid4().hex[:22], outcome="not_chosen", **call)
    Cooldown.objects.create(
        budget=budget_of(owner.user.accounts.first()),
        tier=1,
        subject=choice.key,
        until=timezone.now() + timedelta(days=4),
        cause="Figma's rate limit is used up for this file's Starter plan.",
        plan="starter",
        limit_type="low",
    )


def routes():
    """The parameters of each route that serves a person, by its name."""
    found = {}
    for namespace in NAMESPACES:
        patterns = get_resolver().namespace_dict[namespace][1].reverse_dict
        found |= {f"{namespace}:{name}": patterns[name][0][0][1] for name in patterns if isinstance(name, str)}
    return found


def ids_of(owner):
    """What the addresses of the owner's pages are made of, after `add_rows`."""
    return {
        "coven_id": owner.coven_id,
        "member_id": owner.coven.memberships.exclude(pk=owner.pk).earliest("created_at").pk,
        "account_id": owner.user.accounts.first().pk,
        "design_id": Design.objects.filter(kind=Kind.UPLOADED).earliest("created_at").pk,
        "run_id": RUN,
        "vendor": "figma",
    }


def pages_of(owner, client):
    """By name, the address of each whole page that the owner can open."""
    ids, pages = ids_of(owner), {}
    for name, parameters in routes().items():
        if ids.keys() >= set(parameters):
            address = reverse(name, kwargs={parameter: ids[parameter] for parameter in parameters})
            response = client.get(address)
            if response.status_code == 200 and not response.streaming and b"<html" in response.content:
                pages[name] = address
    return pages

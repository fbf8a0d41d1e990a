"""Every route of the URL list, for an owner, a member, an outsider and nobody. The ids are always the owner's.

The routes that take a key have their matrix in figma_tools/api/test_permissions.py.
"""

import pytest
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

from aicoven.covens.models import AuditEntry
from figma_tools.linked.models import Design, Kind
from figma_tools.models import Declaration
from tests.connections.signing_in import offer_sign_in
from tests.figma_tools.api.test_permissions import ROUTES as API_ROUTES
from tests.figma_tools.oauth.flow import Flow, query_of
from tests.pages import NAMESPACES, add_rows, ids_of, routes, signed_in

# What the owner, a fellow member, an outsider and nobody get.
IN, SIGN_IN, FORBIDDEN, HIDDEN = "let in", "sent to sign in", 403, 404
ANYONE = (IN, IN, IN, IN)
LINK_HOLDERS = (HIDDEN, HIDDEN, HIDDEN, HIDDEN)  # tried with a made-up link, or with sign-up closed
USERS = (IN, IN, IN, SIGN_IN)
MEMBERS = (IN, IN, HIDDEN, SIGN_IN)
OWNERS = (IN, FORBIDDEN, HIDDEN, SIGN_IN)
WHOSE_IT_IS = (IN, HIDDEN, HIDDEN, SIGN_IN)

ROUTES = {
    ANYONE: {"covens": "sign_in sign_out forgot_password"},
    LINK_HOLDERS: {"covens": "sign_up first_user join set_password"},
    USERS: {
        "covens": "profile change_email change_password create",
        "connections": "apps token begin_sign_in finish_sign_in",
        "tools": "home delete_user models",
    },
    MEMBERS: {
        "covens": "settings leave",
        "connections": "coven switch_agreement",
        "tools": """overview checklist try_it keys new_key allow_loops members activity export_activity usage on_me
            library link_design upload_design saved_frames save_frame design import_progress remove_design
            thumbnails""",
    },
    OWNERS: {
        "covens": "rename delete invite withdraw_invitation member hand_over remove_member",
        "connections": "set_level switch_signing choose choose_confirm remove_choice",
    },
    WHOSE_IT_IS: {
        "connections": "replace_token sign_in_again disconnect switch_account",
        "tools": "revoke_key first_call run remove_model",
    },
}
EXPECTED = {
    f"{namespace}:{name}": answers
    for answers, namespaces in ROUTES.items()
    for namespace, names in namespaces.items()
    for name in names.split()
}

# For these a browser's session counts for nothing: by path, the method and the status of an empty request.
FOR_PROGRAMS = {
    "/.well-known/oauth-authorization-server": ("get", 200),
    "/.well-known/oauth-protected-resource": ("get", 200),
    "/.well-known/oauth-protected-resource/mcp": ("get", 200),
    "/.well-known/oauth-protected-resource/mcp/": ("get", 200),
    "/oauth/register": ("post", 400),
    "/oauth/token": ("post", 400),
    "/oauth/revoke": ("post", 400),
}
PROBES = {"/healthz": ("get", 200), "/metrics": ("get", 404)}  # answered ahead of the URL list
CONSENT = "/oauth/authorize"
CAST = pytest.mark.parametrize("place", range(4), ids=["owner", "member", "outsider", "nobody"])


def every_route(resolver, namespace=None, prefix="/"):
    """Named or not, and wherever it is included."""
    for route in resolver.url_patterns:
        if isinstance(route, URLResolver):
            yield from every_route(route, route.namespace or namespace, f"{prefix}{route.pattern}")
        elif namespace == "api":
            yield f"api:{route.name or route.pattern}"
        elif namespace in NAMESPACES:
            yield f"{namespace}:{route.name or route.pattern}"
        else:
            yield f"{prefix}{route.pattern}"


def test_every_route_has_an_expectation():
    expected = [*EXPECTED, *(f"api:{name}" for name in API_ROUTES), *FOR_PROGRAMS, CONSENT]
    assert sorted(every_route(get_resolver())) == sorted(expected)


def answer(person, method, address, data):
    """None where the route doesn't take the method. Whatever it changes is undone."""
    with transaction.atomic():
        client, entries = signed_in(Client(), person) if person else Client(), AuditEntry.objects.count()
        response = getattr(client, method)(address, data)
        changed = AuditEntry.objects.count() != entries
        transaction.set_rollback(True)
    if response.status_code == 405:
        return None
    if response.get("Location", "").startswith("/sign-in/?next="):
        return SIGN_IN
    if response.status_code >= 400:
        return f"{response.status_code} after a change" if changed else response.status_code
    return IN


@CAST
def test_each_route_lets_in_only_those_it_is_for(agent, owner, member, outsider, figma, settings, place):
    offer_sign_in(settings, figma)
    add_rows(owner, figma, "ada")
    ids = ids_of(owner) | {
        "invitation_id": owner.coven.invitations.get().pk,
        "choice_id": owner.coven.choices.first().pk,
        "key_id": agent.key.pk,
        "declaration_id": Declaration.objects.get().pk,
        "token": "made-up",
        "uidb64": "MQ",
    }
    person = [owner, member, outsider, None][place]
    data = {"design": Design.objects.get(kind=Kind.LINKED).pk, "level": "read"}

    found = {}
    for name, parameters in routes().items():
        address = reverse(name, kwargs={parameter: ids[parameter] for parameter in parameters})
        found[name] = {answer(person, method, address, data) for method in ("get", "post")} - {None}

    assert found == {name: {answers[place]} for name, answers in EXPECTED.items()}


@CAST
def test_the_routes_for_programs_answer_everyone_alike(owner, member, outsider, settings, place):
    settings.AICOVEN_METRICS_TOKEN = "scraper"
    person = [owner, member, outsider, None][place]
    client = signed_in(Client(enforce_csrf_checks=True), person) if person else Client(enforce_csrf_checks=True)
    for path, (method, status) in (FOR_PROGRAMS | PROBES).items():
        assert getattr(client, method)(path).status_code == status, path


@CAST
def test_only_members_see_a_coven_on_the_consent_page_and_let_a_client_into_it(owner, member, outsider, place):
    flow, person = Flow(owner), [owner, member, outsider, None][place]
    flow.browser = signed_in(Client(), person) if person else Client()
    is_in = MEMBERS[place] == IN

    assert (owner.coven.name in flow.show().text) == is_in
    way_on = flow.allow().get("Location", "")
    assert ("code" in query_of(way_on)) == is_in
    assert way_on.startswith("/sign-in/?next=") == (person is None)

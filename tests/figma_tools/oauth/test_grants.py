from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.core import serializers
from django.db import connection
from django.test import Client
from django.utils import timezone
from oauth2_provider.models import AccessToken, Application, Grant, RefreshToken

from aicoven.covens.keys import revoke_key
from aicoven.covens.models import ApiKey, AuditEntry, KeyKind, Membership
from figma_tools.oauth import endpoints
from figma_tools.oauth.grants import prune_oauth
from figma_tools.oauth.validator import RACE, Validator
from tests.figma_tools.oauth.flow import CALLBACK, ORIGIN, Flow, query_of, register, use


@pytest.fixture
def flow(member):
    return Flow(member)


def grant():
    return ApiKey.objects.get(kind=KeyKind.GRANT)


def error_of(response):
    return response.status_code, response.json()["error"]


def at_once(action):
    def attempt(_):
        try:
            return action()
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        return list(pool.map(attempt, range(4)))


@pytest.mark.parametrize("host", ["testserver", "localhost:8000"])
@pytest.mark.parametrize("path", ["/mcp", "/mcp/"])
def test_a_challenge_leads_to_metadata_for_the_address_that_was_typed(db, host, path):
    client = Client(headers={"Host": host})
    challenge = client.post(path, {}, content_type="application/json")["WWW-Authenticate"]
    assert challenge == f'Bearer resource_metadata="http://{host}/.well-known/oauth-protected-resource{path}"'
    resource = client.get(challenge.split('"')[1]).json()
    assert (resource["resource"], resource["authorization_servers"]) == (f"http://{host}{path}", [f"http://{host}"])


def test_behind_a_proxy_the_public_address_is_the_issuer_whatever_host_is_passed_on(client, settings):
    public = "https://coven.example"
    settings.OAUTH2_PROVIDER = settings.OAUTH2_PROVIDER | {"OIDC_ISS_ENDPOINT": public}
    assert f'"{public}/.well-known/' in client.post("/mcp")["WWW-Authenticate"]
    assert client.get("/.well-known/oauth-protected-resource/mcp").json()["resource"] == f"{public}/mcp"
    assert client.get("/.well-known/oauth-authorization-server").json()["token_endpoint"] == f"{public}/oauth/token"


def test_the_server_offers_codes_with_s256_and_nothing_else(client):
    server = client.get("/.well-known/oauth-authorization-server").json()
    assert server["issuer"] == ORIGIN
    assert server["code_challenge_methods_supported"] == ["S256"]
    assert server["response_types_supported"] == ["code"]
    assert server["grant_types_supported"] == ["authorization_code", "refresh_token"]
    assert server["registration_endpoint"] == f"{ORIGIN}/oauth/register"
    assert server["client_id_metadata_document_supported"]
    assert "none" in server["token_endpoint_auth_methods_supported"]


def test_a_token_acts_as_the_member_in_the_coven_that_they_picked(agent, owner, outsider, figma):
    Membership.objects.create(coven=outsider.coven, user=owner.user)
    answer = use(Flow(owner).tokens()["access_token"]).json()["result"]
    assert figma.sample.key in answer["content"][0]["text"]
    entry = AuditEntry.objects.get(tool="list_files")
    assert (entry.coven, entry.actor, entry.key_name, entry.key_id) == (owner.coven, "owner", "Scribe", grant().pk)


def test_the_answer_carries_the_state_and_the_issuer(flow):
    address = flow.allow()["Location"]
    assert address.startswith(f"{CALLBACK}?")
    assert (query_of(address)["state"], query_of(address)["iss"]) == ("a b&c", ORIGIN)


def test_a_code_that_is_never_redeemed_leaves_no_grant(flow):
    flow.code()
    assert not ApiKey.objects.exists()


def test_tokens_and_secrets_are_stored_only_as_digests(member):
    client = register(token_endpoint_auth_method="client_secret_post").json()
    flow = Flow(member, client["client_id"])
    assert error_of(flow.redeem(flow.code())) == (401, "invalid_client")
    tokens = flow.redeem(flow.code(), client_secret=client["client_secret"]).json()
    models = (AccessToken, RefreshToken, Application, ApiKey, AuditEntry)
    stored = serializers.serialize("json", [row for model in models for row in model.objects.all()])
    assert client["client_id"] in stored
    assert not any(
        secret in stored for secret in (tokens["access_token"], tokens["refresh_token"], client["client_secret"])
    )


@pytest.mark.parametrize("resource", [None, f"{ORIGIN}/mcp", f"{ORIGIN}/mcp/", ORIGIN])
def test_a_token_is_bound_to_this_resource(flow, resource):
    token = flow.tokens(resource=resource)["access_token"]
    assert use(token).status_code == 200
    assert use(token, HTTP_HOST="localhost").status_code == 401
    assert Client().get("/api/v1/tools", headers={"Authorization": f"Bearer {token}"}).status_code == 401


def test_a_token_can_not_be_had_for_another_resource(flow):
    other = "https://other.example/mcp"
    assert error_of(flow.redeem(flow.code(), resource=other)) == (400, "invalid_target")
    tokens = flow.tokens()
    assert error_of(flow.refresh(tokens, resource=other)) == (400, "invalid_target")
    assert flow.refresh(tokens).status_code == 200


@pytest.mark.parametrize(
    "change", [{"code_verifier": "w" * 50}, {"code_verifier": None}, {"redirect_uri": f"{CALLBACK}/other"}]
)
def test_a_code_needs_its_verifier_and_its_address(flow, change):
    assert flow.redeem(flow.code(), **change).status_code == 400
    assert not ApiKey.objects.exists()


def test_a_code_and_a_refresh_token_serve_only_their_client(flow, member):
    assert error_of(Flow(member).redeem(flow.code())) == (400, "invalid_grant")
    assert error_of(Flow(member).refresh(flow.tokens())) == (400, "invalid_grant")


def test_a_code_is_redeemed_once_even_by_requests_that_come_together(transactional_db, flow):
    code = flow.code()
    assert sorted(answer.status_code for answer in at_once(lambda: flow.redeem(code))) == [200, 400, 400, 400]
    assert grant().revoked_at


def test_a_replayed_code_ends_the_grant_that_it_started_and_no_other(flow):
    code, other = flow.code(), flow.tokens()
    tokens = flow.refresh(flow.redeem(code).json()).json()
    assert error_of(flow.redeem(code)) == (400, "invalid_grant")
    assert (use(tokens["access_token"]).status_code, flow.refresh(tokens).status_code) == (401, 400)
    assert use(other["access_token"]).status_code == 200
    assert AuditEntry.objects.filter(action="key.revoked").count() == 1


@pytest.mark.parametrize("verifier", ["w" * 50, None])
def test_a_spent_code_without_its_verifier_ends_nothing(flow, verifier):
    code = flow.code()
    tokens = flow.redeem(code).json()
    assert flow.redeem(code, code_verifier=verifier).status_code == 400
    assert use(tokens["access_token"]).status_code == 200


def test_a_code_that_is_spent_while_it_is_being_checked_is_refused(flow, monkeypatch):
    code, validate = flow.code(), Validator.validate_code

    def validate_then_lose_the_race(*args, **kwargs):
        valid = validate(*args, **kwargs)
        Grant.objects.all().delete()
        return valid

    monkeypatch.setattr(Validator, "validate_code", validate_then_lose_the_race)
    assert error_of(flow.redeem(code)) == (400, "invalid_grant")


def test_a_refresh_token_is_spent_once_even_by_requests_that_come_together(transactional_db, flow):
    tokens = flow.tokens()
    answers = sorted(at_once(lambda: flow.refresh(tokens)), key=lambda answer: answer.status_code)
    assert [answer.status_code for answer in answers] == [200, 400, 400, 400]
    assert use(answers[0].json()["access_token"]).status_code == 200


@pytest.mark.parametrize(("hours", "error"), [(1, "invalid_grant"), (9, "temporarily_unavailable")])
def test_a_refresh_that_comes_just_after_another_is_refused_and_keeps_the_grant(flow, hours, error):
    old = flow.tokens()
    RefreshToken.objects.update(created=timezone.now() - timedelta(hours=hours))
    new = flow.refresh(old).json()
    assert error_of(flow.refresh(old)) == (400, error)
    assert (use(new["access_token"]).status_code, flow.refresh(new).status_code) == (200, 200)


def test_refreshing_replaces_both_tokens_and_keeps_the_grant(flow):
    old = flow.tokens()
    ends = grant().expires_at
    new = flow.refresh(old).json()
    assert new["refresh_token"] != old["refresh_token"]
    assert (use(old["access_token"]).status_code, use(new["access_token"]).status_code) == (401, 200)
    assert grant().expires_at > ends


@pytest.mark.parametrize("after", ["a while", "another refresh"])
def test_a_replayed_refresh_token_ends_the_grant(flow, after):
    old = flow.tokens()
    new = flow.refresh(old).json()
    if after == "a while":
        RefreshToken.objects.exclude(revoked=None).update(revoked=timezone.now() - RACE)
    else:
        new = flow.refresh(new).json()
    assert error_of(flow.refresh(old)) == (400, "invalid_grant")
    assert (use(new["access_token"]).status_code, flow.refresh(new).status_code) == (401, 400)
    assert grant().revoked_at


def test_an_expired_access_token_is_refused_and_can_be_refreshed(flow):
    tokens = flow.tokens()
    AccessToken.objects.update(expires=timezone.now())
    assert 'error="invalid_token"' in use(tokens["access_token"])["WWW-Authenticate"]
    assert use(flow.refresh(tokens).json()["access_token"]).status_code == 200


def test_a_refresh_token_calls_no_tool(flow):
    assert use(flow.tokens()["refresh_token"]).status_code == 401


@pytest.mark.parametrize(
    "end",
    [
        pytest.param(lambda member: revoke_key(grant(), actor=member), id="revoked"),
        pytest.param(lambda member: member.delete(), id="left"),
        pytest.param(lambda member: member.coven.delete(), id="coven deleted"),
        pytest.param(lambda member: ApiKey.objects.update(expires_at=timezone.now()), id="lapsed"),
    ],
)
def test_both_tokens_end_with_their_grant(flow, member, end):
    tokens = flow.tokens()
    end(member)
    assert use(tokens["access_token"]).status_code == 401
    assert error_of(flow.refresh(tokens)) == (400, "invalid_grant")


def test_joining_again_revives_neither_a_token_nor_a_code(flow, member):
    tokens, code = flow.tokens(), flow.code()
    member.delete()
    Membership.objects.create(coven=member.coven, user=member.user)
    assert (use(tokens["access_token"]).status_code, flow.refresh(tokens).status_code) == (401, 400)
    assert error_of(flow.redeem(code)) == (400, "invalid_grant")


@pytest.mark.parametrize("which", ["access_token", "refresh_token"])
def test_a_client_can_give_its_own_grant_up_and_no_other(flow, member, which):
    tokens = flow.tokens()
    Flow(member).post("/oauth/revoke", token=tokens[which])
    assert use(tokens["access_token"]).status_code == 200
    assert flow.post("/oauth/revoke", token=tokens[which]).status_code == 200
    assert use(tokens["access_token"]).status_code == 401
    assert grant().revoked_at


def test_scopes_that_clients_ask_for_by_habit_change_nothing(flow):
    tokens = flow.tokens(scope="openid offline_access")
    assert tokens["scope"] == flow.refresh(tokens, scope="openid offline_access").json()["scope"] == "mcp"


@pytest.mark.parametrize(
    "grant_type", ["password", "client_credentials", "openid", "urn:ietf:params:oauth:grant-type:device_code", None]
)
def test_other_grant_types_are_refused(flow, grant_type):
    assert error_of(flow.post("/oauth/token", grant_type=grant_type)) == (400, "unsupported_grant_type")


@pytest.mark.parametrize("path", ["/oauth/token", "/oauth/revoke", "/oauth/token?a=%zz"])
@pytest.mark.parametrize("form", [{}, {"code": "\0", "token": "\0"}, {"code": "é", "client_id": None}])
def test_a_malformed_token_request_is_refused(flow, path, form):
    assert flow.post(path, grant_type="authorization_code", **form).status_code in (400, 401)


def test_token_requests_are_limited(flow, monkeypatch):
    monkeypatch.setattr(endpoints, "TOKEN_REQUESTS_A_MINUTE", 1)
    assert flow.refresh(flow.tokens()).status_code == 429


def test_pruning_takes_what_has_expired_and_keeps_what_is_in_use(flow, member):
    tokens, abandoned = flow.tokens(), Flow(member)
    abandoned.code()
    long_ago = timezone.now() - timedelta(days=40)
    Grant.objects.update(expires=long_ago)
    AccessToken.objects.update(expires=long_ago)
    Application.objects.update(updated=long_ago)
    new = Flow(member)
    prune_oauth()
    assert set(Application.objects.values_list("client_id", flat=True)) == {flow.client_id, new.client_id}
    assert flow.refresh(tokens).status_code == 200


@pytest.mark.parametrize("path", ["/oauth/token", "/oauth/revoke"])
def test_a_nul_in_a_basic_header_is_an_unknown_client(db, client, path):
    form = "grant_type=refresh_token&refresh_token=a&token=a"
    headers = {"Authorization": "Basic YQA6Yg=="}  # a, NUL, a colon and b
    assert client.post(path, form, "application/x-www-form-urlencoded", headers=headers).status_code == 401

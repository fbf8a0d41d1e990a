from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest

from connections.sandbox import sample
from connections.sandbox.figma import limits

FILE = f"/v1/files/{sample.KEY}"
CALLBACK = "http://127.0.0.1/callback"
# The worked example of RFC 7636.
VERIFIER, CHALLENGE = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk", "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM"


def personal(token):
    return {"X-Figma-Token": token}


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def refusal(response):
    return response.status_code, response.json().get("err") or response.json()["message"]


def authorize_url(figma, scope="current_user:read,file_content:read"):
    query = {"client_id": figma.app.client_id, "redirect_uri": CALLBACK, "scope": scope, "state": "xyz"}
    return "/oauth?" + urlencode(query | {"response_type": "code", "code_challenge": CHALLENGE})


def query_of(url):
    return dict(parse_qsl(urlsplit(url).query))


def exchange(figma, http, code, secret=None, **changes):
    form = {"grant_type": "authorization_code", "code": code, "redirect_uri": CALLBACK, "code_verifier": VERIFIER}
    return http.post(
        "/v1/oauth/token", data=form | changes, auth=(figma.app.client_id, secret or figma.app.client_secret)
    )


def test_each_kind_of_bad_token_gets_its_own_refusal(figma, api):
    signed_in = figma.sign_in().access_token
    figma.expire(signed_in)
    figma.expire(figma.member.token)
    figma.revoke(figma.outsider.token)
    assert refusal(api("/v1/me", headers={})) == (401, "Missing credentials")
    assert refusal(api("/v1/me", headers=personal(figma.outsider.token))) == (401, "Invalid token")
    assert refusal(api("/v1/me", headers=personal(figma.member.token))) == (401, "Token has expired")
    assert refusal(api("/v1/me", headers=bearer(signed_in))) == (403, "Token expired")
    assert "X-Figma-Token" in refusal(api("/v1/me", headers=bearer(figma.owner.token)))[1]


def test_a_missing_scope_is_named_beside_those_held(figma, api):
    headers = bearer(figma.sign_in(scopes=["current_user:read"]).access_token)
    text = 'Invalid scope: ["current_user:read"]. This endpoint requires the folders:read scope.'
    assert refusal(api(f"/v2/folders/{sample.FOLDER_ID}/files", headers=headers)) == (403, text)


@pytest.mark.parametrize("path", [FILE, f"{FILE}/meta", f"{FILE}/comments", f"/v2/folders/{sample.FOLDER_ID}/files"])
def test_what_is_not_shared_is_not_found(figma, api, path):
    assert api(path, headers=personal(figma.member.token)).status_code == 200
    assert refusal(api(path, headers=personal(figma.outsider.token))) == (404, "Not found")


def test_a_starter_file_runs_out_for_days_without_blocking_other_tiers_users_or_plans(figma, api):
    figma.settings.plan = limits.PROFESSIONAL
    figma.sample.plan = limits.STARTER
    *allowed, limited = [api(FILE, depth=1) for _ in range(7)]
    assert {response.status_code for response in allowed} == {200}
    assert refusal(limited) == (429, "Rate limit exceeded")
    assert int(limited.headers["Retry-After"]) > 4 * 86400
    assert (limited.headers["X-Figma-Plan-Tier"], limited.headers["X-Figma-Rate-Limit-Type"]) == ("starter", "low")
    assert api(FILE, headers=personal(figma.issue_token())).status_code == 429
    assert api(f"{FILE}/meta").status_code == 200
    assert api(FILE, headers=personal(figma.member.token)).status_code == 200
    assert api(f"/v1/files/{figma.add_file().key}").status_code == 200


def test_the_consent_page_signs_in_the_chosen_user_with_a_code_that_works_once(figma, http, api):
    assert figma.member.handle in http.get(authorize_url(figma)).text
    answer = http.post(authorize_url(figma), data={"user": figma.member.id, "allow": "yes"})
    callback = query_of(answer.headers["Location"])
    tokens = exchange(figma, http, callback["code"]).json()
    assert (callback["state"], tokens["user_id_string"]) == ("xyz", figma.member.id)
    assert api("/v1/me", headers=bearer(tokens["access_token"])).json()["handle"] == figma.member.handle
    assert exchange(figma, http, callback["code"]).json() == {"error": "invalid_grant"}


def test_declining_gives_no_code(figma, http):
    answer = http.post(authorize_url(figma), data={"user": figma.member.id})
    assert query_of(answer.headers["Location"]) == {"error": "access_denied", "state": "xyz"}


def test_a_scope_that_the_app_lacks_is_refused_before_consent(figma, http):
    assert refusal(http.get(authorize_url(figma, "folders:read"))) == (400, "Invalid scopes for app")


@pytest.mark.parametrize(("wrong", "status"), [("code_verifier", 400), ("redirect_uri", 400), ("secret", 401)])
def test_the_exchange_checks_every_part(figma, http, wrong, status):
    code = query_of(figma.authorize(authorize_url(figma)))["code"]
    assert exchange(figma, http, code, **{wrong: "wrong"}).status_code == status


@pytest.mark.parametrize("path", ["/v1/oauth/refresh", "/v1/oauth/token"])
def test_a_refresh_ends_the_last_access_token_and_works_until_the_app_is_removed(figma, http, api, path):
    grant = figma.sign_in()
    form = {"grant_type": "refresh_token", "refresh_token": grant.refresh_token}
    request = {"data": form, "auth": (figma.app.client_id, figma.app.client_secret)}
    first, second = (http.post(path, **request).json() for _ in range(2))
    tokens = [grant.access_token, first["access_token"], second["access_token"]]
    assert [api("/v1/me", headers=bearer(token)).status_code for token in tokens] == [401, 401, 200]
    assert "refresh_token" not in second
    figma.remove_app()
    assert http.post(path, **request).status_code == 400
    assert api("/v1/me", headers=bearer(second["access_token"])).status_code == 401

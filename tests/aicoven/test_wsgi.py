import httpx
import pytest

from aicoven import wsgi


@pytest.fixture
def seen(monkeypatch):
    """What Django is handed."""
    seen = {}

    def django(environ, start_response):
        seen.update(environ)
        start_response("200 OK", [])
        return [b""]

    monkeypatch.setattr(wsgi, "_django", django)
    return seen


def send(**options):
    with httpx.Client(transport=httpx.WSGITransport(wsgi.application, remote_addr="127.0.0.9")) as client:
        return client.post("http://localhost/", **options)


@pytest.mark.parametrize("pack", [bytes, lambda body: iter([body])], ids=["with a length", "chunked"])
def test_a_body_past_the_limit_never_reaches_django(seen, settings, pack):
    body = b"x" * settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    refusal = send(content=pack(body + b"x"))
    assert (refusal.status_code, refusal.json()["error"]["kind"], seen) == (413, "too_large", {})
    send(content=pack(body))
    assert (seen["wsgi.input"].read(), int(seen["CONTENT_LENGTH"])) == (body, len(body))


@pytest.mark.parametrize(
    ("proxies", "address"), [(0, "127.0.0.9"), (1, "127.0.0.3"), (2, "127.0.0.2"), (4, "127.0.0.9")]
)
def test_only_the_stated_proxies_are_believed(seen, settings, proxies, address):
    settings.AICOVEN_PROXIES = proxies
    send(headers={"X-Forwarded-For": "127.0.0.1, 127.0.0.2,127.0.0.3"})
    assert seen["REMOTE_ADDR"] == address


def test_a_proxy_that_names_no_scheme_causes_no_redirect_loop(seen, settings):
    settings.SECURE_SSL_REDIRECT = True
    send()
    assert seen["wsgi.url_scheme"] == "https"

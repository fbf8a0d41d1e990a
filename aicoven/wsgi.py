"""The application, behind what must happen before Django sees a request."""

import gc
import io
import json
import os
from collections.abc import Iterable
from contextlib import closing
from importlib import import_module
from wsgiref.types import StartResponse, WSGIEnvironment

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.http import HttpResponse

from aicoven.errors import TooLarge

MB = 2**20
MAX_DISCARDED_MB = 128

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "aicoven.settings")
_django = get_wsgi_application()
import_module(settings.ROOT_URLCONF)  # now, so that a process is whole once it answers /healthz
gc.freeze()  # the collector need never walk the code that has just been loaded


def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
    if _body_size(environ) > settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
        return _refuse_body(environ, start_response)
    if settings.SECURE_SSL_REDIRECT:
        environ["wsgi.url_scheme"] = "https"  # unless the proxy says otherwise, so that a silent one causes no loop
    if settings.AICOVEN_PROXIES:
        # Each proxy appends the address that it saw. Whatever stands before those, the client wrote.
        hops = environ.get("HTTP_X_FORWARDED_FOR", "").replace(",", " ").split()
        if len(hops) >= settings.AICOVEN_PROXIES:
            environ["REMOTE_ADDR"] = hops[-settings.AICOVEN_PROXIES]
    response = _django(environ, start_response)
    if not isinstance(response, HttpResponse):
        return response
    # A list is sent in one write, and the thread and its database connection need not wait for a slow reader.
    with closing(response):
        return [response.content]


def _body_size(environ: WSGIEnvironment) -> int:
    """Django takes a body of no stated length for an empty one, so a chunked body is measured here."""
    if not environ.get("CONTENT_LENGTH") and environ["REQUEST_METHOD"] in ("POST", "PUT", "PATCH"):
        body = environ["wsgi.input"].read(settings.DATA_UPLOAD_MAX_MEMORY_SIZE + 1)
        environ["CONTENT_LENGTH"] = str(len(body))
        if len(body) <= settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
            environ["wsgi.input"] = io.BytesIO(body)
    return int(environ.get("CONTENT_LENGTH") or 0)


def _refuse_body(environ: WSGIEnvironment, start_response: StartResponse) -> list[bytes]:
    # A client that is cut off while it sends sees a broken pipe and never the reason.
    if int(environ["CONTENT_LENGTH"]) <= MAX_DISCARDED_MB * MB:
        for _ in range(MAX_DISCARDED_MB):
            environ["wsgi.input"].read(MB)
    message = f"A request's body may have {settings.DATA_UPLOAD_MAX_MEMORY_SIZE // MB} MB at most. Send less."
    start_response("413 Content Too Large", [("Content-Type", "application/json")])
    return [json.dumps({"error": {"kind": TooLarge.kind, "message": message, "retry_after": None}}).encode()]

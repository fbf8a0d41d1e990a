import json
import logging
import sys
import uuid

import pytest
from django.test import RequestFactory
from django.urls import resolve
from hypothesis import given, settings
from hypothesis import strategies as st

from aicoven.crypto import generate_key, generate_token
from aicoven.logs import JsonFormatter, hide_secrets


def line_for(message, *args, exc_info=None, **extra):
    record = logging.makeLogRecord({"msg": message, "args": args, "levelname": "ERROR", "exc_info": exc_info, **extra})
    return JsonFormatter().format(record)


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("sent {} to Figma", "figd_Ab-cd_ef12"),
        ("sent {} to Figma", "figabc_Ab-cd_ef12"),
        ("sent {} to Zeplin", "eyJhbGci.eyJzdWIi.c2ln"),
        ("Bearer {}", generate_token("acv_")),
        ("/invitations/{}/", generate_token()),
        ("key {}", generate_key()),
        ("GET https://images.example/a.png?Expires=1&Signature={} failed", "abc"),
        ("/complete/figma/?code={}", "xyz"),
        ("postgres://aicoven:{}@db/aicoven", "hunter2"),
    ],
    ids=["token", "longer prefix", "JWT", "key", "link", "encryption key", "signed URL", "code", "password"],
)
def test_secrets_are_hidden_in_messages_and_tracebacks(template, secret):
    try:
        raise ValueError(template.format(secret))
    except ValueError:
        line = line_for("%s", template.format(secret), exc_info=sys.exc_info())
    assert secret not in line
    assert "[hidden]" in json.loads(line)["traceback"]


def test_what_an_operator_needs_stays():
    text = (
        f"figma_tools/x.py in _require_the_file_to_be_chosen_in_this_coven, figma_production: {uuid.uuid4()} Why? a=b"
    )
    assert hide_secrets(text) == text


def test_a_failed_request_is_named_by_its_route():
    request = RequestFactory().get("/password/Mg/short/")
    request.resolver_match = resolve(request.path)
    assert "short" not in line_for("Internal Server Error: %s", request.path, request=request)


@settings(derandomize=True, max_examples=50)
@given(st.text())
def test_any_text_stays_on_one_line(text):
    assert len(line_for("%s", text).splitlines()) == 1


def test_httpx_logs_no_requests_at_any_level(caplog):
    caplog.set_level(logging.INFO)
    assert not logging.getLogger("httpx").isEnabledFor(logging.INFO)

"""`/healthz` and `/metrics`, and what is counted for the latter."""

import logging
import os
import time
from collections.abc import Callable, Container

from django.conf import settings
from django.db import DatabaseError, connection
from django.http import HttpRequest, HttpResponse, HttpResponseNotFound, JsonResponse
from django.utils.crypto import constant_time_compare
from prometheus_client import CONTENT_TYPE_LATEST, REGISTRY, CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector

from aicoven.covens.models import AuditEntry

BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)

# No label names a coven, a person or a file, and none takes a value that a caller makes up.
REQUESTS = Counter("aicoven_http_requests", "Requests answered", ["route", "status"])
REQUEST_SECONDS = Histogram("aicoven_http_request_seconds", "Time to answer a request", ["route"], buckets=BUCKETS)
CALLS = Counter("aicoven_tool_calls", "Agents' calls, allowed or refused", ["tool", "outcome"])
CALL_SECONDS = Histogram("aicoven_tool_call_seconds", "Time that a call took", ["tool"], buckets=BUCKETS)
VENDOR_REQUESTS = Counter("aicoven_vendor_requests", "Requests that calls made, by rate-limit tier", ["vendor", "tier"])
SAVED_REQUESTS = Counter("aicoven_saved_requests", "Tier 1 requests that stored copies made needless")

logger = logging.getLogger(__name__)


def middleware(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """Stands first, since probes and scrapers come by IP address and would fail the check of the host's name."""

    def answer(request: HttpRequest) -> HttpResponse:
        if request.path == "/healthz":
            return _health()
        if not settings.AICOVEN_METRICS_TOKEN:
            return get_response(request)
        if request.path == "/metrics":
            return _metrics(request)
        started = time.perf_counter()
        response = get_response(request)
        route = f"/{request.resolver_match.route}" if request.resolver_match else "other"
        REQUESTS.labels(route, response.status_code).inc()
        REQUEST_SECONDS.labels(route).observe(time.perf_counter() - started)
        return response

    return answer


def observe_call(entry: AuditEntry, tools: Container[str], **kwargs: object) -> None:
    tool = entry.tool if entry.tool in tools else "other"
    if logger.isEnabledFor(logging.INFO):
        facts = ("actor", "run_id", "source", "file_key", "version", "outcome", "milliseconds")
        fields = {"coven": entry.coven_id, "tool": tool} | {name: getattr(entry, name) for name in facts}
        logger.info("Tool called", extra={"fields": fields})
    if settings.AICOVEN_METRICS_TOKEN:
        CALLS.labels(tool, entry.outcome).inc()
        CALL_SECONDS.labels(tool).observe(entry.milliseconds / 1000)
        SAVED_REQUESTS.inc(entry.saved_requests)
        for tier, count in enumerate((entry.tier1_requests, entry.tier2_requests, entry.tier3_requests), 1):
            if count:
                VENDOR_REQUESTS.labels(entry.vendor, tier).inc(count)


def _health() -> HttpResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except DatabaseError:
        logger.exception("The database doesn't answer")
        return JsonResponse({"status": "The database doesn't answer."}, status=503)
    return JsonResponse({"status": "ok"})


def _metrics(request: HttpRequest) -> HttpResponse:
    if not constant_time_compare(request.headers.get("Authorization", ""), f"Bearer {settings.AICOVEN_METRICS_TOKEN}"):
        return HttpResponseNotFound()
    registry = REGISTRY
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        registry = CollectorRegistry()
        MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    return HttpResponse(generate_latest(registry), content_type=CONTENT_TYPE_LATEST)

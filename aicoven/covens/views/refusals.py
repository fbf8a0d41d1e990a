from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from aicoven.errors import AICovenError


@contextmanager
def refusal_as_message(request: HttpRequest) -> Iterator[None]:
    """Skips the rest of the block when an action refuses, and says why on the next page."""
    try:
        yield
    except AICovenError as refusal:
        messages.error(request, str(refusal))


def dead_link(request: HttpRequest, reason: str) -> HttpResponse:
    return render(request, "registration/dead_link.html", {"reason": reason}, status=404)

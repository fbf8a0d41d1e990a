"""Ways for a vendor to go wrong. Switch one on with `server.fail(pattern, fault)`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from random import Random

from connections.sandbox.messages import Delivery, Request, Response, html_response, json_response

Answer = Callable[[], Response]
Fault = Callable[[Answer], Response]
"""Is handed the way to the true reply, and gives the reply to send. Unless it takes that way, nothing is done."""


@dataclass
class Rule:
    pattern: str
    method: str | None
    fault: Fault
    times: int | None
    skip: int
    probability: float
    random: Random

    def claim(self, request: Request) -> bool:
        """Whether the fault strikes this request, which uses up one of its times."""
        if self.times == 0 or self.method not in (None, request.method) or not fnmatchcase(request.path, self.pattern):
            return False
        if self.skip:
            self.skip -= 1
            return False
        if self.random.random() >= self.probability:
            return False
        if self.times is not None:
            self.times -= 1
        return True


def _always(response: Response) -> Fault:
    return lambda answer: response


def reply(status: int, body: object = b"", headers: Mapping[str, str] | None = None) -> Fault:
    """Any reply: bytes go as they are, anything else as JSON."""
    if isinstance(body, bytes):
        return _always(Response(status, body, headers=headers or {}))
    return _always(json_response(body, status, headers))


def error(status: int, text: str = "Internal server error") -> Fault:
    return reply(status, {"status": status, "err": text})


def rate_limit(retry_after: int) -> Fault:
    return reply(429, {"status": 429, "err": "Rate limit exceeded"}, {"Retry-After": str(retry_after)})


def html(status: int = 502) -> Fault:
    """A proxy's page in place of JSON."""
    return _always(html_response("<!DOCTYPE html><html><body><h1>The request failed</h1></body></html>", status))


def cut() -> Fault:
    """Half of the promised body, then the connection closes."""
    return lambda answer: replace(answer(), delivery=Delivery.CUT)


def drip(interval: float = 0.05) -> Fault:
    """The body a byte at a time, which no per-read timeout catches."""
    return lambda answer: replace(answer(), delivery=Delivery.DRIP, pause=interval)


def silence() -> Fault:
    """No reply, until the client gives up."""
    return _always(Response(delivery=Delivery.SILENCE))


def hang_up() -> Fault:
    return _always(Response(delivery=Delivery.HANG_UP))


def delay(seconds: float) -> Fault:
    """The true reply as of the request's arrival, sent late."""
    return lambda answer: replace(answer(), pause=seconds)


def after_doing(fault: Fault) -> Fault:
    """The request takes effect and then fails, like a comment that lands although its reply is lost."""

    def strike(answer: Answer) -> Response:
        response = answer()
        return fault(lambda: response)

    return strike

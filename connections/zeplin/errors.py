"""What Zeplin's refusals mean. Its own words are never repeated."""

import time

import msgspec

from aicoven.errors import AICovenError, Forbidden, InvalidRequest, NotFound, RateLimited, Unreachable
from connections.refusals import TokenRefused, read_number, sane_wait
from connections.transport import Reply

_MILLISECONDS_FROM = 10**11  # as seconds, this would be the year 5138
MAX_WAIT_SECONDS = 60  # the limit is per minute, so a longer wait is only two clocks disagreeing


class Archived(Forbidden):
    def __init__(self) -> None:
        super().__init__("This Zeplin project is archived, which closes it to the API. Activate it in Zeplin.")


class _Refusal(msgspec.Struct):
    message: str
    detail: object = None


def classify(reply: Reply, *, subject: str) -> AICovenError:
    """The error for a reply other than 200 about a project, screen or account."""
    if reply.status == 429:
        return RateLimited("Zeplin's rate limit is used up.", _wait(reply))
    try:
        refusal = msgspec.json.decode(reply.body, type=_Refusal)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return _trouble(reply)
    match reply.status:
        case 400:
            return InvalidRequest("Zeplin refused the request as invalid. Check the screen or version it names.")
        case 401:
            return TokenRefused(expired="expired" in f"{refusal.message} {refusal.detail}".lower(), vendor="Zeplin")
        case 403:
            return Forbidden(f"This account's role in Zeplin may not read this {subject}. Ask the project's admin.")
        case 404:
            return NotFound(f"Zeplin has no such {subject}, or this account isn't a member. Check the link.")
        case 422:
            return Archived()
    return _trouble(reply)


def _wait(reply: Reply) -> int:
    reset = read_number(reply.headers.get("Zeplin-RateLimit-Reset"))
    if reset is None:
        return sane_wait(read_number(reply.headers.get("Retry-After")))
    # Sources disagree on the unit.
    seconds = reset / 1000 if reset >= _MILLISECONDS_FROM else reset
    return min(sane_wait(max(seconds - time.time(), 1)), MAX_WAIT_SECONDS)


def _trouble(reply: Reply) -> Unreachable:
    return Unreachable(f"Zeplin, or something in front of it, answered {reply.status}. Try again shortly.")

"""What Figma's refusals mean. Its status codes have changed over time, so the text decides. It is never repeated."""

import msgspec

from aicoven.errors import (
    AICovenError,
    Forbidden,
    InvalidRequest,
    MissingScope,
    NotFound,
    RateLimited,
    TooLarge,
    Unreachable,
    UnsupportedFile,
)
from connections.refusals import TokenRefused, read_number, sane_wait
from connections.transport import NeverSent, Reply

__all__ = [
    "NO_LAYERS",
    "FigmaRateLimited",
    "NeverSent",
    "NotExportable",
    "PlanLimited",
    "RenderTimeout",
    "RequestTooLarge",
    "TokenRefused",
    "classify",
    "classify_refresh",
]

NO_LAYERS = "Figma's API has no layers for this kind of file. Design and FigJam files can be read."

_PLANS = {
    "starter": "Starter",
    "student": "Education",
    "pro": "Professional",
    "org": "Organization",
    "enterprise": "Enterprise",
}


class FigmaRateLimited(RateLimited):
    """`plan` and `limit_type` are Figma's own words (such as starter and low), or empty."""

    def __init__(self, retry_after: int, *, plan: str = "", limit_type: str = "") -> None:
        self.plan = plan if plan in _PLANS else ""
        self.limit_type = limit_type if limit_type in ("low", "high") else ""
        cause = "Figma's rate limit is used up"
        cause += f" for this file's {_PLANS[plan]} plan." if self.plan else "."
        if self.limit_type == "low":
            cause += " A Dev or Full seat, with the file in a paid plan, is allowed far more."
        super().__init__(cause, retry_after)


class NotExportable(Forbidden):
    def __init__(self, more: str = "") -> None:
        super().__init__(
            "This file's owner doesn't let viewers copy or export it, which also closes it to Figma's API. "
            f"Ask them to allow that in the file's share settings, or for edit access. {more}".rstrip()
        )


class PlanLimited(Forbidden):
    def __init__(self) -> None:
        super().__init__("Figma doesn't offer this on the account's plan or seat.")


class RequestTooLarge(TooLarge):
    def __init__(self) -> None:
        super().__init__("This is more than Figma will send at once. Ask for one page or frame.")


class RenderTimeout(Unreachable):
    def __init__(self) -> None:
        super().__init__("Figma ran out of time drawing this. Ask for fewer or smaller frames.")


class _Refusal(msgspec.Struct):
    err: object = None
    message: object = None
    error: object = None


def classify(reply: Reply, *, scope: str, subject: str = "file") -> AICovenError:
    """The error for a reply other than 200, from an endpoint that needs `scope`."""
    text = _text(reply)
    if reply.status == 429:
        return _rate_limited(reply)
    if reply.status == 413:
        return RequestTooLarge()
    if text is not None and "render timeout" in text:
        return RenderTimeout()
    if text is None or not 400 <= reply.status < 500:
        return _trouble(reply)
    if text.startswith("invalid scope"):
        return MissingScope(scope)
    if reply.status == 401 or (reply.status == 403 and "token" in text and ("invalid" in text or "expired" in text)):
        return TokenRefused(expired="expired" in text)
    return _by_text(text) or _by_status(reply, subject)


def classify_refresh(reply: Reply) -> AICovenError:
    """Only a clear refusal ends a sign-in. A limit or an outage leaves it as it was."""
    if reply.status == 429:
        return _rate_limited(reply)
    text = _text(reply)
    if text is None or reply.status not in (400, 401, 403, 404):
        return _trouble(reply)
    if "client" in text and "invalid_grant" not in text:
        return Unreachable("Figma refused this server's FIGMA_CLIENT_ID or FIGMA_CLIENT_SECRET. Tell its operator.")
    return TokenRefused()


def _text(reply: Reply) -> str | None:
    try:
        refusal = msgspec.json.decode(reply.body, type=_Refusal)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return None
    texts = [text for text in (refusal.err, refusal.message, refusal.error) if isinstance(text, str)]
    return " ".join(texts).lower() if texts or refusal.error else None


def _rate_limited(reply: Reply) -> FigmaRateLimited:
    return FigmaRateLimited(
        sane_wait(read_number(reply.headers.get("Retry-After"))),
        plan=reply.headers.get("X-Figma-Plan-Tier", "").lower(),
        limit_type=reply.headers.get("X-Figma-Rate-Limit-Type", "").lower(),
    )


def _by_text(text: str) -> AICovenError | None:
    if "not exportable" in text:
        return NotExportable()
    if "limited by figma plan" in text or "account type" in text:
        return PlanLimited()
    if "not supported" in text:
        return UnsupportedFile(NO_LAYERS)
    if "too large" in text:
        return RequestTooLarge()
    return None


def _by_status(reply: Reply, subject: str) -> AICovenError:
    match reply.status:
        case 404:
            return NotFound(
                f"Figma has no such {subject}, or it isn't shared with this account. Check the link and its sharing."
            )
        case 403:
            return Forbidden(f"Figma doesn't allow this account to do that with this {subject}. Ask its owner.")
        case 400:
            return InvalidRequest("Figma refused the request as invalid. Check the node, version or comment it names.")
    return _trouble(reply)


def _trouble(reply: Reply) -> Unreachable:
    return Unreachable(f"Figma, or something in front of it, answered {reply.status}. Try again shortly.")

"""Every failure that a person or an agent is told about. A class exists where the remedy differs.

AICovenError
├── InvalidRequest, UnsupportedFile, ImagesUnsupported      400
├── Unauthenticated                                         401
├── NotChosen, ReadOnly, ProjectsNeedToken, MissingScope    403
├── Forbidden                                               403
├── NotFound                                                404
├── NotConnected                                            409
├── ReconnectNeeded                                         409
│   └── UnreadableCredential
├── TooLarge                                                413
├── RateLimited, RenderLimit                                429
└── Unreachable, Unconfirmed                                502

The vendor clients refine some of these, keeping their kinds. OperatorError stands apart: it ends a command.
"""


class AICovenError(Exception):
    """The message names the cause and the remedy, and is safe to show to the caller."""

    kind: str
    status: int
    retry_after: int | None = None


class InvalidRequest(AICovenError):
    kind, status = "invalid_request", 400


class UnsupportedFile(AICovenError):
    kind, status = "unsupported_file", 400


class ImagesUnsupported(AICovenError):
    kind, status = "images_unsupported", 400


class Unauthenticated(AICovenError):
    kind, status = "unauthenticated", 401


class NotChosen(AICovenError):
    kind, status = "not_chosen", 403


class ReadOnly(AICovenError):
    kind, status = "read_only", 403


class Forbidden(AICovenError):
    kind, status = "forbidden", 403


class ProjectsNeedToken(AICovenError):
    kind, status = "projects_need_token", 403

    def __init__(self) -> None:
        super().__init__(
            "Projects need a personal access token: a Figma sign-in reaches files only. "
            "Use a token under Settings > Connected Apps, or choose the file itself."
        )


class MissingScope(AICovenError):
    kind, status = "missing_scope", 403

    def __init__(self, scope: str) -> None:
        super().__init__(
            f"This Figma account's credential lacks the {scope} scope. "
            "Replace it under Settings > Connected Apps with one that has it."
        )
        self.scope = scope


class NotFound(AICovenError):
    kind, status = "not_found", 404


class NotConnected(AICovenError):
    kind, status = "not_connected", 409


class ReconnectNeeded(AICovenError):
    kind, status = "reconnect_needed", 409


class UnreadableCredential(ReconnectNeeded):
    """The credential's encryption key or environment variable is missing. The vendor has refused nothing."""


class TooLarge(AICovenError):
    kind, status = "too_large", 413


class RateLimited(AICovenError):
    kind, status = "rate_limited", 429
    retry_after: int
    plan = limit_type = ""  # where the vendor names them

    def __init__(self, cause: str, retry_after: int) -> None:
        super().__init__(f"{cause} Try again in {duration_in_words(retry_after)}.")
        self.cause = cause
        self.retry_after = retry_after


class RenderLimit(AICovenError):
    kind, status = "render_limit", 429


class Unreachable(AICovenError):
    kind, status = "unreachable", 502


class Unconfirmed(AICovenError):
    kind, status = "unconfirmed", 502


class OperatorError(Exception):
    """A setting or a command is wrong. The message is for the operator's terminal, never for a caller."""


def duration_in_words(seconds: float) -> str:
    """The two largest units, as in "4 days 14 hours" or "1 second"."""
    left = max(int(seconds), 0)
    parts: list[str] = []
    for unit, size in (("day", 86400), ("hour", 3600), ("minute", 60), ("second", 1)):
        count, left = divmod(left, size)
        if count or parts:
            parts.append(f"{count} {unit}{'' if count == 1 else 's'}" if count else "")
    return " ".join(filter(None, parts[:2])) or "0 seconds"

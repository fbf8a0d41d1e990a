"""One JSON object a line, with anything that could be a secret taken out."""

import json
import logging
import re
from datetime import UTC, datetime

HIDDEN = "[hidden]"
# Figma's tokens, our keys, and Zeplin's JWTs. Names that begin with figma_ are not.
TOKEN_SHAPE = re.compile(r"\b(?:(?!figma_)fig[a-z]{1,3}_|acv_|eyJ)[\w-]+(?:\.[\w-]+)*")
_SECRETS = [
    re.compile(r"(?<=://)[^/\s@]+(?=@)"),  # a password in a URL
    re.compile(r"(?<=[\w/]\?)[^\s'\"=]{1,100}=[^\s'\"]*"),  # a query, which signs a download or carries an OAuth code
    TOKEN_SHAPE,
    # Any long random word. Our tokens have 43 characters; names in code have no capital and no digit, and UUIDs stay.
    re.compile(r"(?<![\w-])(?![0-9a-f]{8}-[0-9a-f-]{27}(?![\w-]))(?=[\w-]*[A-Z0-9])[\w-]{32,}"),
]


def hide_secrets(text: str) -> str:
    for pattern in _SECRETS:
        text = pattern.sub(HIDDEN, text)
    return text


class JsonFormatter(logging.Formatter):
    """Further facts come as `extra={"fields": {...}}`."""

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "pid": record.process,
            "message": _message_of(record),
            **getattr(record, "fields", {}),
        }
        if record.exc_info:
            line["traceback"] = self.formatException(record.exc_info)
        safe = {name: hide_secrets(value) if isinstance(value, str) else value for name, value in line.items()}
        return json.dumps(safe, default=str)


def _message_of(record: logging.LogRecord) -> str:
    """Django names a failed request by its path, which may be a one-time link. The route says as much."""
    request = getattr(record, "request", None)
    match = getattr(request, "resolver_match", None)
    return record.getMessage().replace(request.path, f"/{match.route}") if request and match else record.getMessage()

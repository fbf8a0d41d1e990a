"""Refusals that every vendor makes."""

import math

from aicoven.errors import ReconnectNeeded

DEFAULT_WAIT_SECONDS = 60
MAX_WAIT_SECONDS = 31 * 86400  # Figma's longest quota is monthly


class TokenRefused(ReconnectNeeded):
    """The vendor says that the credential is dead. Nothing else may mark an account."""

    def __init__(self, *, expired: bool = False, vendor: str = "Figma") -> None:
        cause = "has expired" if expired else "is invalid or was revoked"
        super().__init__(f"{vendor} says that this account's token {cause}. Reconnect under Settings > Connected Apps.")
        self.expired = expired


def sane_wait(seconds: float | None) -> int:
    """Whole seconds to wait, whatever a header said."""
    if seconds is None or not 0 <= seconds < math.inf:
        return DEFAULT_WAIT_SECONDS
    return min(max(math.ceil(seconds), 1), MAX_WAIT_SECONDS)


def read_number(text: str | None) -> float | None:
    try:
        return float(text or "")
    except ValueError:
        return None

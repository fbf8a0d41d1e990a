"""The one way to a vendor for an agent's call: each request is checked just before it is made, and counted."""

import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

from django.conf import settings

from aicoven.covens import allowances
from aicoven.covens.database import release_connection
from aicoven.covens.models import Level
from aicoven.errors import AICovenError, Unreachable
from connections.calls import call_vendor
from connections.credentials import Secret
from connections.models import Account, Choice
from figma_tools.gate.rights import Caller, NotAllowed, Rights, read_rights, require_serving

T = TypeVar("T")

CALL_SECONDS = 50  # clients give up at 60
# Each is this share of the key's calls a minute, and at least this many.
SCARCE = {"comments": (60, 10), "renders": (20, 30)}


@dataclass
class Trail:
    """What a call touched, for its event."""

    vendor: str = ""
    source: str = ""
    file_key: str = ""
    node_id: str = ""
    version: str = ""
    requests: Counter[int] = field(default_factory=Counter)  # by tier
    saved_requests: int = 0
    refusal: AICovenError | None = None  # the vendor's, of a file whose unconfirmed copy the call had already read


@dataclass(frozen=True)
class Route:
    """An account of the member's, and the choice by which it may be used."""

    account: Account
    choice: Choice


class Passage:
    def __init__(self, caller: Caller, tool: str, seconds: float) -> None:
        self.caller = caller
        self.tool = tool
        self.trail = Trail()
        self._deadline = time.monotonic() + seconds

    def rights(self) -> Rights:
        rights = read_rights(self.caller)
        if self.tool and not rights.allows_tool(self.tool):
            raise NotAllowed(
                f"This key or run is limited to other tools than {self.tool}. List the tools to see which."
            )
        return rights

    def check(self, route: Route, level: Level = Level.READ) -> None:
        rights = self.rights()
        rights.require(level)
        require_serving(rights.member, route.account, route.choice)

    def send(
        self, route: Route, request: Callable[[Secret], T], *, tier: int, subject: str, level: Level = Level.READ
    ) -> T:
        def checked(secret: Secret) -> T:
            self.check(route, level)
            release_connection()
            self.trail.requests[tier] += 1
            return request(secret)

        self.trail.vendor, self.trail.source = route.account.vendor, route.account.label
        return call_vendor(route.account, checked, tier=tier, subject=subject)

    def seconds_left(self, at_most: float = CALL_SECONDS) -> float:
        left = self._deadline - time.monotonic()
        if left < 0.5:
            raise Unreachable("The design tool was too slow for this call to finish. Try again shortly.")
        return min(left, at_most)

    def throttle(self, what: str) -> None:
        """Count one of the key's `calls`, `comments` or `renders`."""
        if key := self.caller.key:
            limit = key.calls_per_minute or settings.AICOVEN_CALLS_PER_MINUTE
            if what in SCARCE:
                limit = max(limit // SCARCE[what][0], SCARCE[what][1])
            allowances.throttle(f"{what}:{key.pk}", limit=limit, cause=f"This key is allowed {limit} {what} a minute.")

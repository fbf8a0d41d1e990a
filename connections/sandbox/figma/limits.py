"""Figma's rate limits: a leaky bucket for each user, kind of credential, plan and tier."""

import math
import threading
import time
from dataclasses import dataclass

from connections.sandbox.figma.errors import err
from connections.sandbox.figma.people import Credential

MINUTE = 60
MONTH = 30 * 24 * 3600


@dataclass(frozen=True)
class Plan:
    name: str
    requests: tuple[int, int, int]
    """How many tiers 1, 2 and 3 allow in their period."""
    seconds: tuple[int, int, int] = (MINUTE, MINUTE, MINUTE)


# Figma's pages give both 6 and 20 a month for Starter; the harsher one is the better test.
STARTER = Plan("starter", (6, 5, 10), (MONTH, MINUTE, MINUTE))
PROFESSIONAL = Plan("pro", (10, 25, 50))
ORGANIZATION = Plan("org", (15, 50, 100))
ENTERPRISE = Plan("enterprise", (20, 100, 150))


class Buckets:
    def __init__(self) -> None:
        self._empty_at: dict[tuple[str, bool, Plan, int], float] = {}
        self._lock = threading.Lock()

    def spend(self, credential: Credential, plan: Plan, tier: int) -> None:
        period = plan.seconds[tier - 1]
        cost = period / plan.requests[tier - 1]
        bucket, now = (credential.user.id, credential.oauth, plan, tier), time.monotonic()
        with self._lock:
            level = max(self._empty_at.get(bucket, now) - now, 0) + cost
            if level > period:
                raise err(429, "Rate limit exceeded", _headers(plan, level - period))
            self._empty_at[bucket] = now + level


def _headers(plan: Plan, wait: float) -> dict[str, str]:
    return {
        "Retry-After": str(math.ceil(wait)),
        "X-Figma-Plan-Tier": plan.name,
        "X-Figma-Rate-Limit-Type": "low" if plan.name == STARTER.name else "high",
        "X-Figma-Upgrade-Link": "https://www.figma.com/pricing/",
    }

"""Requests, replies and the log of them, whichever vendor is being played."""

from collections import Counter, deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from email.message import Message
from enum import Enum, auto
from fnmatch import fnmatchcase
from typing import Any
from urllib.parse import parse_qsl

import msgspec

MAX_LOGGED = 200_000

Json = dict[str, Any]


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    query: dict[str, str]
    headers: Message = field(repr=False)
    body: bytes = field(repr=False)
    params: dict[str, str]
    """The `{names}` of the route that matched."""

    @property
    def form(self) -> dict[str, str]:
        return dict(parse_qsl(self.body.decode(errors="replace")))


class Delivery(Enum):
    WHOLE = auto()
    CUT = auto()
    DRIP = auto()
    SILENCE = auto()
    HANG_UP = auto()


@dataclass(frozen=True)
class Response:
    status: int = 200
    body: bytes = field(default=b"", repr=False)
    content_type: str = "application/json; charset=utf-8"
    headers: Mapping[str, str] = field(default_factory=dict)
    delivery: Delivery = Delivery.WHOLE
    pause: float = 0
    """Seconds before the reply or, when it drips, between its bytes."""


def json_response(value: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(status, msgspec.json.encode(value), headers=headers or {})


def html_response(markup: str, status: int = 200) -> Response:
    return Response(status, markup.encode(), "text/html; charset=utf-8")


class Refusal(Exception):
    """Ends a handler early with this reply."""

    def __init__(self, response: Response) -> None:
        super().__init__(response.status)
        self.response = response


@dataclass
class Logged:
    method: str
    path: str
    query: dict[str, str]
    tier: int | None
    file: str | None
    user: str | None
    token_sent: bool
    status: int | None = None
    """None until the reply starts, and for ever if there is none."""


class Log:
    """Every request in order of arrival, without its token."""

    def __init__(self) -> None:
        self._entries: deque[Logged] = deque(maxlen=MAX_LOGGED)

    def __iter__(self) -> Iterator[Logged]:
        return iter(self._entries.copy())

    def __len__(self) -> int:
        return len(self._entries)

    def __getitem__(self, index: int) -> Logged:
        return self._entries[index]

    def __repr__(self) -> str:
        return repr([f"{entry.method} {entry.path} {entry.status}" for entry in self])

    def append(self, entry: Logged) -> None:
        self._entries.append(entry)

    def clear(self) -> None:
        self._entries.clear()

    def matching(self, pattern: str = "*", **fields: object) -> list[Logged]:
        """The requests whose path fits a shell pattern and whose fields have these values."""
        return [
            entry
            for entry in self
            if fnmatchcase(entry.path, pattern) and all(getattr(entry, name) == fields[name] for name in fields)
        ]

    def count(self, pattern: str = "*", **fields: object) -> int:
        return len(self.matching(pattern, **fields))

    def by_tier(self) -> Counter[int]:
        return Counter(entry.tier for entry in self if entry.tier)

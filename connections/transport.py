"""Every outbound request: one pool of connections, one deadline for the whole exchange, and a cap on the reply."""

import logging
import mmap
import os
import re
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from http.cookiejar import CookieJar, DefaultCookiePolicy
from itertools import chain
from typing import Any, TypeVar

import httpx
import msgspec

from aicoven.errors import TooLarge, Unreachable
from connections import lenient

Body = bytes | mmap.mmap
T = TypeVar("T")

MAX_BODY_BYTES = 512 * 2**20
MAX_BYTES_IN_MEMORY = 4 * 2**20
MAX_CONNECT_SECONDS = 5  # for each of a host's addresses, which are tried in turn
MAX_CONNECTIONS = 512
# The pool looks over every idle connection at each request, so keeping many slows all of them.
MAX_IDLE_CONNECTIONS = 32

_HEADERS = {"User-Agent": "AICoven", "Accept-Encoding": "gzip"}
# An escaped backslash or a whole pair, which stay, or else half a pair.
_SURROGATES = re.compile(rb"\\(?:(\\|ud[89ab]..\\ud[c-f]..)|ud[89a-f]..)", re.IGNORECASE)
_deadline: ContextVar[float | None] = ContextVar("deadline", default=None)
_first_use = threading.Lock()


class NeverSent(Unreachable):
    """No connection was made, so the vendor did nothing."""


@dataclass(frozen=True)
class Reply:
    status: int
    headers: httpx.Headers = field(repr=False)
    body: Body = field(repr=False)


def send(
    method: str,
    url: str,
    *,
    peer: str,
    timeout: float,
    headers: Mapping[str, str] | None = None,
    content: bytes | None = None,
    max_bytes: int = MAX_BODY_BYTES,
) -> Reply:
    """One request, never retried or redirected. `peer` names the other side in errors, which never hold the URL."""
    timeouts = httpx.Timeout(timeout, connect=min(timeout, MAX_CONNECT_SECONDS))
    extensions = {"timeout": timeouts.as_dict(), "trace": _watch_new_connections}
    with _first_use:
        client = _client()
    reset = _deadline.set(time.monotonic() + timeout)
    # httpx's own errors can quote a header or the URL, so they are not chained.
    try:
        all_headers = {**_HEADERS, **(headers or {})}
        request = httpx.Request(method, url, headers=all_headers, content=content, extensions=extensions)
        response = client.send(request, stream=True)
        try:
            return Reply(response.status_code, response.headers, _collect(_capped(response, max_bytes, peer)))
        finally:
            response.close()
    except (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout, httpx.ProxyError):
        raise NeverSent(f"{peer} can't be reached from this server. Check its network, or try again shortly.") from None
    except (httpx.InvalidURL, httpx.UnsupportedProtocol):
        raise NeverSent(f"The address for {peer} is not a web address. Check this server's settings.") from None
    except httpx.TimeoutException:
        raise Unreachable(f"{peer} didn't finish answering within {timeout:.3g} seconds. Try again shortly.") from None
    except httpx.HTTPError:
        raise Unreachable(f"The connection to {peer} broke before it had answered. Try again shortly.") from None
    except OSError as exc:  # httpx wraps the network's, so this is the spool's
        raise Unreachable(f"This server can't hold {peer}'s reply ({exc.strerror}). Tell its operator.") from None
    finally:
        _deadline.reset(reset)


def shaped(body: Body, shape: type[T], *, peer: str) -> Body:
    """The body, once it is known to be whole and a `shape`. Anything else came from a proxy or a fault."""
    with _reading(peer):
        return _decode(body, shape)[1]


def decode_without_nulls(body: Body, shape: type[T], *, peer: str) -> T:
    """For small replies, in which vendors send null where their descriptions leave a key out."""
    with _reading(peer):
        return lenient.convert(_without_nulls(_decode(body, object)[0]), shape)


def is_sendable(token: str) -> bool:
    """Whether a header can carry the token. One that it can't is no token at all."""
    return bool(token) and token.isascii() and token.isprintable() and " " not in token


@cache
def _client() -> httpx.Client:
    # httpx logs each URL, and an image's URL opens it for anyone.
    logging.getLogger("httpx").addFilter(lambda record: _deadline.get() is None)
    return httpx.Client(
        cookies=CookieJar(DefaultCookiePolicy(allowed_domains=())),
        limits=httpx.Limits(
            max_connections=MAX_CONNECTIONS, max_keepalive_connections=MAX_IDLE_CONNECTIONS, keepalive_expiry=30
        ),
    )


# Two processes on one connection would read each other's replies.
os.register_at_fork(after_in_child=_client.cache_clear)


def _watch_new_connections(event: str, info: dict[str, Any]) -> None:
    """httpx times each read apart, so a peer that drips bytes would never time out. Give each what time is left."""
    if not event.endswith((".connect_tcp.complete", ".start_tls.complete")):
        return
    stream = info["return_value"]
    read = stream.read

    def read_before_deadline(max_bytes: int, timeout: float | None = None) -> Any:
        left = (_deadline.get() or 0) - time.monotonic()
        if left <= 0:
            raise httpx.ReadTimeout("The deadline has passed.")
        return read(max_bytes, left)

    stream.read = read_before_deadline


def _capped(response: httpx.Response, max_bytes: int, peer: str) -> Iterator[bytes]:
    size = 0
    for chunk in response.iter_bytes():
        size += len(chunk)
        if size > max_bytes:
            raise TooLarge(f"{peer} sent more than the limit of {max_bytes / 2**20:.3g} MB. Ask for a smaller part.")
        yield chunk


def _collect(chunks: Iterator[bytes]) -> Body:
    """Small bodies stay in memory. A large one goes to an unnamed file, which lasts as long as its map."""
    held, size = [], 0
    for chunk in chunks:
        held.append(chunk)
        size += len(chunk)
        if size > MAX_BYTES_IN_MEMORY:
            with tempfile.TemporaryFile() as spool:
                spool.writelines(chain(held, chunks))
                spool.flush()
                return mmap.mmap(spool.fileno(), 0, access=mmap.ACCESS_READ)
    return b"".join(held)


@contextmanager
def _reading(peer: str) -> Iterator[None]:
    try:
        yield
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise Unreachable(f"{peer} answered with something other than the data asked for. Try again shortly.") from None
    except RecursionError:
        raise TooLarge(f"{peer}'s reply is nested too deeply to read. Ask for a part further down.") from None


def _decode(body: Body, shape: type[T]) -> tuple[T, Body]:
    """JavaScript writes a text that was cut inside an emoji with half a surrogate pair, which msgspec refuses."""
    try:
        return msgspec.json.decode(body, type=shape, strict=False), body
    except msgspec.DecodeError:
        mended = _SURROGATES.sub(lambda escape: escape[0] if escape[1] else rb"\ufffd", body)
        return msgspec.json.decode(mended, type=shape, strict=False), mended


def _without_nulls(value: object) -> object:
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    if isinstance(value, str):
        return value.replace("\0", "")  # PostgreSQL refuses it
    return [_without_nulls(item) for item in value] if isinstance(value, list) else value

"""Pictures from the addresses that a vendor's API hands out. These requests carry no token."""

import time
from collections.abc import Sequence
from ipaddress import ip_address

import httpx

from aicoven.errors import Unreachable
from connections import transport

_REDIRECTS = (301, 302, 303, 307, 308)


def download(url: str, *, origins: Sequence[str], max_bytes: int, timeout: float, redirects: int = 0) -> bytes:
    """Anyone who holds the URL can fetch it, so errors name its origin at most.

    Up to `redirects` are followed, each only to one of the origins, and all within the one timeout.
    """
    deadline = time.monotonic() + timeout
    origin = _origin(url)
    if origin is None:
        raise Unreachable("The picture's address is not a secure web address, so it wasn't fetched.")
    if origin not in map(_origin, origins):
        raise Unreachable(
            f"The picture is at {origin}, which is not among this server's image origins. "
            "If the vendor has moved its pictures, the operator can add it."
        )
    reply = transport.send("GET", url, peer="The image host", timeout=timeout, max_bytes=max_bytes)
    location, left = reply.headers.get("Location"), deadline - time.monotonic()
    if redirects and reply.status in _REDIRECTS and location and left > 0:
        target = str(httpx.URL(url).join(location))
        return download(target, origins=origins, max_bytes=max_bytes, timeout=left, redirects=redirects - 1)
    if reply.status != 200:
        raise Unreachable(f"The image host answered {reply.status} instead of the picture. Try again shortly.")
    return bytes(reply.body)


def _origin(address: str) -> str | None:
    # Parsed by the library that will connect, so that both see the same host.
    try:
        url = httpx.URL(address.strip())
        secure = url.scheme == "https" or (url.scheme == "http" and _is_loopback(url.host))
    except (httpx.InvalidURL, ValueError):
        return None
    return f"{url.scheme}://{url.netloc.decode()}" if secure and url.host and not url.userinfo else None


def _is_loopback(host: str) -> bool:
    return host == "localhost" or ip_address(host).is_loopback

"""Figma's REST API. Each method is exactly one request, so that the gate can check before every one."""

import re
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import TypeVar
from urllib.parse import urlencode

import msgspec
from msgspec import Raw, Struct

from aicoven.errors import InvalidRequest
from connections import transport
from connections.figma.errors import RequestTooLarge, TokenRefused, classify, classify_refresh
from connections.figma.replies import Comment, FileMeta, ListedFile, Listing, Person, Renewal
from connections.transport import Body

__all__ = ["Comment", "FigmaClient", "FileMeta", "ListedFile", "Listing", "Person", "Renewal", "refresh_sign_in"]

T = TypeVar("T")

MAX_URL_CHARS = 6000  # Figma's CDN refuses much longer ones
MIN_SCALE, MAX_SCALE = 0.01, 4.0
CONTENT_SCOPE = "file_content:read"
_SEGMENT = re.compile(r"[A-Za-z0-9]{1,128}")


class _Meta(Struct):
    file: FileMeta


class _Node(Struct):
    id: str


class _File(Struct):
    document: _Node


class _Nodes(Struct):
    nodes: dict[str, _File | None]


class _Renders(Struct):
    images: dict[str, str]


class _Fills(Struct):
    meta: _Renders


class _Comments(Struct):
    comments: list[Comment]


class _Variables(Struct):
    meta: dict[str, Raw]


@dataclass(frozen=True)
class FigmaClient:
    api_url: str
    token: str = field(repr=False)
    _: KW_ONLY
    signed_in: bool
    timeout: float = 20

    def me(self) -> Person:
        return _decoded(self._send("/v1/me", "current_user:read", subject="account"), Person)

    def meta(self, key: str) -> FileMeta:
        return _decoded(self._send(f"/v1/files/{_segment(key)}/meta", "file_metadata:read"), _Meta).file

    def file(self, key: str, *, version: str | None = None, depth: int | None = None) -> Body:
        """`depth` 1 gives the pages, and 2 adds their top-level layers."""
        return _shaped(self._send(f"/v1/files/{_segment(key)}", CONTENT_SCOPE, version=version, depth=depth), _File)

    def nodes(self, key: str, ids: Sequence[str], *, version: str | None = None, depth: int | None = None) -> Body:
        """`depth` 1 gives each node and its children. An unknown id is null in the reply."""
        body = self._send(
            f"/v1/files/{_segment(key)}/nodes", CONTENT_SCOPE, ids=",".join(ids), version=version, depth=depth
        )
        return _shaped(body, _Nodes)

    def render(
        self, key: str, ids: Sequence[str], *, scale: float = 1.0, format: str = "png", version: str | None = None
    ) -> dict[str, str | None]:
        """Where to download each node's picture, or None for one that is missing or draws nothing."""
        body = self._send(
            f"/v1/images/{_segment(key)}",
            CONTENT_SCOPE,
            ids=",".join(ids),
            scale=f"{min(max(scale, MIN_SCALE), MAX_SCALE):g}",
            format=format,
            use_absolute_bounds="true",
            version=version,
        )
        images = _decoded(body, _Renders).images
        return {node_id: images.get(node_id) or None for node_id in ids}

    def image_fills(self, key: str) -> dict[str, str]:
        """Where to download each uploaded image, by its `imageRef`."""
        return _decoded(self._send(f"/v1/files/{_segment(key)}/images", CONTENT_SCOPE), _Fills).meta.images

    def comments(self, key: str) -> list[Comment]:
        return _decoded(self._send(f"/v1/files/{_segment(key)}/comments", "file_comments:read"), _Comments).comments

    def post_comment(
        self,
        key: str,
        message: str,
        *,
        node_id: str | None = None,
        offset: tuple[float, float] = (0, 0),
        reply_to: str | None = None,
    ) -> Comment:
        """`reply_to` must be a thread's first comment. After any Unreachable but NeverSent, it may have been posted."""
        point = {"x": offset[0], "y": offset[1]}
        pin = {"node_id": node_id, "node_offset": point} if node_id else point
        comment = {"message": message} | ({"comment_id": reply_to} if reply_to else {"client_meta": pin})
        body = self._send(f"/v1/files/{_segment(key)}/comments", "file_comments:write", post=comment)
        return _decoded(body, Comment)

    def folder_files(self, folder_id: str) -> Listing:
        """The files directly in a project, without those of its subfolders."""
        body = self._send(f"/v2/folders/{_segment(folder_id)}/files", "folders:read", subject="project")
        return _decoded(body, Listing)

    def variables(self, key: str) -> bytes:
        body = self._send(f"/v1/files/{_segment(key)}/variables/local", "file_variables:read")
        return bytes(_shaped(body, _Variables))

    def _send(
        self, path: str, scope: str, *, subject: str = "file", post: object = None, **query: str | int | None
    ) -> Body:
        if not transport.is_sendable(self.token):
            raise TokenRefused
        url = self.api_url.rstrip("/") + path
        if given := {name: value for name, value in query.items() if value is not None}:
            url += "?" + urlencode(given, safe=",")
        if len(url) > MAX_URL_CHARS:
            raise RequestTooLarge
        headers = {"Authorization": f"Bearer {self.token}"} if self.signed_in else {"X-Figma-Token": self.token}
        method, content = "GET", None
        if post is not None:
            method, content, headers["Content-Type"] = "POST", msgspec.json.encode(post), "application/json"
        reply = transport.send(method, url, peer="Figma", timeout=self.timeout, headers=headers, content=content)
        if reply.status != 200:
            raise classify(reply, scope=scope, subject=subject)
        return reply.body


def refresh_sign_in(
    api_url: str, client_id: str, client_secret: str, refresh_token: str, *, timeout: float = 20
) -> Renewal:
    """A new access token, which ends the previous one at once. The refresh token stays as it is."""
    reply = transport.send(
        "POST",
        f"{api_url.rstrip('/')}/v1/oauth/refresh",
        peer="Figma",
        timeout=timeout,
        headers={
            "Authorization": "Basic " + b64encode(f"{client_id}:{client_secret}".encode()).decode(),
            "Content-Type": "application/x-www-form-urlencoded",
        },
        content=urlencode({"refresh_token": refresh_token}).encode(),
    )
    if reply.status != 200:
        raise classify_refresh(reply)
    return _decoded(reply.body, Renewal)


def _segment(key: str) -> str:
    if not _SEGMENT.fullmatch(key):
        raise InvalidRequest("A Figma key holds only letters and digits. Copy the link from Figma again.")
    return key


def _shaped(body: Body, shape: type[Struct]) -> Body:
    """Checking builds no tree."""
    return transport.shaped(body, shape, peer="Figma")


def _decoded(body: Body, shape: type[T]) -> T:
    return transport.decode_without_nulls(body, shape, peer="Figma")

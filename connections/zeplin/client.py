"""Zeplin's REST API, read only. Each method is exactly one request, so that the gate can check before every one."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import TypeVar
from urllib.parse import urlencode

from msgspec import Struct

from aicoven.errors import InvalidRequest, NotFound, Unreachable
from connections import transport
from connections.figma.replies import Person
from connections.links import FileLink, ShortLink, parse_link
from connections.refusals import TokenRefused
from connections.zeplin import API_URL, SHORT_LINK_URL
from connections.zeplin.errors import Archived, classify
from connections.zeplin.links import ID
from connections.zeplin.replies import Annotation, Component, Project, Screen, User

__all__ = ["Annotation", "Component", "Person", "Project", "Screen", "ZeplinClient", "every_page", "resolve_short_link"]

T = TypeVar("T")

PAGE_SIZE = 100  # the most that Zeplin allows
MAX_LISTED = 5000
MAX_REPLY_BYTES = 64 * 2**20
MAX_SHORT_LINK_BYTES = 2**20


class _Target(Struct):
    url: str


@dataclass(frozen=True)
class ZeplinClient:
    api_url: str
    token: str = field(repr=False)
    _: KW_ONLY
    timeout: float = 20

    def me(self) -> Person:
        user = _decoded(self._get("/v1/users/me", "account"), User)
        return Person(user.id, user.username, user.email)

    def project(self, project_id: str) -> Project:
        project = _decoded(self._get(_path(project_id), "project"), Project)
        # This endpoint alone answers for an archived project. A stored copy must not outlast the others' refusals.
        if project.status == "archived":
            raise Archived
        return project

    def screens(self, project_id: str, *, offset: int = 0) -> list[Screen | None]:
        """One page, in the order of the project's dashboard."""
        body = self._get(f"{_path(project_id)}/screens", "project", sort="section", limit=PAGE_SIZE, offset=offset)
        return _decoded(body, list[Screen | None])

    def screen(self, project_id: str, screen_id: str) -> Screen:
        return _decoded(self._get(_path(project_id, screen_id), "screen"), Screen)

    def screen_version(self, project_id: str, screen_id: str, version: str | None = None, *, shape: type[T]) -> T:
        """A screen's layers and the address of its picture: the latest, unless a version is named."""
        path = f"{_path(project_id, screen_id)}/versions/{_id(version) if version else 'latest'}"
        return _decoded(self._get(path, "screen version"), shape)

    def components(self, project_id: str, screen_id: str | None = None, *, offset: int = 0) -> list[Component | None]:
        """One page of those that a screen uses, or of the project's. Linked styleguides are included."""
        path, subject = f"{_path(project_id, screen_id)}/components", "screen" if screen_id else "project"
        body = self._get(path, subject, include_linked_styleguides="true", limit=PAGE_SIZE, offset=offset)
        return _decoded(body, list[Component | None])

    def annotations(self, project_id: str, screen_id: str, *, offset: int = 0) -> list[Annotation | None]:
        """One page. They belong to the screen, and not to any of its versions."""
        body = self._get(f"{_path(project_id, screen_id)}/annotations", "screen", limit=PAGE_SIZE, offset=offset)
        return _decoded(body, list[Annotation | None])

    def design_tokens(self, project_id: str, *, shape: type[T]) -> T:
        """Colours, spacing and text styles under the designer's own names. Linked styleguides are included."""
        path = f"{_path(project_id)}/design_tokens"
        body = self._get(path, "project", include_linked_styleguides="true", token_name_case="original")
        return _decoded(body, shape)

    def _get(self, path: str, subject: str, **query: str | int) -> transport.Body:
        if not transport.is_sendable(self.token):
            raise TokenRefused(vendor="Zeplin")
        reply = transport.send(
            "GET",
            self.api_url.rstrip("/") + path + (f"?{urlencode(query)}" if query else ""),
            peer="Zeplin",
            timeout=self.timeout,
            headers={"Authorization": f"Bearer {self.token}"},
            max_bytes=MAX_REPLY_BYTES,
        )
        if reply.status != 200:
            raise classify(reply, subject=subject)
        return reply.body


def every_page(page_at: Callable[[int], Sequence[T | None]], *, limit: int = MAX_LISTED) -> list[T]:
    """The first `limit` items of a list. Zeplin gives no total, so a short page is the last.

    A page has None for an item that can't be read, which keeps it from looking short.
    """
    items: list[T | None] = []
    while len(items) < limit:
        page = page_at(len(items))
        items += page
        if len(page) < PAGE_SIZE:
            break
    return [item for item in items[:limit] if item is not None]


def resolve_short_link(api_url: str, link: ShortLink, *, timeout: float = 10) -> FileLink:
    """Asks where a short link leads, without a token. The answer is parsed like any link, and never followed.

    A server that isn't set to Zeplin's own API, such as the demo, asks `API/short/CODE` and never contacts zpl.io.
    """
    api_url = api_url.rstrip("/")
    base = SHORT_LINK_URL if api_url == API_URL else f"{api_url}/short"
    reply = transport.send(
        "GET",
        f"{base}/{link.code}",
        peer="Zeplin",
        timeout=timeout,
        headers={"Accept": "application/json"},
        max_bytes=MAX_SHORT_LINK_BYTES,
    )
    if reply.status in (404, 410):
        raise NotFound("Zeplin doesn't know this short link. Copy it again, or use the screen's full link.")
    if reply.status != 200 and "Location" not in reply.headers:
        raise Unreachable(f"Zeplin answered {reply.status} for this short link. Use the screen's full link.")
    target = parse_link(reply.headers.get("Location") or _decoded(reply.body, _Target).url)
    if not isinstance(target, FileLink) or target.vendor != "zeplin":
        raise InvalidRequest("This short link doesn't lead to a Zeplin project or screen. Use the full link.")
    return target


def _path(project_id: str, screen_id: str | None = None) -> str:
    return f"/v1/projects/{_id(project_id)}" + (f"/screens/{_id(screen_id)}" if screen_id else "")


def _id(text: str) -> str:
    if not ID.fullmatch(text):
        raise InvalidRequest("The id of a Zeplin project, screen or version is 24 hexadecimal digits.")
    return text


def _decoded(body: transport.Body, shape: type[T]) -> T:
    return transport.decode_without_nulls(body, shape, peer="Zeplin")

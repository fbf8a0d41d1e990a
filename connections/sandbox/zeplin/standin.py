"""The stand-in Zeplin as a test or the demo drives it, and its endpoints."""

import re
import time
from collections import Counter
from collections.abc import Iterable
from typing import TypeVar

from connections.sandbox.messages import Json, Refusal, Request, Response, json_response
from connections.sandbox.server import Server
from connections.sandbox.zeplin import sample
from connections.sandbox.zeplin.layers import draw, object_id
from connections.sandbox.zeplin.projects import Library, Project, Screen, User

T = TypeVar("T")

OWNER, MEMBER, OUTSIDER = (
    User(object_id(name), name, f"{name}@example.com", f"stand-in.zeplin.{name}")
    for name in ("owner", "member", "outsider")
)
TEAM = (OWNER, MEMBER)
DEFAULT_PAGE, MAX_PAGE = 30, 100
TOKEN_KINDS = {"colors": "Color", "spacing": "SpacingToken", "text_styles": "TextStyle"}


class ZeplinSandbox(Server):
    """Starts with the sample project, which the owner and the member can open and the outsider cannot.

    Zeplin allows 200 requests a minute. Here there is no limit until `requests_per_minute` is set.
    """

    owner, member, outsider = OWNER, MEMBER, OUTSIDER

    def __init__(self, port: int = 0) -> None:
        super().__init__(port)
        project, screen = "/v1/projects/{key}", "/v1/projects/{key}/screens/{screen}"
        for path, handler in {
            "/v1/users/me": self._me,
            project: self._get_project,
            f"{project}/screens": self._list_screens,
            f"{project}/components": self._list_components,
            f"{project}/design_tokens": self._design_tokens,
            screen: self._get_screen,
            f"{screen}/annotations": self._list_annotations,
            f"{screen}/components": self._list_components,
            f"{screen}/versions/{{version}}": self._get_version,
            "/short/{code}": self._short_link,
            "/images/{version}": self._image,
        }.items():
            self.route("GET", path, handler)
        self.reset()

    def reset(self) -> None:
        self.tokens = {user.token: user for user in (*TEAM, OUTSIDER)}
        self.sample = sample.new_project(set(TEAM))
        self.projects = {self.sample.id: self.sample}
        self.short_links = {sample.SHORT_CODE: self.sample.screens[0].link}
        self.requests_per_minute: int | None = None
        self._spent: Counter[User] = Counter()
        self._minute_ends = 0.0
        super().reset()

    def add_project(self, name: str, *, users: Iterable[User] = TEAM) -> Project:
        project = Project(object_id("project", len(self.projects)), name, users=set(users))
        self.projects[project.id] = project
        return project

    def revoke(self, token: str) -> None:
        del self.tokens[token]

    def identify(self, request: Request) -> str | None:
        return user.id if (user := self._sender(request)) else None

    def _me(self, request: Request) -> Response:
        user = self._admit(request)
        return json_response({"id": user.id, "username": user.username, "email": user.email})

    def _get_project(self, request: Request) -> Response:
        return json_response(self._project(request, even_archived=True).reply())

    def _list_screens(self, request: Request) -> Response:
        screens = _page(self._project(request).screens, request)
        return json_response([screen.reply(self._picture(screen.versions[-1])) for screen in screens])

    def _get_screen(self, request: Request) -> Response:
        screen = _screen(self._project(request), request)
        return json_response(screen.reply(self._picture(screen.versions[-1])))

    def _get_version(self, request: Request) -> Response:
        project, wanted = self._project(request), request.params["version"]
        if self._sender(request) in project.versions_closed_to:
            raise _refusal(403, "User's role cannot get versions in this project")
        for version in reversed(_screen(project, request).versions):
            if wanted in ("latest", version["id"]):
                picture = self._picture(version)
                return json_response(
                    version | {"image_url": picture["original_url"], "thumbnails": picture["thumbnails"]}
                )
        raise _refusal(404, "Version not found")

    def _list_annotations(self, request: Request) -> Response:
        return json_response(_page(_screen(self._project(request), request).annotations, request))

    def _list_components(self, request: Request) -> Response:
        project = self._project(request)
        used = _screen(project, request).component_names() if "screen" in request.params else None
        image = self._picture({"id": "component", "width": 1, "height": 1})
        components = [
            component | {"image": image, "source": _source(library)}
            for library in _libraries(project, request)
            for component in library.components
            if used is None or component["name"] in used
        ]
        return json_response(_page(components, request))

    def _design_tokens(self, request: Request) -> Response:
        reply: Json = {kind: {} for kind in TOKEN_KINDS}
        keeps_names = request.query.get("token_name_case") == "original"
        for library in _libraries(self._project(request), request):
            for kind, resource in TOKEN_KINDS.items():
                for name, value in getattr(library, kind).items():
                    metadata = {"source": _source(library), "resource": {"id": object_id(name), "type": resource}}
                    metadata |= {"spacing_section": {"id": library.id}} if kind == "spacing" else {}
                    key = name if keeps_names else re.sub(r"\W+", "-", name).lower()
                    reply[kind][key] = {"value": value, "metadata": metadata}
        return json_response(reply)

    def _short_link(self, request: Request) -> Response:
        if not (target := self.short_links.get(request.params["code"])):
            raise _refusal(404, "Not found")
        if request.headers["Accept"] == "application/json":
            return json_response({"url": target})
        return Response(302, headers={"Location": target})

    def _image(self, request: Request) -> Response:
        versions = (one for project in self.projects.values() for screen in project.screens for one in screen.versions)
        for version in versions:
            if version["id"] == request.params["version"]:
                return Response(body=draw(version), content_type="image/png")
        return Response(403, b"<Error><Code>AccessDenied</Code></Error>", "application/xml")

    def _picture(self, version: Json) -> Json:
        url = f"{self.url}/images/{version['id']}"
        thumbnails = dict.fromkeys(("small", "medium", "large"), url)
        return {"width": version["width"], "height": version["height"], "original_url": url, "thumbnails": thumbnails}

    def _project(self, request: Request, *, even_archived: bool = False) -> Project:
        user, project = self._admit(request), self.projects.get(request.params["key"])
        if project is None or user not in project.users:
            raise _refusal(404, "Project not found")
        if project.archived and not even_archived:
            raise _refusal(422, "Project is archived")
        return project

    def _sender(self, request: Request) -> User | None:
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        return self.tokens.get(token) if scheme == "Bearer" else None

    def _admit(self, request: Request) -> User:
        if not (user := self._sender(request)):
            raise _refusal(401, "invalid_token")
        if time.time() >= self._minute_ends:
            self._spent, self._minute_ends = Counter(), time.time() + 60
        self._spent[user] += 1
        if self.requests_per_minute is not None and self._spent[user] > self.requests_per_minute:
            headers = {
                "Zeplin-RateLimit-Limit": str(self.requests_per_minute),
                "Zeplin-RateLimit-Remaining": "0",
                "Zeplin-RateLimit-Reset": str(int(self._minute_ends * 1000)),
            }
            raise Refusal(json_response({"message": "Rate limit exceeded"}, 429, headers))
        return user


def _screen(project: Project, request: Request) -> Screen:
    for screen in project.screens:
        if screen.id == request.params["screen"]:
            return screen
    raise _refusal(404, "Screen not found")


def _libraries(project: Project, request: Request) -> list[Library]:
    linked = request.query.get("include_linked_styleguides") == "true"
    return [project, project.styleguide] if linked and project.styleguide else [project]


def _source(library: Library) -> Json:
    kind = "project" if isinstance(library, Project) else "styleguide"
    return {kind: {"id": library.id, "name": library.name, "platform": "web"}}


def _page(items: list[T], request: Request) -> list[T]:
    limit, offset = request.query.get("limit", str(DEFAULT_PAGE)), request.query.get("offset", "0")
    if not (limit.isdecimal() and offset.isdecimal() and 1 <= int(limit) <= MAX_PAGE):
        raise _refusal(400, "Bad Request")
    return items[int(offset) : int(offset) + int(limit)]


def _refusal(status: int, message: str) -> Refusal:
    return Refusal(json_response({"message": message}, status))

"""What an agent may ask of a Zeplin project.

Zeplin keeps versions for each screen and none for a project, so each screen has its own check and its own copies.
It has one rate limit and no tiers: every request is counted as Tier 3.
"""

import io
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property
from hashlib import sha256
from typing import TypeVar

import msgspec
from django.conf import settings
from django.db.models import Q

from aicoven.covens.database import release_connection
from aicoven.errors import AICovenError, Forbidden, InvalidRequest, NotFound, RateLimited, TooLarge, Unreachable
from connections.downloads import download
from connections.figma.client import FileMeta
from connections.links import FileLink
from connections.transport import Body
from connections.zeplin import IMAGE_ORIGINS
from connections.zeplin.client import Annotation, Component, Project, Screen, ZeplinClient, every_page
from connections.zeplin.links import read_node_id, screen_of
from connections.zeplin.replies import Image
from figma_tools import pictures
from figma_tools.design.model import Box, Layer
from figma_tools.design.names import NoVariables
from figma_tools.design.zeplin import tokens
from figma_tools.design.zeplin.layers import parse_layer
from figma_tools.design.zeplin.nodes import Node, project_node, screen_node, unread_screen
from figma_tools.design.zeplin.wire import Version
from figma_tools.gate.file import GatedFile
from figma_tools.gate.passage import CALL_SECONDS, Passage, Route
from figma_tools.gate.reach import CHECK_SECONDS
from figma_tools.gate.snapshot import Snapshot
from figma_tools.pictures import Picture
from figma_tools.store.blobs import Fetched
from figma_tools.store.freshness import Served
from figma_tools.store.layers import Held, no_such_node
from figma_tools.store.models import KnownFile

T = TypeVar("T")

MAX_SCREENS = 40  # whose layers a read of the whole project holds; each costs one of Zeplin's 200 requests a minute
MAX_DOWNLOAD_BYTES = 50 * 1024 * 1024
MAX_REDIRECTS = 3  # Zeplin's image hosts are reported to redirect to each other
REQUEST_SECONDS = 15
TIER = 3
NO_COMPONENTS = "the read of Zeplin's components failed, so instances have only their names"


class _Catalog(msgspec.Struct):
    styles: dict[str, str]


class ZeplinFile(GatedFile):
    """What a project and a screen share. A thing is asked for once in a call: the check's replies serve the read."""

    sends_whole_files = False

    @abstractmethod
    def _screen(self, screen_id: str) -> Screen: ...

    @abstractmethod
    def _version(self, screen_id: str, version: str | None) -> Version: ...

    def token_source(self) -> NoVariables:
        """What to say of the project's tokens, whose names the layers already carry."""
        if self.confirm().failure:
            return tokens.READ_FAILED
        source = self._tokens.source if self._tokens else tokens.READ_FAILED
        return NoVariables(f"{source.reason}; {NO_COMPONENTS}") if self._components is None else source

    def token_values(self) -> Mapping[str, str]:
        """Every colour and text style, whether a layer has its value or not."""
        return self._tokens.values if not self.confirm().failure and self._tokens else {}

    def fetch_layers(
        self, node_ids: list[str], *, version: str | None, depth: int | None = None, timeout: float | None = None
    ) -> Body:
        screen_id = _screen_id(node_ids[0])
        screen, content = self._screen(screen_id), self._version(screen_id, version)
        is_current_screen = bool(self.link.node_id and not version)
        annotations = self._annotations if is_current_screen else []
        node = screen_node(screen, content, self._components or (), uses_all=is_current_screen, annotations=annotations)
        modified = content.created if version else max(content.created, screen.updated or screen.created)
        return self._envelope({"nodes": {screen_id: self._tree(node)}}, version, modified)

    def _envelope(self, content: dict[str, object], version: str | None, modified: int) -> bytes:
        """Shaped as the store reads Figma's replies."""
        facts = {"version": version or self._fetch_meta().version, "lastModified": _iso(modified)}
        return msgspec.json.encode({"name": self._route.choice.name} | facts | content)

    def _tree(self, node: Node) -> dict[str, object]:
        return {"document": node, "styles": self._tokens.names if self._tokens else {}}

    def _parse(self, held: Held, json: bytes, depth: int | None) -> Layer:
        return parse_layer(json, msgspec.json.decode(held.pack.catalog, type=_Catalog).styles)

    @cached_property
    def _tokens(self) -> tokens.Tokens | None:
        reply = _optional(lambda: self._request(lambda client: client.design_tokens(self.link.key, shape=tokens.Reply)))
        return tokens.tokens_of(reply) if reply else None

    @cached_property
    def _components(self) -> list[Component] | None:
        """Those that the link's screen uses, or all of the project's."""
        screen_id = self.link.node_id and screen_of(self.link.node_id)

        def page_at(offset: int) -> list[Component | None]:
            return self._request(lambda client: client.components(self.link.key, screen_id, offset=offset))

        return _optional(lambda: every_page(page_at))

    @cached_property
    def _annotations(self) -> list[Annotation]:
        """Of the link's screen. Only asking shows an edit to one, which for a project would be a request a screen."""
        screen_id = self.link.node_id and screen_of(self.link.node_id)
        if not screen_id or not self._screen(screen_id).number_of_annotations:
            return []

        def page_at(offset: int) -> list[Annotation | None]:
            return self._request(lambda client: client.annotations(self.link.key, screen_id, offset=offset))

        return _optional(lambda: every_page(page_at)) or []

    def _facts(self, *screens: Screen) -> object:
        """What can change without a new version. A picture's address is left out, since it is signed anew."""
        details = [msgspec.structs.replace(one, image=Image()) for one in screens]
        return details, self._tokens, self._components, self._annotations

    def _fetch_previews(self, node_ids: list[str], version: str | None) -> Fetched:
        """Zeplin draws nothing on request: a screen comes with its picture, and a layer's is cut from that."""
        previews: dict[str, bytes | AICovenError] = {}
        for node_id in filter(read_node_id, node_ids):
            screen_id = screen_of(node_id)
            try:
                screen, content = self._screen(screen_id), self._version(screen_id, version)
            except NotFound:
                continue
            bounds = next((node.bounds for node in screen_node(screen, content).walk() if node.id == node_id), None)
            # A version needn't have a picture. The screen always has its latest one.
            if bounds and (address := content.image_url or ("" if version else screen.image.original_url)):
                try:
                    whole = self._picture(address, smaller=content.thumbnails.large)
                except (TooLarge, Unreachable) as failure:
                    previews[node_id] = failure
                    continue
                if preview := whole if node_id == screen_id else _cut(whole, bounds, content.width):
                    previews[node_id] = preview
        return previews

    def _picture(self, address: str, *, smaller: str) -> bytes:
        def fetch(url: str) -> bytes:
            self._passage.check(self._route)
            release_connection()
            origins = settings.ZEPLIN_IMAGE_ORIGINS or (*IMAGE_ORIGINS, settings.ZEPLIN_API_URL)
            seconds = self._passage.seconds_left(REQUEST_SECONDS)
            data = download(
                url, origins=origins, max_bytes=MAX_DOWNLOAD_BYTES, timeout=seconds, redirects=MAX_REDIRECTS
            )
            return pictures.verified(data)

        try:
            return fetch(address)
        except TooLarge:
            return fetch(smaller or address)

    def _fetch_version(
        self, screen_id: str, version: str | None, *, opens_file: bool = False, patient: bool = False
    ) -> Version:
        def request(client: ZeplinClient) -> Version:
            return client.screen_version(self.link.key, screen_id, version, shape=Version)

        return self._request(request, patient=patient, opens_file=opens_file)

    def _request(self, request: Callable[[ZeplinClient], T], *, opens_file: bool = False, patient: bool = False) -> T:
        """A `patient` request belongs to a read that goes on after its call has ended."""
        usual = REQUEST_SECONDS if self._check else CHECK_SECONDS
        seconds = usual if patient else self._passage.seconds_left(usual)
        return self._send(
            lambda secret: request(ZeplinClient(settings.ZEPLIN_API_URL, secret.token, timeout=seconds)),
            tier=TIER,
            opens_file=opens_file,
        )

    def _lose_access(self, refusal: AICovenError) -> None:
        # The refusal may hold for the whole project, so no outage may bring out another screen's copy unchecked.
        in_project = Q(key=self.link.key) | Q(project_key=self.link.key)
        KnownFile.objects.filter(in_project, account=self._route.account).update(checked_at=None)
        super()._lose_access(refusal)


class ZeplinProject(ZeplinFile):
    """Its version is a digest of its name, its list of screens, its tokens and its components."""

    def fetch_layers(
        self, node_ids: list[str], *, version: str | None, depth: int | None = None, timeout: float | None = None
    ) -> Body:
        if node_ids:
            return super().fetch_layers(node_ids, version=version)
        if version:
            raise NotFound("Zeplin keeps earlier versions of screens, not of projects. Give a screen's link.")
        screens, components = list(self._screens.values()), self._components or ()
        read = [
            screen_node(screen, self._fetch_version(screen.id, None, patient=True), components)
            for screen in screens[:MAX_SCREENS]
        ]
        node = project_node(self._project.name, read, [unread_screen(screen) for screen in screens[MAX_SCREENS:]])
        return self._envelope(self._tree(node), None, self._updated())

    def _fetch_meta(self) -> FileMeta:
        return self._meta

    @cached_property
    def _meta(self) -> FileMeta:
        name, screens = self._project.name, list(self._screens.values())
        if screens:  # a role can be allowed to list screens and not to read their layers
            self._fetch_version(screens[0].id, None, opens_file=True)
        return FileMeta(name, _digest(name, self._facts(*screens)), _iso(self._updated()))

    def _updated(self) -> int:
        parts: list[Project | Screen] = [self._project, *self._screens.values()]
        return max(one.updated or one.created for one in parts)

    @cached_property
    def _project(self) -> Project:
        return self._request(lambda client: client.project(self.link.key), opens_file=True)

    @cached_property
    def _screens(self) -> dict[str, Screen]:
        def page_at(offset: int) -> list[Screen | None]:
            return self._request(lambda client: client.screens(self.link.key, offset=offset), opens_file=True)

        return {screen.id: screen for screen in every_page(page_at)}

    def _screen(self, screen_id: str) -> Screen:
        if screen_id not in self._screens:
            raise no_such_node(screen_id)
        return self._screens[screen_id]

    def _version(self, screen_id: str, version: str | None) -> Version:
        return self._fetch_version(screen_id, version)

    def _lose_access(self, refusal: AICovenError) -> None:
        super()._lose_access(refusal)
        if self._known is None:
            KnownFile.objects.filter(account=self._route.account, project_key=self.link.key).delete()


class ZeplinScreen(ZeplinFile):
    """Its version is Zeplin's own. The rest of its project is reached through the project's check."""

    @property
    def known_key(self) -> str:
        return f"{self.link.key}/{self._id}"

    @property
    def _id(self) -> str:
        return screen_of(self.link.node_id or "")

    def read(
        self,
        node_id: str | None,
        *,
        version: str | None = None,
        mark: str | None = None,
        patience: float = CALL_SECONDS,
    ) -> Snapshot:
        read = super().read if screen_of(node_id or "") == self._id else self._whole_project().read
        return read(node_id, version=version, mark=mark, patience=patience)

    def pictures(
        self, node_ids: Sequence[str], *, version: str | None = None, tiled: bool = False
    ) -> Served[dict[str, list[Picture]]]:
        fetch = super().pictures if set(map(screen_of, node_ids)) == {self._id} else self._whole_project().pictures
        return fetch(node_ids, version=version, tiled=tiled)

    def _whole_project(self) -> ZeplinProject:
        return ZeplinProject(self._passage, replace(self.link, node_id=None), self._route, self._others)

    def _fetch_meta(self) -> FileMeta:
        # In place of a time of last touch: a rename or a changed token makes no new version, yet ends the copy.
        screen, latest, project = self._details, self._latest, self._route.choice
        name = screen.name if project.name == project.key else project.name  # a declared choice starts without one
        return FileMeta(name, latest.id, f"#{_digest(self._facts(screen))}")

    @cached_property
    def _details(self) -> Screen:
        return self._request(lambda client: client.screen(self.link.key, self._id), opens_file=True)

    @cached_property
    def _latest(self) -> Version:
        return self._fetch_version(self._id, None, opens_file=True)

    def _screen(self, screen_id: str) -> Screen:
        return self._details

    def _version(self, screen_id: str, version: str | None) -> Version:
        return self._fetch_version(screen_id, version) if version else self._latest


def open_zeplin(passage: Passage, link: FileLink, route: Route, others: Iterator[Route]) -> ZeplinFile:
    return (ZeplinScreen if link.node_id else ZeplinProject)(passage, link, route, others)


def _optional(read: Callable[[], T]) -> T | None:
    """A design is readable without this part. A refusal by the gate comes again before anything is served."""
    try:
        return read()
    except (Forbidden, InvalidRequest, NotFound, RateLimited, TooLarge, Unreachable):
        return None


def _screen_id(node_id: str) -> str:
    if not read_node_id(node_id):
        raise no_such_node(node_id)
    return screen_of(node_id)


def _cut(picture: bytes, bounds: Box, screen_width: float) -> bytes | None:
    with pictures.open_image(picture) as image:
        scale = image.width / (screen_width or image.width)
        left, top = max(round(bounds.x * scale), 0), max(round(bounds.y * scale), 0)
        right = min(round((bounds.x + bounds.width) * scale), image.width)
        bottom = min(round((bounds.y + bounds.height) * scale), image.height)
        if right <= left or bottom <= top:
            return None
        image.crop((left, top, right, bottom)).convert("RGBA").save(part := io.BytesIO(), "PNG")
    return part.getvalue()


def _digest(*facts: object) -> str:
    return sha256(msgspec.json.encode(facts, order="sorted")).hexdigest()[:24]


def _iso(seconds: int) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")

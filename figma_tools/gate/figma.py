"""What an agent may ask of a Figma file."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import TypeVar

import msgspec
from django.conf import settings
from django.utils import timezone

from aicoven.covens.database import release_connection
from aicoven.covens.models import Level
from aicoven.errors import AICovenError, Forbidden, InvalidRequest, MissingScope, NotFound, Unreachable
from connections.calls import figma_client
from connections.downloads import download
from connections.figma import IMAGE_ORIGINS
from connections.figma.client import Comment, FigmaClient, FileMeta, Person
from connections.figma.errors import RenderTimeout
from connections.transport import Body
from figma_tools import pictures
from figma_tools.design.figma import parse_catalog, parse_layer
from figma_tools.design.model import Layer
from figma_tools.design.variables import Variables, parse_variables
from figma_tools.gate.file import GatedFile
from figma_tools.gate.posting import Draft, Posted, post_once
from figma_tools.gate.reach import CHECK_SECONDS
from figma_tools.gate.rights import NotAllowed
from figma_tools.store import memory, parcels
from figma_tools.store.blobs import Blob, Download, Fetched, Undelivered
from figma_tools.store.freshness import Served
from figma_tools.store.known import update_known
from figma_tools.store.layers import Held
from figma_tools.store.pack import merge_catalogs, parse_reply
from figma_tools.store.refusals import asking_for, exporting

T = TypeVar("T")

REQUEST_SECONDS = 15
CONTENT_SECONDS = 35
MAX_RENDER_RETRIES = 3
MAX_DOWNLOAD_BYTES = 50 * 1024 * 1024
DOWNLOADS_AT_ONCE = 8
NO_VARIABLES_MEMORY = timedelta(hours=6)
TIMELESS = "any"  # the version under which an image fill is kept: its `imageRef` is a hash of its bytes


class VariablesNotServed(Forbidden):
    """This plan or credential doesn't get variables, which is not to say that the file has none."""


@dataclass(frozen=True)
class ReadVariables:
    variables: Variables
    identity: str  # the same for the same variables, as a key for what is derived from them
    warning: str


class FigmaFile(GatedFile):
    def fetch_layers(
        self, node_ids: list[str], *, version: str | None, depth: int | None = None, timeout: float | None = None
    ) -> Body:
        def request(client: FigmaClient) -> Body:
            if node_ids:
                return client.nodes(self.link.key, node_ids, version=version, depth=depth)
            return client.file(self.link.key, version=version, depth=depth)

        seconds = timeout or self._passage.seconds_left(CONTENT_SECONDS)
        with exporting(check := self.confirm()), asking_for(version, check, denials=(NotFound, InvalidRequest)):
            return self._request(request, tier=1, seconds=seconds, opens_file=not version)

    def confirmed_version(self) -> str:
        """Empty where the check failed, since the last one known may be old."""
        return "" if (check := self.confirm()).failure else check.current_version()

    def variables(self) -> ReadVariables:
        """Always the current ones: Figma has no others. Raises VariablesNotServed, or whatever failed the read."""
        known, since = self.confirm().known, self._route.account.credential.created_at + NO_VARIABLES_MEMORY
        if known.no_variables_until and known.no_variables_until > max(timezone.now(), since):
            raise VariablesNotServed(known.no_variables)

        def fetch(_subjects: list[str], _version: str | None) -> dict[str, bytes]:
            return {"": self._request(lambda client: client.variables(self.link.key), tier=2, opens_file=False)}

        try:
            served = self._blobs("variables", [""], fetch, scarce=False)
        except NotAllowed:
            raise
        except (Forbidden, MissingScope) as refusal:
            reason = (
                f"this credential lacks the {refusal.scope} scope"
                if isinstance(refusal, MissingScope)
                else "Figma serves variables only to members of an Enterprise plan"
            )
            update_known(known, no_variables=reason, no_variables_until=timezone.now() + NO_VARIABLES_MEMORY)
            raise VariablesNotServed(reason) from refusal
        blob = served.value[""]
        return ReadVariables(blob.derive("variables", parse_variables), blob.id.hex, served.warning)

    def renders(
        self, node_ids: Sequence[str], *, format: str, scale: float, version: str | None = None
    ) -> Served[dict[str, Blob]]:
        """Figma's own bytes, in one batch. A node that is missing or draws nothing has none."""

        def fetch(missing: list[str], past: str | None) -> Fetched:
            drawn = self._render(missing, format=format, scale=scale, version=past, may_shrink=False)
            return {**dict.fromkeys(missing, b""), **drawn}

        download = partial(self._download, format=format)
        return self._blobs(f"{format}@{scale:g}", node_ids, fetch, version=version, download=download)

    def image_fills(self, refs: Sequence[str]) -> dict[str, Blob]:
        """Uploaded images by `imageRef`. One that the file no longer uses is left out."""

        def fetch(missing: list[str], _version: str | None) -> Fetched:
            addresses = self._request(lambda client: client.image_fills(self.link.key), tier=2)
            return self._download({ref: addresses[ref] for ref in missing if addresses.get(ref)})

        return self._blobs("fill", refs, fetch, version=TIMELESS, scarce=False).value

    def loose_layers(self, node_ids: Sequence[str], *, version: str | None = None) -> Served[dict[str, Layer]]:
        """Scattered nodes, or styles' own, for one request. An unknown id is left out."""

        def fetch(subjects: list[str], past: str | None) -> dict[str, bytes]:
            return {subjects[0]: bytes(self.fetch_layers(list(node_ids), version=past))}

        subject = ",".join(sorted(node_ids))
        served = self._blobs("nodes", [subject], fetch, version=version)
        layers = served.value[subject].derive("layers", _parse_nodes)
        return Served(layers, served.from_copy, served.warning, served.failure)

    def derive(self, key: Hashable, compute: Callable[[], T], weight: int) -> T:
        """`compute()`, worked out once in this process. `key` must hold the identity of all that it depends on."""
        return memory.remember((self.confirm().known.pk, "derived", key), compute, weigh=lambda _: weight)

    def keep_parcel(self, files: Mapping[str, bytes]) -> str | None:
        """Holds files made from this design for `read_parcel`. None where the store has no room."""
        return parcels.keep_parcel(self.confirm().known, files)

    def read_parcel(self, parcel_id: str, name: str | None) -> bytes | None:
        """One file, or with None the zip of all. It asks Figma only whether the account still has the design."""
        check = self.confirm()
        if check.failure and not check.allows_copies:
            raise check.failure
        self._passage.check(self._route)
        return parcels.read_parcel(check.known, parcel_id, name)

    def comments(self) -> list[Comment]:
        return self._request(lambda client: client.comments(self.link.key), tier=2)

    def post_comment(self, draft: Draft) -> Posted:
        self._passage.check(self._route, Level.COMMENT)
        member, wait = self._passage.caller.member, self._passage.seconds_left()
        return post_once(self, draft, member=member, file_key=self.link.key, wait=wait)

    def send_comment(self, draft: Draft) -> Comment:
        """For `post_once`, which sees that it isn't sent twice."""
        text = draft.text(signed=self._passage.rights().member.coven.signs_comments)

        def request(client: FigmaClient) -> Comment:
            return client.post_comment(self.link.key, text, node_id=draft.node_id, reply_to=draft.reply_to)

        self._passage.throttle("comments")
        return self._request(request, tier=2, level=Level.COMMENT, opens_file=False)

    def whose_account(self) -> Person:
        """The Figma user whose account has opened the file. Only a declared source has to ask."""
        account = self._route.account
        if account.vendor_user_id:
            return Person(account.vendor_user_id, account.handle)
        return self._request(FigmaClient.me, tier=3, opens_file=False)

    def _fetch_meta(self) -> FileMeta:
        seconds = self._passage.seconds_left(CHECK_SECONDS)
        return self._send_shared(lambda secret: figma_client(secret, timeout=seconds).meta(self.link.key), tier=3)

    def _fetch_previews(self, node_ids: list[str], version: str | None) -> Fetched:
        scales = [self._preview_scale(node_id, version) for node_id in node_ids]
        # A batch has one scale. A picture can be shrunk afterwards, so a huge frame doesn't set it for the others.
        scale = max(min(scales), min(max(scales), 1))
        return self._render(node_ids, format="png", scale=scale, version=version, may_shrink=True)

    def _download_previews(self) -> Download:
        return self._download

    def _preview_scale(self, node_id: str, version: str | None) -> float:
        """Learning a node's size isn't worth a Tier 1 request, so one that no copy holds is drawn as it is."""
        served = self._layers(version).peek(node_id)
        span = served and served.value.pack.locate(node_id)
        return pictures.scale_for(*size) if served and span and (size := served.value.pack.size_of(span)) else 1

    def _parse(self, held: Held, json: bytes, depth: int | None) -> Layer:
        raw = held.pack.catalog
        catalog = memory.remember((held.copy.id, "catalog"), lambda: parse_catalog(raw), weigh=lambda _: 2 * len(raw))
        return parse_layer(json, catalog, depth=depth)

    def _render(
        self, node_ids: list[str], *, format: str, scale: float, version: str | None, may_shrink: bool
    ) -> Fetched:
        addresses: dict[str, str | None] = {}
        waiting, retries = [(node_ids, scale)], 0
        while waiting:
            batch, batch_scale = waiting.pop()
            try:
                addresses |= self._ask_for_render(batch, format, batch_scale, version)
            except RenderTimeout:
                retries += 1
                if retries > MAX_RENDER_RETRIES or (len(batch) == 1 and not may_shrink):
                    raise
                half = len(batch) // 2
                waiting += [(batch[half:], scale), (batch[:half], scale)] if half else [(batch, batch_scale / 2)]
        return self._download({node_id: url for node_id, url in addresses.items() if url}, format=format)

    def _ask_for_render(
        self, node_ids: list[str], format: str, scale: float, version: str | None
    ) -> dict[str, str | None]:
        self._passage.throttle("renders")
        check = self.confirm()
        with exporting(check), asking_for(version, check, denials=(NotFound,)):  # a 400 may be about a node
            return self._request(
                lambda client: client.render(self.link.key, node_ids, scale=scale, format=format, version=version),
                tier=1,
                seconds=self._passage.seconds_left(CONTENT_SECONDS),
                opens_file=not version,
            )

    def _download(self, addresses: Mapping[str, str], *, format: str = "png") -> Fetched:
        """At once, since the addresses expire. Each has cost quota, so a failed download gets a second try."""
        origins = settings.FIGMA_IMAGE_ORIGINS or IMAGE_ORIGINS
        check = pictures.verified if format in ("png", "jpg") else bytes

        def attempt(url: str) -> bytes:
            seconds = self._passage.seconds_left(REQUEST_SECONDS)
            return check(download(url, origins=origins, max_bytes=MAX_DOWNLOAD_BYTES, timeout=seconds))

        def fetch(url: str) -> bytes | AICovenError:
            try:
                with suppress(Unreachable):
                    return attempt(url)
                return attempt(url)
            except Unreachable as failure:
                return Undelivered(failure, url)
            except AICovenError as failure:
                return failure

        self._passage.check(self._route)
        release_connection()
        with ThreadPoolExecutor(DOWNLOADS_AT_ONCE) as pool:
            return dict(zip(addresses, pool.map(fetch, addresses.values()), strict=True))

    def _request(
        self,
        request: Callable[[FigmaClient], T],
        *,
        tier: int,
        seconds: float | None = None,
        level: Level = Level.READ,
        opens_file: bool = True,
    ) -> T:
        timeout = seconds or self._passage.seconds_left(REQUEST_SECONDS)
        return self._send(
            lambda secret: request(figma_client(secret, timeout=timeout)), tier=tier, level=level, opens_file=opens_file
        )


def _parse_nodes(reply: bytes) -> dict[str, Layer]:
    trees = parse_reply(reply).trees
    catalog = parse_catalog(msgspec.json.encode(merge_catalogs(list(trees.values()))))
    return {node_id: parse_layer(tree.document, catalog) for node_id, tree in trees.items()}

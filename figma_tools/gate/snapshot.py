"""A node, or a whole file, as it was at one moment."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

from aicoven.errors import RateLimited, Unreachable
from figma_tools.design.model import Layer
from figma_tools.store import memory
from figma_tools.store.derived import keep_derived
from figma_tools.store.layers import Held, no_such_node
from figma_tools.store.pack import Span

T = TypeVar("T")

MAX_DERIVED_WEIGHT = 512 * 1024
SLOW_BYTES = 4 * 1024 * 1024  # below this, working a thing out again is about as quick as storing it


@dataclass(frozen=True)
class Snapshot:
    name: str
    version: str
    modified_at: str
    mark: str  # tells this moment from any other, also within one version; cursors carry it
    current_version: str  # the file's, as far as is known
    warning: str  # goes first in any answer; empty when the vendor has just confirmed the content
    failure: RateLimited | Unreachable | None  # what stood in the way of confirming it
    _held: Held
    _span: Span
    _parse: Callable[[Held, bytes, int | None], Layer]

    @property
    def size(self) -> int:
        """Of its JSON, in bytes."""
        return self._span[1] - self._span[0]

    @property
    def catalog(self) -> bytes:
        """The JSON that names its components and styles."""
        return self._held.pack.catalog

    @property
    def identity(self) -> Hashable:
        """The same for the same content, as a key for what another snapshot derives from both."""
        return self._held.copy.id, self._span

    def layer(self, depth: int | None = None) -> Layer:
        """With `depth`, deeper layers are only counted."""
        return memory.remember(
            (self._held.copy.id, self._span, depth),
            lambda: self._parse(self._held, self.json(), depth),
            weigh=lambda _: self.size,
        )

    def within(self, node_id: str) -> "Snapshot":
        """One of its layers, at the same moment."""
        if not (span := self._held.pack.locate(node_id)):
            raise no_such_node(node_id)
        return replace(self, _span=span)

    def json(self) -> bytes:
        return self._held.pack.read(self._span)

    def derive(self, key: Hashable, compute: Callable[[], T], *, weight: int | None = None) -> T:
        """`compute()`, worked out once in this process. `key` must hold all that it depends on besides this node."""
        weight = weight or min(self.size, MAX_DERIVED_WEIGHT)
        return memory.remember((self._held.copy.id, self._span, "derived", key), compute, weigh=lambda _: weight)

    def keep(self, key: Hashable, compute: Callable[[], T], shape: type[T], *, weight: int | None = None) -> T:
        """As `derive`, but for a large node it is worked out once among all processes. `key` holds only text."""
        if self.size >= SLOW_BYTES:
            compute = partial(keep_derived, self._held.copy, (self._span, key), compute, shape)
        return self.derive(key, compute, weight=weight)

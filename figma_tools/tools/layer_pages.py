"""What design_read and read_file share: one page of a snapshot's layers, under its notes and its citation."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from aicoven.errors import InvalidRequest
from connections.links import FileLink
from figma_tools.design.describe import Description, Limits, describe_page
from figma_tools.design.quoting import counted, quote
from figma_tools.gate.file import GatedFile
from figma_tools.gate.snapshot import Snapshot
from figma_tools.token_source import UNASKED, Tokens
from figma_tools.tools.paging import MAX_CHARS, Cursor, PagedInput
from figma_tools.tools.tool import ToolResult

MAX_FILE_NAME = 100


@dataclass(frozen=True)
class LayerPage:
    snapshot: Snapshot
    link: FileLink
    args: PagedInput
    limits: Limits
    deeper: str  # how to read the layers that the depth leaves out
    notes: Sequence[str] = ()
    tokens: Tokens = UNASKED

    def answer(self) -> ToolResult:
        """Worked out once for equal arguments, so that a repeated read renders nothing."""
        key = (self._heading(), tuple(self.notes), self.limits, self.tokens.identity, self.deeper)
        text, cursor = self.snapshot.derive((*key, self.args.start.position, self.args.max_chars), self._fit)
        return ToolResult(text, data=cited(self.snapshot, self.link), next_cursor=cursor)

    def _fit(self) -> tuple[str, str | None]:
        root, start = self.snapshot.layer(self.limits.depth), self.args.start.position
        if start > root.below:
            raise InvalidRequest(
                "This cursor belongs to another read. Give it with the arguments of the call it came from."
            )
        description = describe_page(
            root,
            self.tokens.source,
            self.limits,
            start=start,
            max_chars=self.args.max_chars,
            length=lambda draft: len(self._text(draft)),
        )
        return self._text(description), self._cursor(description)

    def _cursor(self, description: Description) -> str | None:
        position = description.frames[0].next_start
        return None if position is None else str(Cursor(position, self.snapshot.mark, self.snapshot.version))

    def _text(self, description: Description) -> str:
        frame, notes = description.frames[0], [note for note in self.notes if note]
        if cursor := self._cursor(description):
            notes.append(f'{counted(frame.remaining, "more layer")}: call again with cursor "{cursor}".')
        if frame.too_deep:
            notes.append(f"{counted(frame.too_deep, 'layer')} below depth {self.limits.depth} left out: {self.deeper}.")
        if frame.texts_cut and not self.limits.outline:
            remedy = "raise max_chars" if self.args.max_chars < MAX_CHARS else "read the rest in Figma"
            notes.append(f"A text too long for one page is cut: {remedy}.")
        caps = (description.components_cut, "component"), (description.variants_cut, "variant")
        for cut, noun in (*caps, (description.tokens_cut, "token")):
            if cut:
                notes.append(f"{counted(cut, f'more {noun}')} not listed below: the layers' own lines have them.")
        if frame.root.hidden_below and not self.args.cursor:
            notes.append(f"{counted(frame.root.hidden_below, 'hidden layer')} left out: unhide to read.")
        return "\n".join([*notes, self._heading(), description.text])

    def _heading(self) -> str:
        return heading(self.snapshot, self.link)


def heading(snapshot: Snapshot, link: FileLink) -> str:
    minute = re.sub(r":\d\d(\.\d+)?Z$", "Z", snapshot.modified_at)
    changed = f", changed {minute}" if minute else ""
    return f"{quote(snapshot.name[:MAX_FILE_NAME])}{changed}. Cite {link.url} (version {snapshot.version})"


def cited(snapshot: Snapshot, link: FileLink) -> dict[str, Any]:
    return {
        "file_key": link.key,
        "node_id": link.node_id,
        "link": link.url,
        "name": snapshot.name,
        "version": snapshot.version,
        "current_version": snapshot.current_version,
        "last_modified": snapshot.modified_at,
    }


def read_snapshot(file: GatedFile, version: str | None, cursor: Cursor | None) -> Snapshot:
    """The link's node. A cursor keeps to the content on which its first page began."""
    if cursor and cursor.mark:
        return file.read(file.link.node_id, version=cursor.version or version, mark=cursor.mark)
    return file.read(file.link.node_id, version=version)


def moved_note(cited_version: str | None, snapshot: Snapshot) -> str:
    if not cited_version or snapshot.current_version in ("", cited_version):
        return ""
    return f"design moved: {cited_version} -> {snapshot.current_version}."

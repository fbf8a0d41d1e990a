"""Short-lived links to a document's pictures. One serves what is stored and never has anything drawn."""

from aicoven.errors import NotFound
from figma_tools import signed
from figma_tools.gate import Caller, Gate
from figma_tools.linked.access import library_of
from figma_tools.linked.document import Document
from figma_tools.pictures import Picture

PURPOSE = "preview"
USES = 10
NOTE = f"Preview links need no key, and end after {signed.LIFETIME_MINUTES} minutes or {USES} uses."


def preview_addresses(caller: Caller, document: Document) -> list[str]:
    if document.content is None:
        return []
    snapshot = document.content.snapshot
    mark = snapshot.mark if snapshot.warning else None
    tokens = (signed.sign(caller, PURPOSE, [document.design.pk.hex, frame.id, mark]) for frame, _ in document.pictures)
    return [signed.address_of("api:preview", token=token) for token in tokens]


def open_preview(gate: Gate, design_id: str, node_id: str, mark: str | None) -> Picture:
    if not (design := library_of(gate.caller.member).filter(pk=design_id).first()):
        raise signed.DeadLink
    file = gate.open(design.link)
    if picture := file.peek_pictures([node_id], mark=mark).get(node_id):
        return picture
    raise file.confirm().failure or NotFound("The design has changed since this link was given. Read it again.")

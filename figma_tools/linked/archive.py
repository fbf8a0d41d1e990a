"""A task's designs as one zip, to unpack into a checkout."""

import io
from pathlib import PurePath
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from django.utils.text import slugify

from aicoven.crypto import digest
from aicoven.errors import AICovenError, NotFound, Unauthenticated
from figma_tools.gate import Gate, NotAllowed
from figma_tools.linked import markdown
from figma_tools.linked.access import designs_of
from figma_tools.linked.document import GUIDANCE, Document, read_document

FOLDER = "linked-designs"
MAX_SLUG_CHARS = 50  # within a file name's 255 bytes in any script


def folder_of(task: str) -> str:
    """Two tasks' archives may be unpacked into one checkout, so names that are cut still differ."""
    slug = _slug("task", task)
    if len(f"task {task}") <= MAX_SLUG_CHARS:
        return slug
    suffix = f"-{digest(task)[:6]}"
    return slug[: MAX_SLUG_CHARS - len(suffix)].rstrip("-_") + suffix


def build_archive(gate: Gate, task: str) -> bytes:
    """A design that can't be read is named in the README, and doesn't keep the others back."""
    if not task or not (designs := list(designs_of(gate.caller.member, task))):
        raise NotFound("No design is linked under that task. GET /api/v1/designs lists them with their tasks.")
    folder, index, is_present = f"{FOLDER}/{folder_of(task)}", [], False
    with ZipFile(buffer := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        for number, design in enumerate(designs, 1):
            try:
                document = read_document(gate, design)
            except (NotAllowed, Unauthenticated):
                raise
            except AICovenError as refusal:
                index.append(f"- {design.url} is not here. {refusal}")
                continue
            name = _add(archive, folder, number, document)
            index.append(f"- [{name}]({name})" + (f": {document.verdict.line}" if document.verdict else ""))
            is_present |= document.is_present
        parts = [f"# Designs for {markdown.name(task)}", "\n".join(index), *([GUIDANCE] if is_present else [])]
        archive.writestr(f"{folder}/README.md", "\n\n".join(parts) + "\n")
    return buffer.getvalue()


def _add(archive: ZipFile, folder: str, number: int, document: Document) -> str:
    stem = _slug(f"{number:02}", document.name if document.content else PurePath(document.name).stem)
    paths = []
    for place, (frame, picture) in enumerate(document.pictures, 1):
        paths.append(f"{stem}/{_slug(str(place), frame.name)}.{picture.media_type.removeprefix('image/')}")
        archive.writestr(f"{folder}/{paths[-1]}", picture.data, ZIP_STORED)
    archive.writestr(f"{folder}/{stem}.md", document.markdown(paths))
    return f"{stem}.md"


def _slug(prefix: str, text: str) -> str:
    """The prefix keeps names apart, and clear of those that Windows reserves."""
    return slugify(f"{prefix} {text.replace('/', ' ')}", allow_unicode=True)[:MAX_SLUG_CHARS].rstrip("-_")

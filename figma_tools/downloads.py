"""Short-lived links to the files that a call made. One token serves a call's files and their archive."""

from dataclasses import dataclass
from typing import Any

from connections.links import FileLink
from figma_tools import signed
from figma_tools.gate import FigmaFile, Gate

PURPOSE = "download"
USES = 300  # each file of the largest export, three times
ARCHIVE = "assets.zip"
NO_ROOM = "No download link: this server's store has no room. Its operator can raise AICOVEN_STORE_MEGABYTES."
MEDIA_TYPES = {
    "css": "text/css; charset=utf-8",
    "gif": "image/gif",
    "jpg": "image/jpeg",
    "json": "application/json",
    "pdf": "application/pdf",
    "png": "image/png",
    "svg": "image/svg+xml",
    "webp": "image/webp",
    "zip": "application/zip",
}


@dataclass(frozen=True)
class Downloads:
    token: str

    def address(self, name: str) -> str:
        return signed.address_of("api:download", token=self.token, name=name)


def offer_downloads(gate: Gate, file: FigmaFile, files: dict[str, bytes]) -> Downloads | None:
    """None where the files can't be kept."""
    parcel_id = file.keep_parcel(files)
    return Downloads(signed.sign(gate.caller, PURPOSE, [file.link.key, parcel_id])) if parcel_id else None


def open_download(gate: Gate, payload: Any, name: str) -> bytes:
    key, parcel_id = payload
    data = gate.open_figma(FileLink(key)).read_parcel(parcel_id, None if name == ARCHIVE else name)
    if data is None:
        raise signed.DeadLink
    return data


def media_type_of(name: str) -> str:
    return MEDIA_TYPES[name.rpartition(".")[2]]

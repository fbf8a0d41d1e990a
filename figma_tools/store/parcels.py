"""The files behind a call's download links, kept as one zip for as long as a link can ask for them."""

import hashlib
import io
import zipfile
from collections.abc import Mapping

from django.core.files.storage import default_storage
from django.utils import timezone

from figma_tools.store import copies
from figma_tools.store.models import Copy, KnownFile

ID_CHARS = 16
TEXT_ENDINGS = (".svg", ".css", ".json")  # the rest are compressed already


def keep_parcel(known: KnownFile, files: Mapping[str, bytes]) -> str | None:
    """Its id, which is the same for the same files. None where the store can't hold it."""
    digests = [(name, hashlib.sha256(data).digest()) for name, data in files.items()]
    parcel_id = hashlib.sha256(repr(digests).encode()).hexdigest()[:ID_CHARS]
    if (held := _find(known, parcel_id)) and default_storage.exists(held.path):
        Copy.objects.filter(pk=held.pk).update(used_at=timezone.now())
        return parcel_id
    copy = Copy(file=known, kind=Copy.PARCEL, subject=parcel_id, stamp=known.stamp, version=known.version)
    copies.save_copy(copy, _zipped(files))
    return parcel_id if Copy.objects.filter(pk=copy.pk).exists() else None


def read_parcel(known: KnownFile, parcel_id: str, name: str | None) -> bytes | None:
    """One of its files, or with None the zip."""
    if not (copy := _find(known, parcel_id)):
        return None
    try:
        if name is None:
            return copies.load_copy(copy)
        with default_storage.open(copy.path) as stored, zipfile.ZipFile(stored) as archive:
            return archive.read(name) if name in archive.namelist() else None
    except (FileNotFoundError, zipfile.BadZipFile):
        copies.discard(copy)
        return None


def _find(known: KnownFile, parcel_id: str) -> Copy | None:
    return Copy.objects.filter(file=known, kind=Copy.PARCEL, subject=parcel_id).order_by("created_at").last()


def _zipped(files: Mapping[str, bytes]) -> bytes:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name, timezone.now().timetuple()[:6])
            entry.external_attr = 0o100644 << 16  # a regular file that anyone may read
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED if name.endswith(TEXT_ENDINGS) else zipfile.ZIP_STORED)
    return buffer.getvalue()

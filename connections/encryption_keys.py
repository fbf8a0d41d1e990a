"""The keys that seal vendors' tokens: those in AICOVEN_ENCRYPTION_KEYS, or else in a file in the data folder."""

from collections import Counter
from functools import lru_cache
from pathlib import Path

from django.conf import settings

from aicoven.crypto import Keyring, generate_key
from aicoven.datadir import locked, read_or, read_secret, write_whole
from connections.models import Credential

KEYS_FILE = "encryption_keys"
SEALED_COLUMNS = ("sealed_token", "sealed_refresh_token")


def keys_path() -> Path:
    return settings.AICOVEN_DATA_DIR / KEYS_FILE


def keys_place() -> str:
    return "AICOVEN_ENCRYPTION_KEYS" if settings.AICOVEN_ENCRYPTION_KEYS else str(keys_path())


def keyring() -> Keyring:
    """Read at each use, so that a rotation reaches every running process."""
    return _keyring_of(tuple(settings.AICOVEN_ENCRYPTION_KEYS or _keys_in_file()))


@lru_cache(maxsize=2)
def _keyring_of(keys: tuple[str, ...]) -> Keyring:
    return Keyring(keys)


def _keys_in_file() -> list[str]:
    # A new key beside tokens sealed under another would hide the loss, and stand in the way of restoring the file.
    if not keys_path().exists() and tokens_by_key():
        return []
    return read_secret(keys_path(), generate_key).split()


def add_key() -> None:
    """The older keys stay, since a process may be sealing with one at this moment, and backups need them."""
    with locked(keys_path()):
        write_whole(keys_path(), "\n".join([generate_key(), *read_or(keys_path(), "").split()]))


def tokens_by_key() -> Counter[str]:
    rows = Credential.objects.values_list(*SEALED_COLUMNS)
    return Counter(sealed.partition(":")[0] for row in rows for sealed in row if sealed)


def describe_lost_keys() -> str:
    """Blank when every stored token has its key."""
    in_use, at_hand = tokens_by_key(), keyring().ids
    lost = sorted(set(in_use) - set(at_hand))
    if not lost:
        return ""
    return (
        f"{sum(in_use[key_id] for key_id in lost)} of the stored tokens can't be decrypted, because the encryption key "
        f"with id {' and '.join(lost)} is not in {keys_place()}. Nothing was changed: put the key back there."
    )

"""Encryption of vendors' tokens, and digests of our own."""

import hashlib
import secrets
from collections.abc import Sequence

from cryptography.fernet import Fernet, InvalidToken

from aicoven.errors import UnreadableCredential


def generate_key() -> str:
    return Fernet.generate_key().decode()


def generate_token(prefix: str = "") -> str:
    return prefix + secrets.token_urlsafe(32)


def digest(token: str) -> str:
    """Our tokens hold 256 random bits, so a fast hash is enough."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


class Keyring:
    """Seals with the first key and opens with any. A sealed value is `KEY_ID:CIPHERTEXT`."""

    def __init__(self, keys: Sequence[str]) -> None:
        self._ciphers = {digest(key)[:8]: Fernet(key) for key in keys}
        self.newest_id = next(iter(self._ciphers))

    def seal(self, plain: str) -> str:
        return f"{self.newest_id}:{self._ciphers[self.newest_id].encrypt(plain.encode()).decode()}"

    def open(self, sealed: str) -> str:
        key_id, _, ciphertext = sealed.partition(":")
        try:
            return self._ciphers[key_id].decrypt(ciphertext).decode()
        except (KeyError, InvalidToken):
            raise UnreadableCredential(
                f"This account's credential can't be read: it needs encryption key {key_id}. Ask the operator to "
                "restore that key to AICOVEN_ENCRYPTION_KEYS, or connect again under Settings > Connected Apps."
            ) from None

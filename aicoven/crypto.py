"""Encryption of vendors' tokens, and digests of our own."""

import base64
import hashlib
import secrets
from collections.abc import Sequence

from cryptography.fernet import Fernet, InvalidToken

from aicoven.errors import UnreadableCredential

MIN_KEY_CHARS = 32
KEY_ID_CHARS = 8


def generate_key() -> str:
    return secrets.token_hex(32)


def generate_token(prefix: str = "") -> str:
    return prefix + secrets.token_urlsafe(32)


def digest(token: str) -> str:
    """Our tokens hold 256 random bits, so a fast hash is enough."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


class Keyring:
    """Seals with the first key and opens with any. A sealed value is `KEY_ID:CIPHERTEXT`."""

    def __init__(self, keys: Sequence[str]) -> None:
        self._ciphers = {digest(key)[:KEY_ID_CHARS]: _cipher_of(key) for key in keys}
        self.ids = list(self._ciphers)

    def seal(self, plain: str) -> str:
        if not self.ids:
            raise UnreadableCredential(
                "Nothing was stored: this server's encryption keys are missing. Ask the operator to restore them."
            )
        return f"{self.ids[0]}:{self._ciphers[self.ids[0]].encrypt(plain.encode()).decode()}"

    def open(self, sealed: str) -> str:
        key_id, _, ciphertext = sealed.partition(":")
        try:
            return self._ciphers[key_id].decrypt(ciphertext).decode()
        except (KeyError, InvalidToken):
            raise UnreadableCredential(
                f"This account's credential can't be read: it needs encryption key {key_id}. Ask the operator to "
                "restore that key to AICOVEN_ENCRYPTION_KEYS, or connect again under Settings > Connected Apps."
            ) from None


def _cipher_of(key: str) -> Fernet:
    """Hashed, so that any random word will do, whichever tool made it. The prefix keeps the key's id unrelated."""
    return Fernet(base64.urlsafe_b64encode(hashlib.sha256(b"aicoven cipher:" + key.encode()).digest()))

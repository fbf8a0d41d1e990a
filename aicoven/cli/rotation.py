"""`aicoven rotate-keys`."""

from django.conf import settings

from aicoven.cli.startup import start
from aicoven.errors import OperatorError

MAX_PASSES = 5


def rotate_keys() -> None:
    start()
    from connections.credentials import reseal_credentials
    from connections.encryption_keys import add_key, describe_lost_keys, keyring, keys_place, tokens_by_key

    if lost := describe_lost_keys():
        raise OperatorError(lost)
    if not settings.AICOVEN_ENCRYPTION_KEYS:
        add_key()
    elif len(keyring().ids) == 1:
        raise OperatorError(
            "AICOVEN_ENCRYPTION_KEYS holds one key, and a command can't change a server's environment. Put a new key "
            "(`openssl rand -hex 32`) before the old one, restart each server, then run this again."
        )
    newest, moved = keyring().ids[0], 0
    for _ in range(MAX_PASSES):  # a refresh that began under the old key may land behind the first pass
        moved += reseal_credentials()
        if set(tokens_by_key()) <= {newest}:
            break
    else:
        raise OperatorError("A server still encrypts with another key. Give every server the same keys, and try again.")
    print(f"Every stored token is now encrypted under key {newest} ({moved} re-encrypted).")
    print(f"The older keys in {keys_place()} are needed only by older backups of the database.")

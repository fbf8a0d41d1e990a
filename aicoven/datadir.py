"""The data folder and the secrets generated into it."""

import fcntl
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from aicoven.errors import OperatorError

ADDRESS_FILE = "address"  # where the server last listened, so that other commands print links that work
SECRET_KEY_FILE = "secret_key"


def create_folder(path: Path) -> Path:
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as exc:
        raise OperatorError(f"Can't create the data folder {path}: {exc.strerror}. Set AICOVEN_DATA_DIR.") from None
    if not os.access(path, os.W_OK):
        raise OperatorError(f"The data folder {path} isn't writable by this user. Set AICOVEN_DATA_DIR.")
    return path


def read_or(path: Path, default: str) -> str:
    return path.read_text().strip() if path.exists() else default


def read_secret(path: Path, generate: Callable[[], str]) -> str:
    """The file's text, generated at first use. Processes that race all get the winner's."""
    if not path.exists():
        with locked(path):
            if not path.exists():
                write_whole(path, generate())
    return path.read_text().strip()


def write_whole(path: Path, text: str) -> None:
    """With mode 0600. After a crash or a power cut the file holds either all of the old text or all of the new."""
    draft, name = tempfile.mkstemp(dir=path.parent, prefix=".draft-")
    try:
        with os.fdopen(draft, "w") as file:
            file.write(text + "\n")
            file.flush()
            os.fsync(draft)
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)
    with _descriptor(path.parent, os.O_RDONLY) as folder:
        os.fsync(folder)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """One process at a time on this machine. The lock ends with its holder, however that dies."""
    with _descriptor(path.with_name(f".{path.name}.lock"), os.O_CREAT | os.O_RDWR) as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


@contextmanager
def _descriptor(path: Path, flags: int) -> Iterator[int]:
    descriptor = os.open(path, flags, 0o600)
    try:
        yield descriptor
    finally:
        os.close(descriptor)

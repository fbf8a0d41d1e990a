"""`aicoven backup` and `aicoven restore`: one tar file with the database, the generated keys and the stored copies."""

import os
import shutil
import sqlite3
import subprocess
import tarfile
import tempfile
from contextlib import closing, suppress
from pathlib import Path

from django.conf import settings
from django.db import connection

from aicoven.cli.startup import alone, load_django, prepare_database, start
from aicoven.datadir import SECRET_KEY_FILE, write_whole
from aicoven.errors import OperatorError

STORE = "store"


def back_up(*, file: Path) -> None:
    start()
    from connections.encryption_keys import KEYS_FILE

    if file.exists():
        raise OperatorError(f"{file} already exists. Choose another name.")
    folder = settings.AICOVEN_DATA_DIR
    try:
        with tempfile.TemporaryDirectory(dir=file.parent, prefix=".draft-") as scratch:
            dump, draft = Path(scratch, _dump_name()), Path(scratch, "backup")
            _dump_database(dump)
            with tarfile.open(draft, "w") as archive:
                archive.add(dump, dump.name)
                # After the database, so that the keys cover a rotation that ran meanwhile.
                for path in [folder / KEYS_FILE, folder / SECRET_KEY_FILE, *sorted((folder / STORE).rglob("*"))]:
                    with suppress(FileNotFoundError):  # a key kept in the environment, or a copy pruned just now
                        archive.add(path, path.relative_to(folder), recursive=False)
            draft.rename(file)
    except (OSError, sqlite3.Error) as exc:
        raise OperatorError(f"Can't write {file}: {exc}") from exc
    print(f"Wrote {file}. Keep it as safe as the tokens in it.")
    if settings.AICOVEN_ENCRYPTION_KEYS:
        print("It doesn't hold AICOVEN_ENCRYPTION_KEYS, without which the tokens can't be read.")


def restore(*, file: Path) -> None:
    load_django()
    from connections.encryption_keys import KEYS_FILE, describe_lost_keys

    folder = settings.AICOVEN_DATA_DIR
    with alone(), tempfile.TemporaryDirectory(dir=folder, prefix=".draft-") as scratch:
        _require_no_users()
        unpacked = _unpack(file, Path(scratch))
        # The database comes last, so that a restore that was cut short can be run again.
        for name in (KEYS_FILE, SECRET_KEY_FILE):
            if (unpacked / name).exists():
                write_whole(folder / name, (unpacked / name).read_text().strip())
        if (unpacked / STORE).exists():
            shutil.copytree(unpacked / STORE, folder / STORE, dirs_exist_ok=True, copy_function=os.replace)
        _load_database(unpacked / _dump_name())
    prepare_database()
    print(f"Restored {file}.")
    if lost := describe_lost_keys():
        raise OperatorError(lost)


def _require_no_users() -> None:
    from django.contrib.auth.models import User

    if User._meta.db_table in connection.introspection.table_names() and User.objects.exists():
        raise OperatorError("This installation has users, and a restore would replace them. Restore into an empty one.")


def _unpack(file: Path, folder: Path) -> Path:
    try:
        with tarfile.open(file) as archive:
            archive.extractall(folder, filter="data")
    except (OSError, tarfile.TarError) as exc:
        raise OperatorError(f"Can't read {file} as a backup: {exc}") from exc
    if not (folder / _dump_name()).is_file():
        raise OperatorError(f"{file} is not a backup of a {connection.display_name} database. Check DATABASE_URL.")
    return folder


def _dump_name() -> str:
    return f"database.{connection.vendor}"


def _dump_database(path: Path) -> None:
    if connection.vendor == "postgresql":
        _run_postgres_tool("pg_dump", "--format=custom", f"--file={path}")
    else:
        _copy_sqlite(connection.settings_dict["NAME"], path)


def _load_database(path: Path) -> None:
    if connection.vendor == "postgresql":
        options = ["--clean", "--if-exists", "--no-owner", "--no-privileges", "--single-transaction"]
        _run_postgres_tool("pg_restore", *options, str(path))
    else:
        _copy_sqlite(path, connection.settings_dict["NAME"])


def _copy_sqlite(source: Path, target: Path) -> None:
    with closing(sqlite3.connect(source)) as reader, closing(sqlite3.connect(target)) as writer:
        reader.backup(writer)


def _run_postgres_tool(tool: str, *options: str) -> None:
    if not shutil.which(tool):
        raise OperatorError(f"This needs {tool}, from PostgreSQL's client tools, on the PATH.")
    # Django knows how to hand its settings to psql, and these tools take the same ones.
    (_, *words, name), secrets = connection.client.settings_to_cmd_args_env(connection.settings_dict, [])
    command = [tool, *words, f"--dbname={name}", *options]
    done = subprocess.run(command, env={**os.environ, **(secrets or {})}, capture_output=True, text=True)
    if done.returncode:
        raise OperatorError(f"{tool} failed: {done.stderr.strip()}")

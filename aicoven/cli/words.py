"""The words that each command takes. `run` names its function, which is imported only when chosen."""

import os
from argparse import ArgumentParser, ArgumentTypeError, RawDescriptionHelpFormatter
from importlib.metadata import version
from pathlib import Path

COMMANDS = {"serve", "demo", "key", "user", "doctor", "rotate-keys", "backup", "restore"}
MAX_DEFAULT_WORKERS = 4


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="aicoven",
        description="A self-hosted gate through which AI agents read Figma designs.",
        epilog="Settings come from the environment or from .env, and none is required.\n"
        "Django's own commands work too: `aicoven help` lists them.",
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"aicoven {version('aicoven')}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def add(name: str, run: str | None, summary: str) -> ArgumentParser:
        command = commands.add_parser(name, help=summary, description=summary)
        command.set_defaults(run=run)
        return command

    _add_serve(add("serve", "serve:serve", "Run the web server and the job worker"))
    _add_demo(add("demo", "demo:demo", "Try it in a throwaway folder, with no Figma account"))
    add("apply", None, "Make the covens named in a file match it")  # a Django command, listed here to be found
    _add_key(add("key", "people:create_api_key", "Create an API key"))
    _add_user(add("user", "people:print_user_link", "Print a one-time link that sets a user's password"))
    add("doctor", "doctor:doctor", "Check the settings, keys, database, storage, worker and accounts")
    add("rotate-keys", "rotation:rotate_keys", "Encrypt every stored token under a new key, while serving")
    backup = add("backup", "backup:back_up", "Write the database, keys and stored copies to one file, while serving")
    backup.add_argument("file", type=Path, help="the tar file to create")
    restore = add("restore", "backup:restore", "Fill an empty installation from a backup")
    restore.add_argument("file", type=Path, help="a file that `aicoven backup` wrote")
    return parser


def _add_port(command: ArgumentParser) -> None:
    command.add_argument("--port", type=_port, default=8000, metavar="N", help="8000 by default; 0 takes a free one")


def _add_serve(command: ArgumentParser) -> None:
    command.add_argument("--host", default="127.0.0.1", metavar="H", help="the address to listen on (%(default)s)")
    _add_port(command)
    workers = min(os.cpu_count() or 1, MAX_DEFAULT_WORKERS)
    command.add_argument("--workers", type=_count, default=workers, metavar="N", help="web processes (%(default)s)")
    command.add_argument("--only", choices=["web", "jobs"], help="run just the web server, or just the job worker")
    command.add_argument(
        "--accept-lost-keys",
        action="store_true",
        help="start although some tokens can't be decrypted, so that their owners can connect again",
    )


def _add_demo(command: ArgumentParser) -> None:
    _add_port(command)
    command.add_argument("--designs", type=_folder, metavar="DIR", help="also serve this folder's recorded replies")


def _add_key(command: ArgumentParser) -> None:
    create = command.add_subparsers(required=True).add_parser("create", help="print a new key, alone")
    create.add_argument("--coven", required=True, metavar="SLUG")
    create.add_argument("--member", required=True, metavar="USERNAME", help="the member whom the key acts as")
    create.add_argument("--loop", action="store_true", help="a loop key, whose runs each name a member")
    create.add_argument("--name", default="Command line", help="what the Keys page calls it")


def _add_user(command: ArgumentParser) -> None:
    link = command.add_subparsers(required=True).add_parser("link", help="the user is created if new")
    link.add_argument("username")


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise ArgumentTypeError(f"{text!r} is not a number from 0 to 65535")
    return int(text)


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a number from 1 up")
    return int(text)


def _folder(text: str) -> Path:
    path = Path(text).expanduser().resolve()
    if not path.is_dir():
        raise ArgumentTypeError(f"{text} is not a folder")
    return path

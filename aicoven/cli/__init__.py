"""The `aicoven` command. Django is loaded only after the words are read, since they can change its settings."""

import os
import sys
from importlib import import_module

from aicoven.cli.words import COMMANDS, build_parser
from aicoven.environment import load_env_file
from aicoven.errors import AICovenError, OperatorError

# Django's own commands that must see the database as it is, or have no use for one.
UNPREPARED = {"check", "dbshell", "diffsettings", "help", "makemigrations", "migrate", "showmigrations", "sqlmigrate"}


def main() -> None:
    os.umask(0o077)
    os.environ["DJANGO_SETTINGS_MODULE"] = "aicoven.settings"
    words = sys.argv[1:] or ["--help"]
    try:
        if words[0] in COMMANDS or words[0].startswith("-"):
            _run_ours(words)
        else:
            _run_djangos(words)
    except (OperatorError, AICovenError) as exc:
        sys.exit(f"aicoven: {exc}")
    except KeyboardInterrupt:
        sys.exit(130)


def _run_ours(words: list[str]) -> None:
    options = vars(build_parser().parse_args(words))
    module, function = options.pop("run").split(":")
    if module != "demo":
        load_env_file()
    getattr(import_module(f"aicoven.cli.{module}"), function)(**options)


def _run_djangos(words: list[str]) -> None:
    from django.core.management import execute_from_command_line, get_commands

    from aicoven.cli.startup import load_django, prepare_database

    load_django()
    if words[0] in get_commands() and words[0] not in UNPREPARED and not {"-h", "--help"} & set(words):
        prepare_database()
    execute_from_command_line(["aicoven", *words])

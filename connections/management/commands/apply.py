from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.template.defaultfilters import pluralize

from aicoven.errors import AICovenError
from connections import config


class Command(BaseCommand):
    help = "Make the covens named in a YAML file match it."
    requires_system_checks = []  # they would import every view and tool

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="the file that declares secrets, design_sources and covens")
        parser.add_argument("--dry-run", action="store_true", help="list the changes and make none")

    def handle(self, *args: Any, file: Path, dry_run: bool, **options: Any) -> None:
        try:
            with file.open("rb") as stream:
                changes = config.apply(stream.read(config.MAX_FILE_BYTES + 1), dry_run=dry_run)
        except OSError as exc:
            raise CommandError(f"Can't read {file}: {exc.strerror}.") from None
        except config.FaultyFile as exc:
            heading = f"{file} has {len(exc.faults)} fault{pluralize(exc.faults)}, so nothing was changed."
            raise CommandError("\n  ".join([heading, *map(str, exc.faults)])) from None
        except AICovenError as exc:
            raise CommandError(f"{file}: {exc}") from None
        for change in changes:
            self.stdout.write(change)
        count = f"{len(changes)} change{pluralize(changes)}"
        if not changes:
            self.stdout.write("Nothing to change.")
        else:
            self.stdout.write(f"Dry run: {count} would be made." if dry_run else f"Made {count}.")

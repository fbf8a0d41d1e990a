"""Puts two real servers through faults, kills and load, on PostgreSQL and again on SQLite: `make trials`.

Everything runs on loopback, against the stand-in Figma, in throwaway folders and databases.
"""

import argparse
import multiprocessing
import os
import subprocess
import sys
import textwrap
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from importlib import import_module
from random import Random

from aicoven.cli.demo import OUR_SETTINGS, settings_for
from aicoven.cli.startup import start
from benchmarks.harness import installation
from connections.sandbox import FigmaSandbox

# In this order: the search for secrets comes after everything that could have spilled one.
TRIALS = {
    "churn": "churn:calls_while_rights_change",
    "faults": "faults:figma_misbehaves",
    "refresh": "crowds:one_refresh_for_a_crowd",
    "slow": "crowds:a_crowd_waits_on_figma",
    "kill-fetch": "kills:killed_in_a_fetch",
    "kill-import": "kills:killed_in_an_import",
    "kill-refresh": "kills:killed_in_a_refresh",
    "kill-rotation": "kills:killed_in_a_rotation",
    "full-disk": "kills:the_disk_fills",
    "limits": "limits:too_much_under_a_memory_cap",
    "schema": "schema:generated_requests",
    "secrets": "secrets:no_secret_anywhere",
}
DATABASES = ("postgresql", "sqlite")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.trials", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=list(TRIALS), default=list(TRIALS), metavar="TRIAL")
    parser.add_argument("--database", nargs="+", choices=DATABASES, default=DATABASES)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    print(f"Seed {options.seed}, {os.cpu_count()} cores. Load is the minute's average as each trial began.\n")
    print(f"{'Database':<12}{'Trial':<15}{'Result':<9}{'Time':>6}{'Load':>6}  Seen", flush=True)
    statuses = []
    for database in options.database:  # a process each, since Django is set up once in a process
        process = multiprocessing.get_context("fork").Process(target=run, args=(database, options.only, options.seed))
        process.start()
        process.join()
        statuses.append(process.exitcode)
    sys.exit(1 if any(statuses) else 0)


def run(database: str, names: list[str], seed: int) -> None:
    with (
        throwaway_postgres() if database == "postgresql" else nullcontext("") as url,
        FigmaSandbox() as figma,
        installation(DATABASE_URL=url, AICOVEN_CALLS_PER_MINUTE="10000000", AICOVEN_LOG_LEVEL="info") as place,
    ):
        place.settings |= settings_for(figma)
        environment = place.environment
        for name in [name for name in os.environ if name.startswith(OUR_SETTINGS)]:
            del os.environ[name]
        os.environ.update(environment, DJANGO_SETTINGS_MODULE="aicoven.settings", AICOVEN_LOG_LEVEL="error")
        os.umask(0o077)
        os.chdir(place.folder)
        start()
        from benchmarks.trials.stage import Stage

        with Stage(place, figma) as stage:
            held = [_try(stage, database, name, seed) for name in TRIALS if name in names]
    sys.exit(0 if all(held) else 1)


def _try(stage, database: str, name: str, seed: int) -> bool:
    from benchmarks.trials.stage import Broken, Skipped

    module, function = TRIALS[name].split(":")
    began, load = time.monotonic(), os.getloadavg()[0]
    try:
        stage.prepare(Random(f"{seed}:{name}"))
        result, seen = "held", getattr(import_module(f"benchmarks.trials.{module}"), function)(stage)
        stage.require_no_crash()
    except Skipped as reason:
        result, seen = "skipped", str(reason)
    except Broken as fault:
        result, seen = "BROKEN", f"{fault}\n{stage.last_error()}"
    except Exception:
        result, seen = "BROKEN", traceback.format_exc(chain=False)
    lines = [piece for line in seen.splitlines() for piece in textwrap.wrap(line, 100)]
    row = f"{database:<12}{name:<15}{result:<9}{time.monotonic() - began:>5.0f}s{load:>6.1f}  "
    print(row + f"\n{' ' * len(row)}".join(lines), flush=True)
    return result != "BROKEN"


@contextmanager
def throwaway_postgres() -> Iterator[str]:
    """Debian's pg_virtualenv keeps a cluster for as long as its command runs. It would turn fsync off."""
    script = 'echo "postgres://$PGUSER:$PGPASSWORD@127.0.0.1:$PGPORT/postgres"; cat'
    command = ["pg_virtualenv", "-t", "-o", "fsync=on", "sh", "-c", script]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as cluster:
        try:
            yield next(line.strip() for line in cluster.stdout if line.startswith("postgres://"))
        finally:
            cluster.communicate()


if __name__ == "__main__":
    main()

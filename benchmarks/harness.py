"""Real `aicoven` processes and a stand-in Figma on loopback, for benchmarks and end-to-end tests.

with served(designs=CORPUS) as bench:
    bench.call("read_file", link=bench.figma.links["sample"]).json()
    bench.figma.requests()
"""

import json
import multiprocessing
import os
import re
import subprocess
import sys
import tempfile
import time
import uuid
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import httpx
import psutil
import psycopg

from aicoven.cli.demo import OUR_SETTINGS, settings_for
from connections.sandbox import FigmaSandbox

PROGRAM = os.environ.get("TESTED_PROGRAM") or str(Path(sys.executable).with_name("aicoven"))
START_SECONDS = 120
STOP_SECONDS = 40

_sandbox: FigmaSandbox  # in the stand-in's process


class StandIn:
    """The stand-in in a process of its own, so that it shares no interpreter with whatever is timing it."""

    def __init__(self, process: ProcessPoolExecutor, designs: Path | None) -> None:
        self._process = process
        self.pid = process.submit(_start_sandbox, designs).result()
        self.settings = self.run(settings_for)
        self.url = self.settings["FIGMA_API_URL"]
        self.token = FigmaSandbox.owner.token
        self.links: dict[str, str] = self.run(_links)  # "sample", and each recording by its name

    def run(self, function: Callable[..., Any], *args: Any) -> Any:
        """`function(sandbox, *args)` over there. It must be importable, as `FigmaSandbox.edit` is."""
        return self._process.submit(_run_on_sandbox, function, *args).result()

    def requests(self) -> Counter[int | None]:
        """Requests since this was last asked, by tier. Downloads and sign-ins have none."""
        return self.run(_take_requests)


def _start_sandbox(designs: Path | None) -> int:
    global _sandbox
    _sandbox = FigmaSandbox(designs=designs).start()
    return os.getpid()


def _run_on_sandbox(function: Callable[..., Any], *args: Any) -> Any:
    return function(_sandbox, *args)


def _links(figma: FigmaSandbox) -> dict[str, str]:
    return {name: file.link() for name, file in {"sample": figma.sample, **figma.recorded}.items()}


def _take_requests(figma: FigmaSandbox) -> Counter[int | None]:
    counts = Counter(entry.tier for entry in figma.log)
    figma.log.clear()
    return counts


@contextmanager
def stand_in(designs: Path | None = None) -> Iterator[StandIn]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        yield StandIn(process, designs)


@dataclass
class Server:
    process: subprocess.Popen[bytes]
    log: Path  # both of its streams

    @property
    def url(self) -> str:
        return re.search(r"serving at (\S+)", self.log.read_text())[1]

    @property
    def pids(self) -> list[int]:
        return [process.pid for process in self.family()]

    def family(self) -> list[psutil.Process]:
        parent = psutil.Process(self.process.pid)
        return [parent, *parent.children(recursive=True)]

    def kill(self) -> None:
        """As a power cut would."""
        for process in self.family():
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.wait()

    def stop(self) -> int:
        self.process.terminate()
        return self.process.wait(STOP_SECONDS)


@dataclass
class Installation:
    """A data folder and a database. Commands run in `folder`, with `settings` and none of the caller's own."""

    folder: Path
    settings: dict[str, str] = field(default_factory=dict)

    @property
    def data(self) -> Path:
        return self.folder / "data"

    @property
    def environment(self) -> dict[str, str]:
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(OUR_SETTINGS)}
        return {**inherited, "AICOVEN_DATA_DIR": str(self.data), **self.settings}

    def attempt(self, *words: str) -> subprocess.CompletedProcess[str]:
        options = {"capture_output": True, "text": True, "timeout": START_SECONDS}
        return subprocess.run([PROGRAM, *words], cwd=self.folder, env=self.environment, **options)

    def run(self, *words: str) -> str:
        done = self.attempt(*words)
        if done.returncode:
            raise RuntimeError(f"aicoven {words[0]} failed:\n{done.stdout}{done.stderr}")
        return done.stdout.strip()

    def declare(self, choices: list[str], *, level: str = "comment") -> None:
        """The coven `acme`, whose owner `owner1` has the token in FIGMA_TOKEN."""
        coven = {"name": "Acme", "owners": ["owner1"], "design_sources": ["figma"], "agents_can": level}
        declaration = {
            "secrets": {"token": "${FIGMA_TOKEN}"},
            "design_sources": {"figma": {"vendor": "figma", "auth": "token", "owner": "owner1"}},
            "covens": {"acme": {**coven, "choices": choices}},
        }
        (self.folder / "covens.yaml").write_text(json.dumps(declaration))
        self.run("apply", "covens.yaml")

    def create_key(self) -> str:
        return self.run("key", "create", "--coven", "acme", "--member", "owner1")

    @contextmanager
    def serve(self, *options: str, command: str = "serve") -> Iterator[Server]:
        """On a free port, once it says that it is ready."""
        log = self.folder / f"{command}-{uuid.uuid4().hex[:8]}.log"
        with log.open("w") as stream:
            words = [PROGRAM, command, "--port", "0", *options]
            process = subprocess.Popen(words, cwd=self.folder, env=self.environment, stdout=stream, stderr=stream)
        server, deadline = Server(process, log), time.monotonic() + START_SECONDS
        try:
            while not re.search("^AICoven", log.read_text(), re.MULTILINE):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"aicoven {command} didn't start:\n{log.read_text()}")
                time.sleep(0.02)
            yield server
        finally:
            server.stop()


@contextmanager
def installation(**settings: str) -> Iterator[Installation]:
    """If DATABASE_URL names PostgreSQL, this uses a throwaway database beside that one, and otherwise SQLite."""
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="aicoven-harness-"))
        url = settings.pop("DATABASE_URL", os.environ.get("DATABASE_URL", ""))
        if url.startswith("postgres"):
            settings["DATABASE_URL"] = stack.enter_context(_throwaway_database(url))
        yield Installation(Path(folder), settings)


@contextmanager
def _throwaway_database(url: str) -> Iterator[str]:
    name, parts = f"aicoven_{uuid.uuid4().hex}", urlsplit(url)
    with psycopg.connect(url, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        try:
            yield f"postgres://{parts.netloc}/{name}?{parts.query}"
        finally:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


@dataclass
class Bench:
    figma: StandIn
    installation: Installation
    server: Server
    url: str
    key: str
    client: httpx.Client  # with the address and the key

    def call(self, tool: str, **arguments: Any) -> httpx.Response:
        return self.client.post(f"/api/v1/tools/{tool}", json=arguments)


@contextmanager
def served(*options: str, designs: Path | None = None, **settings: str) -> Iterator[Bench]:
    """`aicoven serve OPTIONS`, with a coven that has chosen every design of the stand-in and may comment."""
    with stand_in(designs) as figma:
        defaults = {**figma.settings, "FIGMA_TOKEN": figma.token, "AICOVEN_CALLS_PER_MINUTE": "10000000"}
        with installation(**defaults | settings) as place:
            place.declare(list(figma.links.values()))
            key = place.create_key()
            headers = {"Authorization": f"Bearer {key}"}
            with (
                place.serve(*options) as server,
                httpx.Client(base_url=server.url, headers=headers, timeout=120) as client,
            ):
                yield Bench(figma, place, server, server.url, key, client)

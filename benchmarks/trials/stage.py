"""What every trial stands on: two servers with one database, the stand-in Figma, and agents that call."""

import itertools
import json
import re
import time
from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException
from random import Random
from typing import Any, Self

from django.contrib.auth.models import User
from django.db import connection

from aicoven.covens.actions import create_coven
from aicoven.covens.keys import create_key
from aicoven.covens.models import Level, Membership
from aicoven.errors import AICovenError
from benchmarks.harness import Installation, Server
from connections import actions
from connections.credentials import SignIn
from connections.sandbox import FigmaSandbox
from connections.sandbox.figma.files import File

FRAME = "1:1"
PATIENCE_SECONDS = 60  # MCP clients give up then
KINDS = {error.kind for error in AICovenError.__subclasses__()}
# The stand-in's personal, access and refresh tokens, its app's secret, and a whole API key of ours.
# In SQLite's file a key's visible prefix runs on into its hex digest, and that is no key.
SECRET = re.compile(rb"fig(?:d|u|ur)_[\w-]{16,}|sandbox-client-secret|acv_(?![\w-]{4}[0-9a-f]{39})[\w-]{43}")
OUR_FRAME = re.compile(r'  File ".*/(aicoven|connections|figma_tools)/')


class Broken(Exception):
    pass


class Skipped(Exception):
    pass


def require(held: object, fault: str) -> None:
    if not held:
        raise Broken(fault)


@dataclass(frozen=True)
class Answer:
    status: int  # 0 when the connection broke
    body: bytes
    seconds: float

    @property
    def json(self) -> Any:
        return json.loads(self.body)

    @property
    def outcome(self) -> str:
        """`ok`, a kind of failure, or else the bare status."""
        if 200 <= self.status < 300:
            return "ok"
        return self.json["error"]["kind"] if self.body.startswith(b'{"error"') else f"HTTP {self.status}"


def tally(answers: Iterable[Answer]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in Counter(each.outcome for each in answers).most_common())


def require_ok(answers: list[Answer], when: str) -> None:
    for answer in answers:
        require(answer.outcome == "ok", f"{when}: {tally(answers)}. {answer.body[:300]!r}")


def require_named(answers: list[Answer]) -> None:
    require(
        {answer.outcome for answer in answers} <= {"ok", *KINDS}, f"Not every failure has a kind: {tally(answers)}."
    )


def together(task: Callable[[Any], Any], items: Iterable[Any], threads: int) -> list[Any]:
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(task, items))


@dataclass
class Tenant:
    """A coven that may comment, with one chosen file whose text stands nowhere else."""

    owner: Membership
    key: str
    file: File
    marker: str
    token: str

    @property
    def link(self) -> str:
        return self.file.link(FRAME)


class Stage:
    def __init__(self, place: Installation, figma: FigmaSandbox) -> None:
        self.place, self.figma = place, figma
        self.random = Random()
        self.servers: list[Server] = []
        self.urls: list[str] = []
        self.answers_searched = 0
        self.spilled: list[bytes] = []
        self._running = ExitStack()
        self._turns, self._names = itertools.count(), itertools.count(1)
        self._errors_seen = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.stop()

    def prepare(self, random: Random) -> None:
        self.random = random
        self.figma.clear_faults()
        self.figma.log.clear()
        self.forget_errors()
        if not self.servers or any(server.process.poll() is not None for server in self.servers):
            self.restart()

    def restart(self) -> None:
        self.stop()
        self.servers = together(lambda _: self._running.enter_context(self.place.serve("--workers", "1")), range(2), 2)
        self.urls = [server.url for server in self.servers]

    def stop(self) -> None:
        self._running.close()
        connection.close()

    def kill(self) -> None:
        together(Server.kill, self.servers, 2)

    def tenant(self, *, signed_in: bool = False, layers: int = 3, sharing: Tenant | None = None) -> Tenant:
        """With `sharing`, the same person owns both covens, through one account."""
        number = next(self._names)
        marker = f"only-in-file-{number}-end"
        file = self.figma.add_file(_frame(marker, layers), name=f"File {marker}")
        if sharing:
            user, token, file.users = sharing.owner.user, sharing.token, set(sharing.file.users)
            account = user.accounts.get()
        else:
            user, login = User.objects.create_user(f"owner{number}"), self.figma.add_user(f"Designer {number}")
            file.users = {login}
            if signed_in:
                grant = self.figma.sign_in(login)
                token = grant.access_token
                account = actions.connect_sign_in(user, SignIn(login.id, token, grant.refresh_token, grant.expires_in))
            else:
                token, account = login.token, actions.connect_token(user, "figma", login.token)
        owner = create_coven(f"Coven {number}", user=user)
        actions.serve_in(owner, account)
        actions.choose(owner, file.link())
        actions.set_level(owner, Level.COMMENT)
        return Tenant(owner, create_key(owner, name="Trial")[1], file, marker, token)

    def call(self, key: str, tool: str, **arguments: object) -> Answer:
        return self.send("POST", f"/api/v1/tools/{tool}", json.dumps(arguments).encode(), key=key)

    def read(self, tenant: Tenant) -> Answer:
        return self.call(tenant.key, "design_read", link=tenant.link, image=False)

    def require_readable(self, tenant: Tenant, when: str) -> Answer:
        answer = self.read(tenant)
        require_ok([answer], when)
        text = answer.json["text"]
        require(tenant.marker in text and "WARNING" not in text, f"{when}, the design is wrong or old: {text[:300]}")
        return answer

    def send(self, method: str, path: str, body: bytes | None = None, *, key: str = "", **headers: str) -> Answer:
        """To each server in turn."""
        url, began = self.urls[next(self._turns) % len(self.urls)], time.monotonic()
        if key:
            headers |= {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
        try:
            with closing(HTTPConnection(url.removeprefix("http://"), timeout=PATIENCE_SECONDS)) as client:
                client.request(method, path, body, headers)
                response = client.getresponse()
                status, content = response.status, response.read()
        except (OSError, HTTPException) as exc:
            return Answer(0, repr(exc).encode(), time.monotonic() - began)
        self.answers_searched += 1
        self.spilled += SECRET.findall(content + response.headers.as_bytes())
        return Answer(status, content, time.monotonic() - began)

    def forget_errors(self) -> None:
        self._errors_seen = len(self._errors())

    def require_no_crash(self) -> None:
        new = self._errors()[self._errors_seen :]
        require(not any("traceback" in entry for entry in new), "A server logged a traceback.")

    def last_error(self) -> str:
        """With the frames of our own code."""
        new = self._errors()[self._errors_seen :]
        for entry in reversed(new):
            if "traceback" in entry:
                lines = entry["traceback"].splitlines()
                return "\n".join([*(line for line in lines if OUR_FRAME.match(line)), lines[-1]])
        return "\n".join(entry["message"] for entry in new[-2:])

    def _errors(self) -> list[dict[str, str]]:
        lines = [line for log in self.place.folder.glob("*.log") for line in log.read_text().splitlines()]
        found = [json.loads(line) for line in lines if '"level": "error"' in line and line.endswith("}")]
        return sorted(found, key=lambda entry: entry["time"])


def _frame(marker: str, layers: int) -> dict[str, Any]:
    def layer(node_id: str, kind: str, name: str, top: int, height: int, **facts: object) -> dict[str, Any]:
        box = {"x": 0, "y": top, "width": 200, "height": height}
        return {"id": node_id, "type": kind, "name": name, "absoluteBoundingBox": box, **facts}

    texts = [
        layer(f"2:{at}", "TEXT", f"Line {at}", at % 10 * 20, 20, characters=f"{marker} {at}") for at in range(layers)
    ]
    return layer(FRAME, "FRAME", "Screen", 0, 200, children=texts)

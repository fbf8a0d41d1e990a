"""What every stand-in vendor shares: routes, switchable faults and the log of requests."""

import re
import threading
from collections.abc import Callable
from dataclasses import dataclass
from email.message import Message
from functools import partial
from random import Random
from typing import Self
from urllib.parse import parse_qsl, unquote

from connections.sandbox.faults import Answer, Fault, Rule
from connections.sandbox.messages import Delivery, Log, Logged, Refusal, Request, Response, json_response
from connections.sandbox.transport import Listener

MAX_TARGET_CHARS = 8192
STOP_POLL_SECONDS = 0.05

Handler = Callable[[Request], Response]


@dataclass(frozen=True)
class Route:
    method: str
    path: re.Pattern[str]
    handler: Handler
    tier: int | None = None


NO_ROUTE = Route("", re.compile(""), lambda request: json_response({"status": 404, "err": "Not found"}, 404))


class Server:
    """Listens from `start()` or `with` until `stop()`. A vendor subclasses it and adds routes."""

    token_headers: tuple[str, ...] = ("Authorization",)

    def __init__(self, port: int = 0) -> None:
        self.log = Log()
        self._port = port
        self._routes: list[Route] = []
        self._rules: list[Rule] = []
        self._rules_lock = threading.Lock()
        self._crashes: list[Exception] = []

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self._port}"

    def start(self) -> Self:
        self._listener = Listener(self._port, self._respond)
        self._port = self._listener.server_address[1]
        threading.Thread(target=self._listener.serve_forever, args=[STOP_POLL_SECONDS], daemon=True).start()
        return self

    def stop(self) -> None:
        self._listener.close()
        self._raise_crashes()

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *exc_info: object) -> None:
        self.stop()

    def reset(self) -> None:
        """Go back to how it started, on the same port."""
        self.clear_faults()
        self.log.clear()
        self._raise_crashes()

    def route(self, method: str, path: str, handler: Handler, *, tier: int | None = None) -> None:
        """Serve a path such as `/v1/files/{key}`. A part named `key` is logged as the request's file."""
        self._routes.append(Route(method, re.compile(re.sub(r"\{(\w+)\}", r"(?P<\1>[^/]+)", path)), handler, tier))

    def identify(self, request: Request) -> str | None:
        """The name under which the sender is logged."""
        return None

    def fail(
        self,
        pattern: str,
        fault: Fault,
        *,
        times: int | None = 1,
        method: str | None = None,
        skip: int = 0,
        probability: float = 1,
        seed: int = 0,
    ) -> None:
        """Strike requests whose path fits a shell pattern, after letting `skip` by. `times=None` never stops."""
        self._rules.append(Rule(pattern, method, fault, times, skip, probability, Random(seed)))

    def on_request(
        self, pattern: str, hook: Callable[[], object], *, times: int | None = 1, method: str | None = None
    ) -> None:
        """Run `hook`, in the server's thread, when a matching request arrives and before it is answered."""

        def run_first(answer: Answer) -> Response:
            hook()
            return answer()

        self.fail(pattern, run_first, times=times, method=method)

    def clear_faults(self) -> None:
        self._rules = []

    def _respond(self, method: str, target: str, headers: Message, body: bytes) -> Response:
        path, _, query = target.partition("?")
        route, params = self._find(method, path)
        request = Request(method, path, dict(parse_qsl(query, keep_blank_values=True)), headers, body, params)
        token_sent = any(name in headers for name in self.token_headers)
        entry = Logged(method, path, request.query, route.tier, params.get("key"), self.identify(request), token_sent)
        self.log.append(entry)
        try:
            response = Response(413) if len(target) > MAX_TARGET_CHARS else self._strike(route, request, 0)
        except Exception as crash:
            self._crashes.append(crash)
            response = json_response({"status": 500, "err": f"The stand-in crashed: {crash!r}"}, 500)
        if response.delivery not in (Delivery.SILENCE, Delivery.HANG_UP):
            entry.status = response.status
        return response

    def _find(self, method: str, path: str) -> tuple[Route, dict[str, str]]:
        for route in self._routes:
            if route.method == method and (match := route.path.fullmatch(path)):
                return route, {name: unquote(value) for name, value in match.groupdict().items()}
        return NO_ROUTE, {}

    def _strike(self, route: Route, request: Request, start: int) -> Response:
        """Apply the first rule that claims the request. Later rules get their turn only if it lets the request on."""
        with self._rules_lock:
            rules = enumerate(self._rules[start:], start + 1)
            claimed = next(((rule, rest) for rest, rule in rules if rule.claim(request)), None)
        if claimed:
            rule, rest = claimed
            return rule.fault(partial(self._strike, route, request, rest))
        try:
            return route.handler(request)
        except Refusal as refusal:
            return refusal.response

    def _raise_crashes(self) -> None:
        # A failed assertion in a hook would otherwise pass for a vendor's 500.
        crashes, self._crashes = self._crashes, []
        if crashes:
            raise ExceptionGroup("A handler or hook of the stand-in raised", crashes)

"""`aicoven serve`: the web server and the job worker."""

import errno
import logging
import os
import shutil
import socket
import sys
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from http.client import HTTPConnection, HTTPException
from importlib import import_module

from django.conf import settings
from django.core.management import call_command

from aicoven import environment
from aicoven.cli.startup import alone, restore_pool, start
from aicoven.cli.supervisor import GRACE_SECONDS, supervise
from aicoven.datadir import ADDRESS_FILE, write_whole
from aicoven.errors import OperatorError

THREADS = 256  # in each web process: a call holds one while it waits for a vendor
QUEUED_REQUESTS = 2048
THREAD_STACK_BYTES = 16 * 1024 * 1024  # on a smaller one, deeply nested JSON kills the process instead of raising

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Address:
    host: str
    port: int

    @property
    def local_host(self) -> str:
        return {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)

    @property
    def url(self) -> str:
        host = self.local_host
        return f"http://[{host}]:{self.port}" if ":" in host else f"http://{host}:{self.port}"


def serve(*, host: str, port: int, workers: int, only: str | None, accept_lost_keys: bool) -> None:
    address = None if only == "jobs" else claim_address(host, port)
    if address and settings.AICOVEN_METRICS_TOKEN:
        _share_metrics(address)
    start()
    _check_credentials(accept_lost_keys)
    if address:
        write_whole(settings.AICOVEN_DATA_DIR / ADDRESS_FILE, settings.AICOVEN_URL)
    run(address, workers, jobs=only != "web", greeting=_greeting(address))


def claim_address(host: str, port: int) -> Address:
    """Tried first with a socket of our own, since granian would silently share a busy port with another server."""
    try:
        found = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
        family, *_, place = min(found, key=lambda entry: entry[0] != socket.AF_INET)
        with socket.create_server(place, family=family) as probe:
            address = Address(*probe.getsockname()[:2])
    except OSError as exc:
        if exc.errno == errno.EADDRINUSE:
            raise OperatorError(f"Port {port} is in use. Stop what holds it, or choose another with --port.") from None
        raise OperatorError(f"Can't listen on {host}, port {port}: {exc.strerror}") from None
    os.environ["AICOVEN_URL"] = environment.text("AICOVEN_URL", address.url)
    return address


def run(address: Address | None, workers: int, *, jobs: bool, greeting: str) -> None:
    """Without an address there is no web server."""
    from aicoven.cli.jobs import install_schedules

    import_module("aicoven.wsgi")  # once, so that every fork shares its memory and starts at once
    with alone():  # which also closes the connection, so that the forks don't share it
        install_schedules()
    services: dict[str, Callable[[], object]] = {}
    if address:
        services["web server"] = partial(_run_web, address, workers)
    if jobs:
        services["job worker"] = partial(call_command, "qcluster", skip_checks=True)
    supervise(services, is_ready=lambda: address is None or _answers(address), greeting=greeting)


def _run_web(address: Address, workers: int) -> None:
    from granian import Granian
    from granian.constants import Interfaces
    from granian.log import LogLevels
    from granian.server.mp import WorkerProcess

    os.environ["RUST_MIN_STACK"] = str(THREAD_STACK_BYTES)
    restore_pool()
    if sys.platform == "linux":  # elsewhere a fork is unsafe, and each web process loads the application for itself
        WorkerProcess._spawn_method = "fork"
    Granian(
        "aicoven.wsgi:application",
        address=address.host,
        port=address.port,
        interface=Interfaces.WSGI,
        websockets=False,
        workers=workers,
        blocking_threads=THREADS,
        backpressure=QUEUED_REQUESTS,
        backpressure_timeout=10_000,
        respawn_failed_workers=True,
        respawn_interval=0,
        workers_kill_timeout=GRACE_SECONDS - 1,
        log_level=LogLevels.error,
        log_dictconfig=settings.LOGGING,
    ).serve()


def _share_metrics(address: Address) -> None:
    """Each web process counts in a file of this folder, and whichever is asked adds them up.

    The library looks for the variable as it is imported, so this comes before Django is loaded.
    """
    folder = settings.AICOVEN_DATA_DIR / "metrics" / f"{socket.gethostname()}-{address.port}"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    os.environ["PROMETHEUS_MULTIPROC_DIR"] = str(folder)


def _answers(address: Address) -> bool:
    try:
        with closing(HTTPConnection(address.local_host, address.port, timeout=2)) as client:
            client.request("GET", "/healthz")
            return client.getresponse().status == 200
    except (OSError, HTTPException):
        return False


def _check_credentials(accept_lost_keys: bool) -> None:
    from connections.config import sources_out_of_service
    from connections.encryption_keys import add_key, describe_lost_keys, keyring

    if lost := describe_lost_keys():
        if not accept_lost_keys:
            raise OperatorError(f"{lost} If it is gone for good, start with --accept-lost-keys.")
        logger.error("%s", lost)
        if not keyring().ids:
            add_key()
    for fault in sources_out_of_service():
        logger.error("%s", fault)


def _greeting(address: Address | None) -> str:
    from aicoven.covens.password_links import first_user_link

    if address is None:
        return "AICoven's job worker is running."
    lines = [f"AICoven is serving at {settings.AICOVEN_URL}", f"Its data is in {settings.AICOVEN_DATA_DIR}"]
    if address.host != address.local_host and address.url == settings.AICOVEN_URL:
        lines.append("To reach it from other machines, set AICOVEN_URL to the address that they use.")
    if link := first_user_link():
        lines.append(f"\nCreate the first user at this one-time link:\n{link}")
    return "\n".join(lines)

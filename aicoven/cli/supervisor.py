"""Runs services side by side, each in a process group of its own, so that none outlives the others."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess

from aicoven.errors import OperatorError

GRACE_SECONDS = 25  # within the 30 that Kubernetes gives, and longer than a request to a vendor usually takes
STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)
POLL_SECONDS = 0.02


def supervise(services: Mapping[str, Callable[[], object]], *, is_ready: Callable[[], bool], greeting: str) -> None:
    """Returns after a signal to stop. Raises if a service ends by itself."""
    sys.stdout.flush()
    fork = multiprocessing.get_context("fork")
    processes = [fork.Process(target=_run, args=(service,), name=name) for name, service in services.items()]
    for process in processes:
        process.start()
    try:
        for number in STOP_SIGNALS:
            if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
                signal.signal(number, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            while not is_ready():
                _require_alive(processes, POLL_SECONDS)
            print(greeting, flush=True)
            while True:
                _require_alive(processes, 0.5)
    finally:
        _stop(processes)


def _require_alive(processes: Sequence[BaseProcess], seconds: float) -> None:
    wait([process.sentinel for process in processes], seconds)
    for process in processes:
        if not process.is_alive():
            raise OperatorError(f"The {process.name} ended with status {process.exitcode}, so the rest was stopped.")


def _run(service: Callable[[], object]) -> None:
    os.setsid()
    threading.Thread(target=_end_with_supervisor, daemon=True).start()
    service()


def _end_with_supervisor() -> None:
    supervisor = multiprocessing.parent_process()
    assert supervisor
    supervisor.join()
    os.killpg(0, signal.SIGKILL)


def _stop(processes: Sequence[BaseProcess]) -> None:
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    for process in processes:
        process.terminate()
    deadline = time.monotonic() + GRACE_SECONDS
    while any(process.is_alive() for process in processes) and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)
    for process in processes:
        assert process.pid
        with suppress(ProcessLookupError, PermissionError):  # macOS answers the second for a group of zombies
            os.killpg(process.pid, signal.SIGKILL)
        process.join()

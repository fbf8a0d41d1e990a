"""Run the stand-in Figma by itself: `python -m connections.sandbox --port N --designs DIR`."""

import argparse
import json
import signal
from dataclasses import asdict
from functools import partial
from pathlib import Path

import msgspec

from connections.sandbox import FigmaSandbox
from connections.sandbox.figma import limits
from connections.sandbox.figma.errors import err
from connections.sandbox.messages import Json, Request, Response, json_response

PLANS = {plan.name: plan for plan in (limits.STARTER, limits.PROFESSIONAL, limits.ORGANIZATION, limits.ENTERPRISE)}
STOP_SIGNALS = {signal.SIGINT, signal.SIGTERM}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m connections.sandbox", description="A stand-in Figma on loopback.")
    parser.add_argument("--port", type=int, default=0, help="a free one by default")
    parser.add_argument("--designs", type=Path, metavar="DIR", help="a folder of recorded replies to serve")
    parser.add_argument("--plan", choices=PLANS, help="apply this plan's rate limits")
    args = parser.parse_args()
    # Blocked before any thread starts, so that only `sigwait` below receives them.
    signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
    try:
        figma = FigmaSandbox(args.port, designs=args.designs).start()
    except (OSError, OverflowError) as exc:
        parser.error(str(exc))
    figma.settings.plan = PLANS.get(args.plan)
    figma.route("GET", "/sandbox/requests", partial(_requests, figma))
    figma.route("POST", "/sandbox/files/{file}/nodes/{node}", partial(_edit, figma))
    print(json.dumps(_description(figma)), flush=True)
    signal.sigwait(STOP_SIGNALS)
    figma.stop()


def _description(figma: FigmaSandbox) -> Json:
    return {
        "url": figma.url,
        "tokens": {"owner": figma.owner.token, "member": figma.member.token, "outsider": figma.outsider.token},
        "app": {"client_id": figma.app.client_id, "client_secret": figma.app.client_secret},
        "files": {"sample": figma.sample.key} | {name: file.key for name, file in figma.recorded.items()},
    }


def _requests(figma: FigmaSandbox, request: Request) -> Response:
    return json_response([asdict(entry) for entry in figma.log if not entry.path.startswith("/sandbox/")])


def _edit(figma: FigmaSandbox, request: Request) -> Response:
    try:
        changes = msgspec.json.decode(request.body, type=dict)
        return json_response({"version": figma.edit(request.params["file"], request.params["node"], changes)})
    except msgspec.DecodeError as exc:
        raise err(400, str(exc)) from exc
    except KeyError as exc:
        raise err(404, f"No such file or node: {exc}") from exc


if __name__ == "__main__":
    main()

"""The server's CPU time for one call over REST and over MCP in each era, in interleaved rounds."""

import json
import sys
from contextlib import closing
from http.client import HTTPConnection
from statistics import median

from benchmarks.harness import Bench, served
from connections.sandbox import sample
from tests.figma_tools.api.speakers import HANDSHAKE, STATELESS, request_for

ROUNDS = 9
CALLS_A_ROUND = 200
NOISE = 1.05

Request = tuple[str, dict[str, object], dict[str, str]]


def requests_for(tool: str, arguments: dict[str, object]) -> dict[str, Request]:
    params = {"name": tool, "arguments": arguments}
    over_mcp = {f"MCP {era}": ("/mcp", *request_for(era, "tools/call", params)) for era in (STATELESS, HANDSHAKE)}
    return {"REST": (f"/api/v1/tools/{tool}", arguments, {}), **over_mcp}


def cpu_milliseconds(bench: Bench, request: Request) -> float:
    path, body, headers = request
    headers = {**headers, "Authorization": f"Bearer {bench.key}", "Content-Type": "application/json"}
    processes = bench.server.family()
    before = sum(sum(process.cpu_times()[:2]) for process in processes)
    with closing(HTTPConnection(bench.url.removeprefix("http://"))) as server:
        for _ in range(CALLS_A_ROUND):
            server.request("POST", path, json.dumps(body).encode(), headers)
            answer = json.load(server.getresponse())
            if "error" in answer or answer.get("result", {}).get("isError"):
                raise RuntimeError(answer)
    return (sum(sum(process.cpu_times()[:2]) for process in processes) - before) * 1000 / CALLS_A_ROUND


def main() -> bool:
    ratios = []
    with served("--workers", "1") as bench:
        frame = f"https://www.figma.com/design/{sample.KEY}?node-id={sample.MOBILE}"
        for tool, arguments in {"list_files": {}, "design_read": {"link": frame, "image": False}}.items():
            bench.call(tool, **arguments)
            ways = requests_for(tool, arguments)
            rounds = [{way: cpu_milliseconds(bench, request) for way, request in ways.items()} for _ in range(ROUNDS)]
            for way in ways:
                ratios.append(median(one[way] / one["REST"] for one in rounds))
                print(f"{tool:12} {way:15} {median(one[way] for one in rounds):5.2f} ms  {ratios[-1]:.2f} of REST")
    return max(ratios) <= NOISE


if __name__ == "__main__":
    sys.exit(0 if main() else "A call costs more over MCP than over REST.")

"""Framelink's MCP server, the peer that the benchmarks measure against, held to loopback and reading the stand-in.

with running_peer(bench.figma.url, bench.figma.token) as peer:
    peer.read(file_key, node_id)
"""

import json
import os
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx
import platformdirs

PEER, PEER_VERSION = "figma-developer-mcp", "0.13.2"
START_SECONDS = 60
MCP_HEADERS = {"Accept": "application/json, text/event-stream"}

# The peer has Figma's address built in, so its `fetch` is replaced before it starts.
REDIRECT = """
const figma = "https://api.figma.com/", send = globalThis.fetch;
globalThis.fetch = async (url, options) => {
  if (!String(url).startsWith(figma)) throw new Error(`Only the stand-in may be reached, not ${url}`);
  return send(`${process.env.STAND_IN_URL}/${String(url).slice(figma.length)}`, options);
};
"""


def npm_package(name: str, version: str) -> Path:
    """The package's folder in the user's cache, outside the project. The first use installs it."""
    prefix = platformdirs.user_cache_path("aicoven-benchmarks") / f"{name}-{version}"
    folder = prefix / "node_modules" / name
    if not (prefix / "installed").exists():
        options = ["--silent", "--no-audit", "--no-fund", "--ignore-scripts"]
        subprocess.run(["npm", "install", "--prefix", prefix, *options, f"{name}@{version}"], check=True)
        (prefix / "installed").touch()
    return folder


def tool_call(tool: str, **arguments: Any) -> dict[str, Any]:
    return {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}


def text_of(response: httpx.Response) -> str:
    """The text of a tool's answer over MCP, sent as JSON or as events. A failed call raises."""
    response.raise_for_status()
    body = response.text
    if response.headers["Content-Type"].startswith("text/event-stream"):
        body = [line for line in body.split("\n") if line.startswith("data:")][-1].removeprefix("data:")
    result = json.loads(body)["result"]
    text = "\n".join(part["text"] for part in result["content"] if part["type"] == "text")
    if result.get("isError"):
        raise RuntimeError(text)
    return text


@dataclass
class Peer:
    url: str  # of its MCP endpoint
    pid: int
    client: httpx.Client

    def read(self, file_key: str, node_id: str | None = None) -> str:
        node = {"nodeId": node_id} if node_id else {}
        return text_of(self.client.post(self.url, json=tool_call("get_figma_data", fileKey=file_key, **node)))


@contextmanager
def running_peer(figma_url: str, token: str) -> Iterator[Peer]:
    program, port = npm_package(PEER, PEER_VERSION) / "dist" / "bin.js", _free_port()
    options = [
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
        "--no-telemetry",
        "--proxy",
        "none",
        "--skip-image-downloads",
    ]
    environment = {"PATH": os.environ["PATH"], "FIGMA_API_KEY": token, "FRAMELINK_TELEMETRY": "off"}
    # An empty folder, because a .env file there would override the environment.
    with tempfile.TemporaryDirectory(prefix="aicoven-peer-") as folder:
        redirect, log = Path(folder, "redirect.mjs"), Path(folder, "log")
        redirect.write_text(REDIRECT)
        with log.open("w") as stream:
            process = subprocess.Popen(
                ["node", "--import", redirect, program, *options],
                cwd=folder,
                env=environment | {"STAND_IN_URL": figma_url},
                stdout=stream,
                stderr=stream,
            )
        try:
            _wait_until_ready(process, port, log)
            with httpx.Client(headers=MCP_HEADERS, timeout=120, trust_env=False) as client:
                yield Peer(f"http://127.0.0.1:{port}/mcp", process.pid, client)
        finally:
            process.kill()
            process.wait()


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def _wait_until_ready(process: subprocess.Popen[bytes], port: int, log: Path) -> None:
    deadline = time.monotonic() + START_SECONDS
    while f"{port}/mcp" not in log.read_text():
        if process.poll() is not None or time.monotonic() > deadline:
            raise RuntimeError(f"The peer didn't start:\n{log.read_text()}")
        time.sleep(0.05)
    if "TELEMETRY: disabled" not in log.read_text():
        raise RuntimeError("The peer didn't confirm that its telemetry is off.")

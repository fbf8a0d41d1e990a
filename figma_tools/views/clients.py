"""What to paste into each client to reach a coven."""

import json
import shlex
from dataclasses import dataclass

from django.conf import settings
from django.utils.text import slugify

from aicoven.covens.models import Coven

PLACEHOLDER = "YOUR_KEY"
MAX_NAME_CHARS = 20  # clients put the server's name before each tool's, and allow 64 for both
HOSTED = "It needs no key: you sign in here and pick the coven. The server must be public, over HTTPS."


@dataclass(frozen=True)
class Client:
    name: str
    instructions: str
    snippet: str


def clients_for(coven: Coven, secret: str = PLACEHOLDER) -> list[Client]:
    server = _server_name(coven)
    url, bearer = f"{settings.AICOVEN_URL}/mcp", f"Bearer {secret}"
    remote = {"url": url, "headers": {"Authorization": bearer}}
    header = f'"Authorization: {bearer}"'
    return [
        Client(
            "Claude Code",
            "Run this in the project’s folder.",
            f"claude mcp add --transport http {server} {shlex.quote(url)} --header {header}",
        ),
        Client("Cursor", "Add this to ~/.cursor/mcp.json.", json.dumps({"mcpServers": {server: remote}}, indent=2)),
        Client(
            "Codex",
            "Add this to ~/.codex/config.toml.",
            f'[mcp_servers.{server}]\nurl = "{url}"\nhttp_headers = {{ Authorization = "{bearer}" }}',
        ),
        Client(
            "VS Code",
            "Run “MCP: Open User Configuration” and add this. A key with a page size of 8,000 keeps answers inline.",
            json.dumps({"servers": {server: {"type": "http", **remote}}}, indent=2),
        ),
        Client("claude.ai", f"Under Connectors, add a custom connector with this address. {HOSTED}", url),
        Client("ChatGPT", f"In developer mode, create an app with this address and OAuth. {HOSTED}", url),
        Client(
            "curl",
            "Run this to list the files that the coven may reach.",
            f"curl -X POST {shlex.quote(f'{settings.AICOVEN_URL}/api/v1/tools/list_files')} -H {header}",
        ),
    ]


def loop_example(username: str, secret: str) -> str:
    """A loop key works only in a run, so it starts with one."""
    return (
        f'curl {shlex.quote(f"{settings.AICOVEN_URL}/api/v1/runs")} -H "Authorization: Bearer {secret}" '
        f'-H "Content-Type: application/json" -d {shlex.quote(json.dumps({"member": username}))}'
    )


def _server_name(coven: Coven) -> str:
    """One client may hold several covens. Where the name doesn't come through whole, the id tells them apart."""
    name = slugify(coven.name)
    if not (name and coven.name.isascii() and len(name) <= MAX_NAME_CHARS):
        name = f"{name[: MAX_NAME_CHARS - 5]} {coven.pk.hex[:4]}"
    return slugify(f"aicoven {name}")

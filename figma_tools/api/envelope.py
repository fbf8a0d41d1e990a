"""An MCP message and its headers, checked as the revision that it names requires. No Django."""

import base64
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import msgspec

STATELESS_VERSIONS = ("2026-07-28",)
HANDSHAKE_VERSIONS = ("2025-11-25", "2025-06-18", "2025-03-26")
VERSIONS = STATELESS_VERSIONS + HANDSHAKE_VERSIONS
BATCH_VERSION = "2025-03-26"  # it requires a server to take batches, and the next revision removed them
MAX_BATCH = 20  # the answers, pictures and all, are held until the last is ready

VERSION_KEY = "io.modelcontextprotocol/protocolVersion"
CAPABILITIES_KEY = "io.modelcontextprotocol/clientCapabilities"

PARSE_ERROR = -32700
INVALID_REQUEST = -32600
METHOD_NOT_FOUND = -32601
INVALID_PARAMS = -32602
HEADER_MISMATCH = -32020
UNSUPPORTED_VERSION = -32022


class ProtocolError(Exception):
    def __init__(self, code: int, message: str, *, status: int = 400, data: object = None) -> None:
        super().__init__(message)
        self.status = status
        self.body = {"code": code, "message": message} | ({} if data is None else {"data": data})


class Message(msgspec.Struct, frozen=True):
    """A request, or without an id a notification."""

    jsonrpc: Literal["2.0"]
    method: str
    id: int | str | msgspec.UnsetType = msgspec.UNSET
    params: dict[str, Any] | None = None


@dataclass(frozen=True)
class Call:
    method: str
    params: dict[str, Any]
    stateless: bool


def parse_body(body: bytes) -> object:
    try:
        return msgspec.json.decode(body)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as exc:
        raise ProtocolError(PARSE_ERROR, f"The body must be JSON, in UTF-8: {exc}.") from None


def check_batch(batch: list[object], headers: Mapping[str, str]) -> None:
    if headers.get("MCP-Protocol-Version", BATCH_VERSION) != BATCH_VERSION:
        raise ProtocolError(INVALID_REQUEST, f"Only revision {BATCH_VERSION} has batches. Send one message at a time.")
    if not 1 <= len(batch) <= MAX_BATCH:
        raise ProtocolError(INVALID_REQUEST, f"A batch holds 1 to {MAX_BATCH} messages.")


def parse_message(decoded: object) -> Message:
    try:
        return msgspec.convert(decoded, Message)
    except msgspec.ValidationError as exc:
        raise ProtocolError(INVALID_REQUEST, f"Send one JSON-RPC 2.0 request or notification: {exc}.") from None


def parse_call(message: Message, headers: Mapping[str, str]) -> Call:
    """Each request shows its own era, so no caller is held to one and no worker needs to remember it."""
    params = message.params or {}
    meta = params["_meta"] if isinstance(params.get("_meta"), dict) else {}
    header = headers.get("MCP-Protocol-Version")
    if VERSION_KEY in meta:
        _require_match("MCP-Protocol-Version", header, meta[VERSION_KEY])
    # The oldest revision sends no header. A handshake offers its version in its parameters.
    if header is None or header in HANDSHAKE_VERSIONS or (message.method == "initialize" and VERSION_KEY not in meta):
        return Call(message.method, params, stateless=False)
    if header not in STATELESS_VERSIONS:
        data = {"supported": VERSIONS, "requested": header}
        raise ProtocolError(UNSUPPORTED_VERSION, f"The protocol versions here are {', '.join(VERSIONS)}.", data=data)
    if VERSION_KEY not in meta or not isinstance(meta.get(CAPABILITIES_KEY), dict):
        raise ProtocolError(INVALID_PARAMS, f"params._meta must have {VERSION_KEY} and {CAPABILITIES_KEY}.")
    _require_match("Mcp-Method", headers.get("Mcp-Method"), message.method)
    if message.method == "tools/call" and isinstance(params.get("name"), str):
        _require_match("Mcp-Name", _unwrap(headers.get("Mcp-Name")), params["name"])
    return Call(message.method, params, stateless=True)


def _require_match(name: str, header: str | None, in_body: object) -> None:
    if header is None or header != in_body:
        raise ProtocolError(HEADER_MISMATCH, f"The {name} header must be sent, and must say what the body says.")


def _unwrap(header: str | None) -> str | None:
    """A name that a header can't carry travels as `=?base64?...?=`."""
    if not (header and header.startswith("=?base64?") and header.endswith("?=")):
        return header
    try:
        return base64.b64decode(header.removeprefix("=?base64?").removesuffix("?="), validate=True).decode()
    except ValueError:
        return None

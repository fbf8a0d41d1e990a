"""Figma's two shapes of error."""

from collections.abc import Mapping

from connections.sandbox.messages import Refusal, json_response


def err(status: int, text: str, headers: Mapping[str, str] | None = None) -> Refusal:
    return Refusal(json_response({"status": status, "err": text}, status, headers))


def message(status: int, text: str) -> Refusal:
    return Refusal(json_response({"error": True, "status": status, "message": text, "i18n": None}, status))

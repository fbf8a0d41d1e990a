"""Reading settings from the environment. A blank value counts as unset, and a bad one is refused by name."""

import json
import os
from typing import Any
from urllib.parse import urlsplit

from dotenv import load_dotenv

from aicoven.errors import OperatorError

_FLAGS = dict.fromkeys(["1", "true", "yes", "on"], True) | dict.fromkeys(["0", "false", "no", "off"], False)


def load_env_file() -> None:
    """`.env` in the working folder fills in whatever the environment leaves unset."""
    try:
        load_dotenv(".env", encoding="utf-8-sig", interpolate=False)
    except (OSError, UnicodeDecodeError) as exc:
        raise OperatorError(f"Can't read .env as UTF-8 text: {exc}") from None


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def words(name: str) -> list[str]:
    return text(name).replace(",", " ").split()


def number(name: str, default: int, *, least: int = 1) -> int:
    value = text(name, str(default))
    if not value.isdecimal() or int(value) < least:
        raise OperatorError(f"{name} must be a whole number from {least} up, not {value!r}.")
    return int(value)


def one_of(name: str, choices: list[str]) -> str:
    """The first choice is the default."""
    value = text(name, choices[0]).lower()
    if value not in choices:
        raise OperatorError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")
    return value


def flag(name: str) -> bool:
    return bool(text(name)) and _FLAGS[one_of(name, list(_FLAGS))]


def mapping(name: str) -> dict[str, Any]:
    try:
        value = json.loads(text(name, "{}"))
    except ValueError:
        value = None
    if not isinstance(value, dict):
        raise OperatorError(f'{name} must be a JSON object, such as {{"name": "value"}}.')
    return value


def origin(name: str, default: str) -> str:
    """As a browser would write it in an Origin header."""
    try:
        url = urlsplit(text(name, default))
        valid = url.scheme in ("http", "https") and url.hostname and url.port != 0 and not url.path.strip("/")
    except ValueError:
        valid = False
    if not valid or url.username or url.query or url.fragment:
        raise OperatorError(f"{name} must be an address with no path, such as https://aicoven.example.com.")
    return f"{url.scheme}://{url.netloc.lower()}".removesuffix(":443" if url.scheme == "https" else ":80")

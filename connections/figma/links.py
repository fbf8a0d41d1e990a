"""The forms that Figma's links, keys and node ids take."""

import re
from itertools import pairwise
from urllib.parse import SplitResult, parse_qsl, unquote, urlsplit

from aicoven.errors import InvalidRequest
from connections.addresses import FileLink, ProjectLink

HOSTS = frozenset({"figma.com", "www.figma.com", "embed.figma.com"})
GOVERNMENT_HOSTS = frozenset({"figma-gov.com", "www.figma-gov.com", "embed.figma-gov.com"})

KEY = re.compile(r"[A-Za-z0-9]{22,128}")
FOLDER_ID = re.compile(r"[0-9]{1,32}")
VERSION = re.compile(r"[A-Za-z0-9]{1,64}")
_NODE_ID = re.compile(r"[IT]?[0-9]{1,12}:[0-9]{1,12}(?:;[IT]?[0-9]{1,12}:[0-9]{1,12}){0,63}")
_FILE_TYPES = frozenset({"design", "file", "proto", "board", "slides", "deck", "make", "site", "buzz"})


def read_node_id(text: str) -> str | None:
    """The id as the API spells it. Embed links encode it twice."""
    node_id = unquote(unquote(text)).replace("-", ":")
    return node_id if _NODE_ID.fullmatch(node_id) else None


def parse_url(url: SplitResult) -> FileLink | ProjectLink:
    if url.path.rstrip("/") == "/embed":
        url = _embedded(url)
    # In the desktop app's links the type word sits where the host would.
    path = f"{url.netloc}{url.path}" if url.scheme == "figma" else url.path
    match [part for part in path.split("/") if part]:
        case ["community", *_]:
            raise InvalidRequest(
                "This is a Figma Community page, not a file. Open it in Figma, which makes your own copy, "
                "and use the copy's link."
            )
        case ["files", *rest]:
            return _project(rest)
        case [kind, key, *rest] if kind.lower() in _FILE_TYPES or KEY.fullmatch(key):
            return _file(key, rest, url)
    raise InvalidRequest("This Figma link points at no file or project. In the file, use Share > Copy link.")


def _embedded(url: SplitResult) -> SplitResult:
    inner = urlsplit(dict(parse_qsl(url.query)).get("url", ""))
    if inner.netloc.lower() not in HOSTS:
        raise InvalidRequest("This embed link doesn't hold a Figma link. In the file, use Share > Copy link.")
    # Where the inner link was left unencoded, its later parameters belong to the outer one.
    return inner._replace(query=f"{url.query}&{inner.query}")


def _project(parts: list[str]) -> ProjectLink:
    for word, folder_id in pairwise(parts):
        if word in ("folder", "project") and FOLDER_ID.fullmatch(folder_id):
            return ProjectLink(folder_id)
    what = "a team" if "team" in parts else "a page of Figma's file browser"
    raise InvalidRequest(f"This link points at {what}. Open one project (folder) or file, and copy its link.")


def _file(key: str, rest: list[str], url: SplitResult) -> FileLink:
    query = dict(parse_qsl(url.query, keep_blank_values=True))
    if rest[:1] == ["branch"] and len(rest) > 1:
        # Anyone can type a chosen key in front of another branch, so the main file's key is dropped.
        key, rest = rest[1], rest[2:]
    elif "branch-id" in query:
        raise InvalidRequest(
            "This link names a branch in a form that can't be read. Open the branch and copy its link."
        )
    if not KEY.fullmatch(key):
        raise InvalidRequest(
            "This link's file key is not 22 to 128 letters and digits. It may have been cut short: copy it again."
        )
    version = query.get("version-id") or None
    if version and not VERSION.fullmatch(version):
        raise InvalidRequest("This link's version-id is not a version. Copy the link again, or leave it out.")
    return FileLink(
        key,
        _node(query.get("node-id", query.get("starting-point-node-id"))),
        version,
        name=unquote(rest[0]).replace("-", " ").strip() if rest else "",
        comment_id=url.fragment if url.fragment.isascii() and url.fragment.isdigit() else None,
    )


def _node(text: str | None) -> str | None:
    if text is None:
        return None
    if node_id := read_node_id(text):
        return node_id
    raise InvalidRequest(
        "This link's node-id is not a node id such as 12-34. Use Copy link to selection in Figma, "
        "or leave node-id out to mean the whole file."
    )

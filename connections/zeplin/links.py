"""The forms that Zeplin's links and ids take."""

import re
from urllib.parse import SplitResult, parse_qsl, unquote

from aicoven.errors import InvalidRequest
from connections.addresses import FileLink, ShortLink

HOSTS = frozenset({"app.zeplin.io", "scene.zeplin.io", "zpl.io"})

ID = re.compile(r"[0-9a-fA-F]{24}")
# Zeplin has no link to a layer. Ours adds `?node-id=SCREEN-LAYER` to the screen's, which Zeplin has no use for.
_NODE_ID = re.compile(rf"{ID.pattern}(?::[0-9a-f]{{10}})?")
SHORT_CODE = re.compile(r"[A-Za-z0-9]{3,32}")


def read_node_id(text: str) -> str | None:
    """A screen's id, or that of a layer in it."""
    node_id = unquote(text).replace("-", ":").lower()
    return node_id if _NODE_ID.fullmatch(node_id) else None


def screen_of(node_id: str) -> str:
    return node_id.partition(":")[0]


def parse_url(url: SplitResult) -> FileLink | ShortLink:
    parts = [part for part in url.path.split("/") if part]
    if url.hostname == "zpl.io":
        if len(parts) == 1 and SHORT_CODE.fullmatch(parts[0]):
            return ShortLink(parts[0])
        raise InvalidRequest("This zpl.io link is incomplete. Copy it from Zeplin again.")
    match parts:
        case ["project", project, "screen", screen, *_]:
            return _file(project, _checked(screen, "screen"), url)
        case ["styleguide", *_] | ["project", _, "styleguide", "component", *_]:
            raise InvalidRequest(
                "Zeplin styleguides and components are read with the screens that use them. "
                "Use the link of a project or a screen."
            )
        case ["project", project, *_]:
            return _file(project, None, url)
    raise InvalidRequest("This Zeplin link points at no project or screen. Open one and copy its link.")


def _file(project: str, screen: str | None, url: SplitResult) -> FileLink:
    query = dict(parse_qsl(url.query))
    node_id = read_node_id(query["node-id"]) if "node-id" in query else screen
    if node_id is None and "node-id" in query:
        raise InvalidRequest(
            "This link's node-id is not the id of a Zeplin screen or layer. Give one as it was printed."
        )
    version = _checked(query["version-id"], "version") if "version-id" in query else None
    return FileLink(_checked(project, "project"), node_id, version, vendor="zeplin")


def _checked(text: str, what: str) -> str:
    if not ID.fullmatch(text):
        raise InvalidRequest(f"This link's {what} id is not 24 hexadecimal digits. Copy it from Zeplin again.")
    return text.lower()

"""The forms that Zeplin's links and ids take."""

import re
from urllib.parse import SplitResult

from aicoven.errors import InvalidRequest
from connections.addresses import FileLink, ShortLink

HOSTS = frozenset({"app.zeplin.io", "scene.zeplin.io", "zpl.io"})

ID = re.compile(r"[0-9a-fA-F]{24}")
SHORT_CODE = re.compile(r"[A-Za-z0-9]{3,32}")


def parse_url(url: SplitResult) -> FileLink | ShortLink:
    parts = [part for part in url.path.split("/") if part]
    if url.hostname == "zpl.io":
        if len(parts) == 1 and SHORT_CODE.fullmatch(parts[0]):
            return ShortLink(parts[0])
        raise InvalidRequest("This zpl.io link is incomplete. Copy it from Zeplin again.")
    match parts:
        case ["project", project, "screen", screen, *_]:
            return FileLink(_checked(project, "project"), _checked(screen, "screen"), vendor="zeplin")
        case ["styleguide", *_] | ["project", _, "styleguide", "component", *_]:
            raise InvalidRequest(
                "Zeplin styleguides and components are read with the screens that use them. "
                "Use the link of a project or a screen."
            )
        case ["project", project, *_]:
            return FileLink(_checked(project, "project"), vendor="zeplin")
    raise InvalidRequest("This Zeplin link points at no project or screen. Open one and copy its link.")


def _checked(text: str, what: str) -> str:
    if not ID.fullmatch(text):
        raise InvalidRequest(f"This link's {what} id is not 24 hexadecimal digits. Copy it from Zeplin again.")
    return text.lower()

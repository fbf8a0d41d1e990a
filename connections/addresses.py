"""What a link points at, whichever way it was written."""

from dataclasses import dataclass, field
from urllib.parse import quote

VENDOR_NAMES = {"figma": "Figma", "zeplin": "Zeplin"}


@dataclass(frozen=True)
class FileLink:
    """A Figma file or branch, or a Zeplin project. A Zeplin project's nodes are its screens."""

    key: str
    node_id: str | None = None
    version: str | None = None
    vendor: str = "figma"
    name: str = field(default="", compare=False)  # from the link's slug, so only a hint
    comment_id: str | None = field(default=None, compare=False)

    @property
    def url(self) -> str:
        query = f"?node-id={quote(self.node_id.replace(':', '-'))}" if self.node_id else ""
        if self.vendor == "figma":
            return f"https://www.figma.com/design/{self.key}{query}"
        screen, _, layer = (self.node_id or "").partition(":")
        path = f"{self.key}/screen/{screen}" if screen else self.key
        return f"https://app.zeplin.io/project/{path}{query if layer else ''}"


@dataclass(frozen=True)
class ProjectLink:
    """A Figma project, which Figma now calls a folder."""

    key: str
    vendor: str = "figma"

    @property
    def url(self) -> str:
        return f"https://www.figma.com/files/folder/{self.key}"


@dataclass(frozen=True)
class ShortLink:
    """A zpl.io link. Only Zeplin can say what it points at."""

    code: str
    vendor: str = "zeplin"

    @property
    def url(self) -> str:
        return f"https://zpl.io/{self.code}"


Link = FileLink | ProjectLink | ShortLink

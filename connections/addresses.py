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
        if self.vendor == "zeplin":
            return f"https://app.zeplin.io/project/{self.key}" + (f"/screen/{self.node_id}" if self.node_id else "")
        query = f"?node-id={quote(self.node_id.replace(':', '-'))}" if self.node_id else ""
        return f"https://www.figma.com/design/{self.key}{query}"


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

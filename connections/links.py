"""Links as people paste them, and links inside any text. A link is only ever parsed, never fetched."""

import re
from collections.abc import Iterator
from dataclasses import replace
from urllib.parse import urlsplit

from aicoven.errors import InvalidRequest
from connections.addresses import VENDOR_NAMES, FileLink, Link, ProjectLink, ShortLink
from connections.figma import links as figma
from connections.zeplin import links as zeplin

__all__ = ["VENDOR_NAMES", "FileLink", "Link", "ProjectLink", "ShortLink", "find_links", "parse_link", "parse_node_id"]

MAX_LINK_CHARS = 8192
MAX_NAME_CHARS = 2000

# Soft hyphens, zero-width characters and direction marks, which chat apps and word processors slip into copied text.
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufeff]")
# As HTML and JSON escape them.
_ESCAPES = {
    "&": re.compile(r"&(?:amp;|#0*38;|#x0*26;)+|\\u0026", re.IGNORECASE),
    "=": re.compile(r"&#0*61;|&#x0*3d;|\\u003d", re.IGNORECASE),
    "/": re.compile(r"&#0*47;|&#x0*2f;|\\u002f", re.IGNORECASE),
    " ": re.compile(r"&nbsp;|&#0*160;", re.IGNORECASE),
}
_BACKSLASHED = re.compile(r"\\([-_&/#=?.()])")  # as Markdown and JSON escape them
_WRAPPING = " \t\r\n\u00a0\"'`<>()[]{}*_~“”‘’«»„.,;:!?"

_ENTITY_OR_NEXT_LINK = r"&(?:quot|gt|lt|\#34|\#39|\#x27);|[,;]https?://"
_CHARACTER = rf"""(?!{_ENTITY_OR_NEXT_LINK})[^\s<>"`|\\()\[\]{{}}“”‘’«»…—、。，；！？（）「」]"""
_CANDIDATE = re.compile(
    rf"""
    (?P<url>
      # Without a scheme, a host counts only at the start of an address, not in another's path or user name.
      (?: (?<![a-z0-9]) (?:https?|figma)://
        | (?<![a-z0-9./@=%-]) (?=(?:[a-z]{{3,5}}\.)?(?:figma(?:-gov)?\.com|zeplin\.io|zpl\.io)/) )
      # Brackets and bars end a link, unless they are in the file's name and the query is still to come.
      (?: /[^\s<>"/?]{{0,{MAX_NAME_CHARS}}}+\?(?=[\w-]{{1,40}}=) | {_CHARACTER} | \((?!version)[\w%.,+-]{{0,200}}+\) )++
    )
    (?=
      # The rest of the link's markup: in HTML, Slack, Jira and Markdown.
      (?P<label> (?:"|(?<=')) [^<>]{{0,300}}+ > (?:(?!</?a\b).){{0,500}}+ </a>
        | \|[^<>\n]{{0,500}}+> | \|smart-[a-z]{{1,10}}\] | [ ]"[^"\n]{{0,200}}+"\) )?
      (?: (?:[>)\]"'`*_”’]|</(?:a|b|code|em|span|strong)>){{0,4}} [^\S\n]{{0,4}}
        \(version:?[^\S\n]{{1,4}}(?P<version>(?=[a-z]{{0,63}}[0-9])[a-z0-9]{{1,64}})\) )?
    )
    """,
    re.IGNORECASE | re.VERBOSE,
)
# Chinese and Japanese put no space after a link. Where this cuts a file's name instead, only the hint is shorter.
_PROSE = re.compile(r"[^!-~].*")
_AFTER_NODE_ID = re.compile(r"(node-id=[\w%:;-]{1,200}?[0-9])(?:'|--|\.)[A-Za-z][^&]*$")
_AFTER_LABEL = re.compile(r"\[…?(?:\]\(|\|)https?:|\|…?>")
_BARE_KEY = re.compile(rf"(?P<key>{figma.KEY.pattern})(?:\s*\(version:?\s+(?P<version>{figma.VERSION.pattern}))?")
_NOT_A_LINK = "This is not a Figma or Zeplin link, or a Figma file key. In Figma, use Share > Copy link."


def parse_link(text: str) -> Link:
    """The one design that the text points at."""
    if len(text) > MAX_LINK_CHARS:
        raise InvalidRequest(f"This is too long for a link: the limit is {MAX_LINK_CHARS:,} characters.")
    text = _unescaped(text)
    if bare := _BARE_KEY.fullmatch(text.strip(_WRAPPING)):
        if zeplin.ID.fullmatch(bare["key"]):
            return FileLink(bare["key"].lower(), vendor="zeplin")
        return FileLink(bare["key"], version=bare["version"])
    found = list(_read(text))
    if not (links := [link for link in found if isinstance(link, Link)]):
        raise InvalidRequest(str(found[-1]) if found else _NOT_A_LINK)
    if len({link.url for link in links}) > 1:
        raise InvalidRequest("This holds links to several designs. Give one at a time.")
    return links[-1]


def find_links(text: str) -> list[FileLink | ShortLink]:
    """Every readable link to a file, frame or screen, once each, in the order written."""
    return list(dict.fromkeys(link for link in _read(_unescaped(text)) if isinstance(link, FileLink | ShortLink)))


def parse_node_id(text: str) -> str:
    """A Figma node id with colons, or the id of a Zeplin screen or layer."""
    text = _INVISIBLE.sub("", text).strip(_WRAPPING).removeprefix("#").removeprefix("%23")
    if node_id := figma.read_node_id(text) or zeplin.read_node_id(text):
        return node_id
    raise InvalidRequest("This is not a node id. One looks like 12:34, 12-34 or I12:34;56:78.")


def _unescaped(text: str) -> str:
    text = _INVISIBLE.sub("", text)
    for character, escape in _ESCAPES.items():
        text = escape.sub(character, text)
    return _BACKSLASHED.sub(r"\1", text)


def _read(text: str) -> Iterator[Link | InvalidRequest]:
    """Each address as a link, or as the reason why it is none."""
    label_end = 0
    for match in _CANDIDATE.finditer(text):
        if match.start() >= label_end and len(match["url"]) <= MAX_LINK_CHARS and not _is_label(match):
            try:
                yield _parse(match)
                label_end = match.end("label")
            except InvalidRequest as refusal:
                yield refusal


def _is_label(match: re.Match[str]) -> bool:
    """Markdown, Jira and Slack often show a link's own address as its label, cut short and without the node."""
    start, end = match.span("url")
    before, after = match.string[max(start - 1, 0) : start], match.string[end : end + 12]
    return bool(_AFTER_LABEL.match(before + after))


def _parse(match: re.Match[str]) -> Link:
    start, mark, last = match["url"].rpartition("?" if "?" in match["url"] else "/")
    address = (start + mark + _AFTER_NODE_ID.sub(r"\1", _PROSE.sub("", last))).rstrip(_WRAPPING)
    try:
        link = _parse_url(address if re.match(r"[a-zA-Z]+://", address) else f"https://{address}")
    except ValueError:
        raise InvalidRequest(_NOT_A_LINK) from None
    if match["version"] and isinstance(link, FileLink):
        return replace(link, version=match["version"])
    return link


def _parse_url(address: str) -> Link:
    url = urlsplit(address)
    host = url.netloc.lower()  # with any user name or port, so that those match nothing
    if url.scheme == "figma" or host in figma.HOSTS:
        return figma.parse_url(url)
    if host in zeplin.HOSTS:
        return zeplin.parse_url(url)
    if host in figma.GOVERNMENT_HOSTS:
        raise InvalidRequest(
            "This is a Figma for Government link. If this server's FIGMA_API_URL is Figma for Government's, "
            "give the file's key instead."
        )
    raise InvalidRequest(_NOT_A_LINK)

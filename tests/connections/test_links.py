from contextlib import suppress
from string import ascii_letters, digits
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aicoven.errors import InvalidRequest
from connections.links import FileLink, ProjectLink, ShortLink, find_links, parse_link, parse_node_id

KEY, BRANCH = "Kq7TzR2mVx9LpB4sWd8NcY", "Br4nchK3yZx9LpB4sWd8Nc"
PROJECT, SCREEN = "5db81e73e1e36ee19f138c1a", "5dbad85a76ea51c1f35b6f69"
WWW = "https://www.figma.com"
LINK = f"{WWW}/design/{KEY}/Shop?t=x-0&node-id=1-2"
FILE, FRAME = FileLink(KEY), FileLink(KEY, "1:2")
quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)

FORMS = {
    KEY: FILE,
    f"{KEY} (version 42)": FileLink(KEY, version="42"),
    **{f"{WWW}/{kind}/{KEY}/N": FILE for kind in ("design", "file", "board", "slides", "deck", "make", "site", "buzz")},
    f"{WWW}/someday/{KEY}/N": FILE,
    f"https://figma.com/design/{KEY}": FILE,
    f"HTTP://WWW.FIGMA.COM/design/{KEY}/": FILE,
    f"{WWW}/design/{KEY}/N?node-id=1-2&t=x-0&m=dev&p=f": FRAME,
    f"{WWW}/design/{KEY}/N?node-id=1%3A2": FRAME,
    f"{WWW}/design/{KEY}/N?node-id=1:2": FRAME,
    f"{WWW}/design/{KEY}/N?node-id=I1-2;3-4": FileLink(KEY, "I1:2;3:4"),
    f"{WWW}/design/{KEY}/N?node-id=I1%3A2%3B3%3A4": FileLink(KEY, "I1:2;3:4"),
    f"{WWW}/design/{KEY}/N?version-id=2242711302686097385&node-id=0-1": FileLink(KEY, "0:1", "2242711302686097385"),
    f"{WWW}/design/{KEY}/branch/{BRANCH}/Name": FileLink(BRANCH),
    f"{WWW}/proto/{KEY}/branch/{BRANCH}/x?node-id=1-2": FileLink(BRANCH, "1:2"),
    f"{WWW}/design/{KEY}/branch?node-id=1-2": FRAME,
    f"{WWW}/proto/{KEY}/N?node-id=5-3&starting-point-node-id=5%3A1&page-id=0%3A1": FileLink(KEY, "5:3"),
    f"{WWW}/proto/{KEY}/N?starting-point-node-id=5%3A1": FileLink(KEY, "5:1"),
    f"{WWW}/design/{KEY}/App-(new)?node-id=1-2": FRAME,
    f"{WWW}/design/{KEY}/App-(v2-(final))?node-id=1-2": FRAME,
    f"{WWW}/design/{KEY}/App-(cut-off?node-id=1-2": FRAME,
    f"{WWW}/design/{KEY}/1)-Home?node-id=1-2": FRAME,
    f"{WWW}/design/{KEY}/[WIP]-Shop-|-Web?node-id=1-2": FRAME,
    f"{WWW}/design/{KEY}/Ana's-設計（新）?node-id=1-2": FRAME,
    f"https://embed.figma.com/design/{KEY}?node-id=1-2&embed-host=x": FRAME,
    f"{WWW}/embed?embed_host=share&url={quote(f'{WWW}/file/{KEY}/N?node-id=1%3A2', safe='')}": FRAME,
    f"{WWW}/embed?embed_host=share&url={WWW}/file/{KEY}/N?t=1&node-id=1%253A2": FRAME,
    f"figma://design/{KEY}/N?node-id=1-2": FRAME,
    f"figma://file/{KEY}": FILE,
    f"{WWW}/files/folder/555": ProjectLink("555"),
    f"{WWW}/files/project/555/Name": ProjectLink("555"),
    f"{WWW}/files/team/111/project/555/Name?fuid=9": ProjectLink("555"),
    f"{WWW}/files/999/folder/555/Name": ProjectLink("555"),
    PROJECT: FileLink(PROJECT, vendor="zeplin"),
    f"https://app.zeplin.io/project/{PROJECT}": FileLink(PROJECT, vendor="zeplin"),
    f"https://scene.zeplin.io/project/{PROJECT.upper()}": FileLink(PROJECT, vendor="zeplin"),
    f"https://app.zeplin.io/project/{PROJECT}/dashboard?sid={SCREEN}": FileLink(PROJECT, vendor="zeplin"),
    f"https://app.zeplin.io/project/{PROJECT}/screen/{SCREEN}": FileLink(PROJECT, SCREEN, vendor="zeplin"),
    f"https://app.zeplin.io/project/{PROJECT}/screen/{SCREEN}?node-id={SCREEN}:0a1b2c3d4e": FileLink(
        PROJECT, f"{SCREEN}:0a1b2c3d4e", vendor="zeplin"
    ),
    "https://zpl.io/aB3xYz9": ShortLink("aB3xYz9"),
}

PASTED = [
    f"  {LINK}\r\n",
    f"\ufeff{LINK}\u200b",
    f"\u202a{LINK}\u202c\u00a0",
    LINK.replace(KEY, f"{KEY[:9]}\u00ad{KEY[9:]}"),
    LINK.removeprefix("https://"),
    LINK.removeprefix("https://www."),
    LINK.replace("&", "&amp;"),
    LINK.replace("&", "&amp;amp;"),
    LINK.replace("&", "\\u0026").replace("/", "\\/"),
    LINK.replace("-", "\\-"),
    LINK.replace("=", "\\u003d"),
    LINK.replace("=", "&#x3D;").replace("/", "&#x2F;"),
    *(f"{FRAME.url}{prose}" for prose in ("'s frame", "--see", ".Then")),
    *(f"{left}{LINK}{right}" for left, right in ('""', "''", "“”", "‘’", "<>", "()", "[]", "``", "__", "«»", "（）")),
    *(LINK + end for end in (".", ",", ";", "!", "?", ":", ").", "…", "。", "を見て", "&nbsp;", "—see")),
    f"**{LINK}**",
    f"[The cart]({LINK})",
    f'[The cart]({LINK} "Title")',
    f"[{LINK}]({LINK})",
    f"[{WWW}/design/{KEY}/Sh...]({LINK})",
    f"<{LINK}|The cart>",
    f"<{LINK}|figma.com/design/{KEY}/Shop>",
    f"[The cart|{LINK}]",
    f"[{LINK}|{LINK}|smart-link]",
    f'<a href="{LINK.replace("&", "&amp;")}">The cart</a>',
    f"<a href='{LINK}'>The cart</a>",
    f'<a href="{LINK}" rel="nofollow"><span>figma.com/design/{KEY}/Sh…</span></a>',
    f'<a href="https://tracker.example/7">{LINK}</a>',
    f"[{WWW}/design/{KEY}/Shop|{LINK}]",
    f"&lt;{LINK}&gt;",
    f"Implement this design from Figma.\n@{LINK}",
    f"Design:{LINK}",
    f"| cart | {LINK}|",
]

REFUSED = {
    "": "not a Figma or Zeplin link",
    "abc": "not a Figma or Zeplin link",
    f"{KEY}/../me": "not a Figma or Zeplin link",
    f"../{KEY}": "not a Figma or Zeplin link",
    f"{KEY}?depth=1": "not a Figma or Zeplin link",
    f"{WWW}/design/{KEY}%2F..%2Fme/N": "letters and digits",
    f"{WWW}/design/{KEY[:10]}": "cut short",
    f"{WWW}/design/{KEY}/branch/short/N": "letters and digits",
    f"{WWW}/design/{KEY}?node-id=": "node-id",
    f"{WWW}/design/{KEY}?node-id=abc": "node-id",
    f"{WWW}/design/{KEY}?version-id=1/2": "version-id",
    f"{WWW}/design/{KEY}/N?branch-id={BRANCH}": "branch",
    f"https://www.figma-gov.com/design/{KEY}/N": "Government",
    f"{WWW}/community/file/1487445656371116081/slug": "Community",
    f"{WWW}/files/team/111/Name": "a team",
    f"{WWW}/files/999/team/111": "a team",
    f"{WWW}/files/recent": "file browser",
    f"{WWW}/pricing": "no file or project",
    f"{WWW}/embed?url=https%3A%2F%2Fexample.org%2Fdesign%2F{KEY}": "embed link",
    "https://x.figma.site/": "not a Figma",
    f"https://notfigma.com/design/{KEY}": "not a Figma",
    f"notfigma.com/design/{KEY}": "not a Figma",
    f"https://figma.com.example.org/design/{KEY}": "not a Figma",
    f"https://figma.com@example.org/design/{KEY}": "not a Figma",
    f"https://example.org/figma.com/design/{KEY}": "not a Figma",
    f"https://app.zeplin.io/styleguide/{PROJECT}/component/{SCREEN}": "screens that use them",
    f"https://app.zeplin.io/project/{PROJECT}/styleguide/component/{SCREEN}": "screens that use them",
    f"https://app.zeplin.io/project/{PROJECT}/screen/12": "screen id",
    "https://app.zeplin.io/projects": "no project or screen",
    f"https://app.zeplin.io/project/{PROJECT}?node-id=1-2": "Zeplin screen or layer",
    "https://zpl.io/": "incomplete",
    f"{LINK} {WWW}/design/{BRANCH}": "several",
    LINK + "a" * 9000: "too long",
}


@pytest.mark.parametrize("text", FORMS)
def test_every_form_of_link_parses(text):
    assert parse_link(text) == FORMS[text]


@pytest.mark.parametrize("text", PASTED)
def test_a_link_as_people_paste_it_is_the_clean_link(text):
    assert parse_link(text) == FRAME
    assert find_links(f"Please build\n{text} today") == [FRAME]


@pytest.mark.parametrize("text", REFUSED, ids=lambda text: text[:80])
def test_what_cannot_be_read_is_refused_with_the_cause(text):
    with pytest.raises(InvalidRequest, match=REFUSED[text]):
        parse_link(text)


def test_the_name_and_the_comment_are_hints_that_leave_links_equal():
    link = parse_link(f"{WWW}/design/{KEY}/Caf%C3%A9-Shop?node-id=1-2#123456789")
    assert (link, link.name, link.comment_id) == (FRAME, "Café Shop", "123456789")


@pytest.mark.parametrize(
    "text",
    [
        f"{LINK} (version 42)",
        f"<{LINK}> (Version 42).",
        f"[a]({LINK}) (version 42)",
        f'[a]({LINK} "Title") (version 42)',
        f"<{LINK}|The cart> (version 42)",
        f"[{LINK}|{LINK}|smart-link] (version 42)",
        f'<a href="{LINK}" rel="nofollow">{LINK}</a>&nbsp;(version&nbsp;42)',
        f"<a href='{LINK}'><b>The cart</b></a> (version 42)",
        f'<a href="https://tracker.example/7">{LINK}</a> (version 42)',
        f"<code>{LINK}</code> (version 42)",
    ],
    ids=range(10),
)
def test_a_cited_version_is_kept(text):
    assert [parse_link(text)] == find_links(text) == [FileLink(KEY, "1:2", "42")]


def test_a_link_takes_neither_words_nor_the_next_links_version_for_its_own():
    other = FileLink(BRANCH, version="42")
    assert find_links(f"{LINK} (version history)") == [FRAME]
    assert find_links(f'<a href="{LINK}">a</a> <a href="{other.url}">b</a> (version 42)') == [FRAME, other]
    assert find_links(f"|{LINK}|{other.url} (version 42)|") == [FRAME, other]


def test_links_are_found_in_order_without_repeats_projects_or_strangers():
    text = (
        f"See zpl.io/aB3xYz9, {LINK},{WWW}/file/{BRANCH}. Not https://example.org/x or {WWW}/files/folder/5 or "
        f"{WWW}/design/short or {KEY}. Again: {WWW}/proto/{KEY}/Other?node-id=1%3A2 and {LINK}&version-id=7"
    )
    assert find_links(text) == [ShortLink("aB3xYz9"), FRAME, FileLink(BRANCH), FileLink(KEY, "1:2", "7")]


def test_a_file_link_does_not_take_the_node_of_the_link_after_it():
    text = f"[a]({WWW}/design/{BRANCH}/A)[b]({LINK})|{WWW}/design/{KEY}/B|{LINK}"
    assert find_links(text) == [FileLink(BRANCH), FRAME, FILE]


@pytest.mark.parametrize("filler", ["(", "https://", "figma.com/", "&amp;", "a.", f"{WWW}/design/{KEY}/(", "\\"])
def test_a_link_is_found_after_a_great_deal_of_near_links(filler):
    assert find_links(filler * (100_000 // len(filler)) + f" {LINK}")[-1] == FRAME


@pytest.mark.parametrize(
    "text", ["12:34", "12-34", "12%3A34", "12%253a34", "#12:34", " '12:34' ", "[12:34]", "%2312-34"]
)
def test_every_spelling_of_a_node_id_is_accepted(text):
    assert parse_node_id(text) == "12:34"


@pytest.mark.parametrize("text", ["", "12", "1:2,3:4", "1:2&depth=9", "١:٢", "Header"])
def test_other_text_is_no_node_id(text):
    with pytest.raises(InvalidRequest, match="12:34"):
        parse_node_id(text)


keys = st.text(ascii_letters + digits, min_size=22, max_size=40)
node_ids = st.from_regex(r"[0-9]{1,6}:[0-9]{1,6}|I[0-9]{1,6}:[0-9]{1,6}(;[0-9]{1,6}:[0-9]{1,6}){1,5}", fullmatch=True)
zeplin_ids = st.binary(min_size=12, max_size=12).map(bytes.hex)
zeplin_nodes = zeplin_ids | zeplin_ids.map(lambda screen: f"{screen}:{screen[:10]}")
links = (
    st.builds(FileLink, keys, st.none() | node_ids)
    | st.builds(FileLink, zeplin_ids, st.none() | zeplin_nodes, vendor=st.just("zeplin"))
    | st.builds(ProjectLink, st.integers(0, 10**19).map(str))
)
fragments = st.sampled_from(
    [WWW, "figma://", "https://", "/design/", "/embed?url=", KEY, "?node-id=", "1-2", "/branch/"]
)
near_links = st.lists(fragments | st.text(max_size=3), max_size=10).map("".join)


@quick
@given(links)
def test_a_canonical_url_parses_back_to_its_link(link):
    assert parse_link(link.url) == link


@quick
@given(node_ids | zeplin_nodes)
def test_a_printed_id_is_accepted_plain_or_percent_encoded(node_id):
    assert parse_node_id(node_id) == parse_node_id(quote(node_id, safe="")) == node_id


@quick
@given(near_links)
def test_any_text_gives_a_safe_key_or_a_refusal(text):
    found = find_links(text)
    with suppress(InvalidRequest):
        found.append(parse_link(text))
    assert all(link.key.isascii() and link.key.isalnum() for link in found)

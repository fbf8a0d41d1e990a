import re

import pytest

from figma_tools.linked.body import LIMITS
from tests.figma_tools.linked.linking import chosen_file, link, node, page, read, text


@pytest.fixture
def markdown_of(agent, owner, figma, settings):
    settings.AICOVEN_STORE_MEGABYTES = 0  # no pictures are drawn

    def markdown_of(*pages, at=None, **catalog):
        return read(agent, link(agent, chosen_file(figma, owner, *pages, **catalog).link(at)))["markdown"]

    return markdown_of


def one_frame(children):
    return page("0:1", "Page", [node("1:1", children=children)])


def notes_of(markdown):
    notes = re.findall(r"^- (.*)", markdown.split("## Frame")[0], re.M)
    return " ".join(note for note in notes if not note.startswith("Pictures"))


def frames_of(markdown):
    return re.findall(r"^## Frame .* \((\d+:\d+)", markdown, re.M)


def boxes(prefix, count):
    return [node(f"{prefix}:{number}", "RECTANGLE", name="") for number in range(2, count + 2)]


def test_an_ordinary_screen_is_whole_and_has_no_note(markdown_of):
    markdown = markdown_of(one_frame([text(f"2:{number}", f"Wording {number}.") for number in range(1000)]))
    assert notes_of(markdown) == ""
    assert '"Wording 999."' in markdown


def test_a_file_gives_twelve_frames_from_across_its_pages_and_counts_the_rest(markdown_of):
    nested = node("2:1")
    for level in range(6):
        nested = node(f"3:{level}", "SECTION", [nested])
    icons = [node(f"4:{number}", size=24) for number in range(20)]
    markdown = markdown_of(
        page("0:1", "Screens", [*icons, *(node(f"1:{number}") for number in range(11)), text("5:1", "A remark")]),
        page("0:2", "Flows", [nested, node("2:2", visible=False)]),
    )
    assert frames_of(markdown) == [*(f"1:{number}" for number in range(11)), "2:1"]
    assert 'only 12 of 32 are here (`"Screens"` 11 of 31, `"Flows"` 1 of 1). Link one page' in notes_of(markdown)
    assert "1 top layer outside any frame" in notes_of(markdown)


def test_a_pages_link_takes_frames_from_that_page_only(markdown_of):
    pages = page("0:1", "One", [node("1:1")]), page("0:2", "Two", [node("2:1"), node("2:2")])
    assert frames_of(markdown_of(*pages, at="0:2")) == ["2:1", "2:2"]


def test_a_board_without_frames_is_described_by_its_page(markdown_of):
    assert '"An idea"' in markdown_of(page("0:1", "Board", [text("1:1", "An idea")]))


def test_an_empty_file_says_so(markdown_of):
    assert "no visible layers" in markdown_of(page("0:1", "Empty", []))


def test_a_depth_cut_keeps_later_siblings(markdown_of):
    nested = text("3:1", "Too deep")
    for level in range(LIMITS.depth):
        nested = node(f"2:{level}", children=[nested])
    markdown = markdown_of(one_frame([nested, text("3:2", "Later")]))
    assert re.fullmatch(r"Depth: 1 layer .* left out of 1:1\. Call design_read .*", notes_of(markdown))
    assert '"Later"' in markdown
    assert "Too deep" not in markdown


def test_a_frame_past_its_cap_says_how_much_is_missing(markdown_of):
    markdown = markdown_of(one_frame(boxes(2, LIMITS.layers + 9)))
    assert re.fullmatch(r"Layers per frame: 10 layers .* left out of 1:1\. Link its parts .*", notes_of(markdown))


def test_a_section_emptied_by_the_documents_cap_says_so(markdown_of):
    frames = [node(f"{number}:1", children=boxes(number, LIMITS.total_layers // 3 - 1)) for number in (1, 2, 3)]
    markdown = markdown_of(page("0:1", "Page", [*frames, node("4:1")]))
    assert re.fullmatch(r"Layers per document: .* 1 layer left out of 4:1\. Link each .*", notes_of(markdown))
    assert "left no room for this frame" in markdown.split("(4:1")[1]


def test_a_document_stays_under_256_kb_whatever_its_layers_hold(markdown_of):
    markdown = markdown_of(one_frame([text(f"2:{number}", f"{number}" + "字" * 900) for number in range(400)]))
    assert 200_000 < len(markdown.encode()) < 256_000
    assert notes_of(markdown).startswith("Layers per document")


def test_a_long_text_is_cut_with_a_note(markdown_of):
    markdown = markdown_of(one_frame([text("2:1", "a" * LIMITS.text + "THE END")]))
    assert notes_of(markdown) == "Text: 1 text cut at 2000 characters. design_read gives the whole wording."
    assert "THE END" not in markdown


def test_the_most_used_components_are_kept(markdown_of):
    uses = [*range(152), 151, 151]
    instances = [node(f"2:{at}", "INSTANCE", componentId=f"9:{number}") for at, number in enumerate(uses)]
    markdown = markdown_of(one_frame(instances), components={f"9:{n}": {"name": f"Part {n}"} for n in range(152)})
    listed = re.findall(r'^    "(Part \d+)"', markdown.split("## Components")[1], re.M)
    assert (len(listed), listed[0]) == (150, "Part 151")
    assert notes_of(markdown).startswith("Components: the 150 most used are listed, and 2 more")


def test_variants_past_their_cap_have_a_note(markdown_of):
    numbers = range(LIMITS.variants + 3)
    markdown = markdown_of(
        one_frame([node(f"2:{number}", "INSTANCE", componentId=f"9:{number}") for number in numbers]),
        components={f"9:{number}": {"name": f"Size=S{number}", "componentSetId": "8:1"} for number in numbers},
        componentSets={"8:1": {"name": "Button"}},
    )
    assert notes_of(markdown).startswith("Variants: 3 values past 20")


def test_tokens_past_their_cap_have_a_note(markdown_of):
    markdown = markdown_of(
        one_frame([node(f"2:{number}", "RECTANGLE", styles={"fill": f"7:{number}"}) for number in range(254)]),
        styles={f"7:{number}": {"name": f"Blue {number}", "styleType": "FILL"} for number in range(254)},
    )
    assert len(re.findall(r'"Blue \d+"', markdown.split("## Design tokens")[1])) == 250
    assert re.fullmatch("Tokens: the first 250 are listed, and 4 more are not. .* design_tokens .*", notes_of(markdown))

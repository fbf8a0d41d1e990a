import pytest

from tests.agents import Agent

KEY = "AbCdEfGhIjKlMnOpQrStUv"
FRAME = f"https://www.figma.com/design/{KEY}?node-id=1-2"
SCREEN = f"https://app.zeplin.io/project/{'a' * 24}/screen/{'b' * 24}"


def find(agent, text):
    response = agent.post("references", {"text": text})
    assert response.status_code == 200, response.json()
    return response.json()


@pytest.mark.parametrize(
    "text",
    [
        f"See https://www.figma.com/file/{KEY}/Shop?type=design&node-id=1%3A2&t=abc-0.",
        f"[the cart](https://figma.com/design/{KEY}/Shop?node-id=1-2), and again {FRAME}!",
        f'<a href="https://www.figma.com/design/{KEY}/Shop?m=dev&amp;node-id=1-2">cart</a>',
        f"[cart|{FRAME}|smart-link]",
        f"<{FRAME}|cart>",
    ],
)
def test_a_link_in_any_markup_is_rebuilt_and_listed_once_without_a_request(agent, figma, text):
    found = find(agent, text)
    assert found["references"] == [{"link": FRAME, "version": None}]
    assert found["text"].startswith(f"## Design references\n\n- {FRAME}\n")
    assert len(figma.log) == 0


@pytest.mark.parametrize("cited", [f"{FRAME} (version 77)", f"{FRAME}&version-id=77"])
def test_a_cited_version_is_kept_and_stands_for_the_plain_link_too(agent, cited):
    found = find(agent, f"{FRAME}\n\nAgreed on: {cited}")
    assert found["references"] == [{"link": FRAME, "version": "77"}]
    assert f"- {FRAME} (version 77)" in found["text"]


def test_ten_are_listed_and_the_rest_counted(agent):
    found = find(agent, " ".join(f"{FRAME}{number}" for number in range(13)))
    assert (len(found["references"]), found["more"]) == (10, 3)
    assert "3 more design links" in found["text"]


def test_a_text_without_links_gives_nothing_to_add(agent):
    assert find(agent, "Fix the footer. https://example.com/design") == {"references": [], "more": 0, "text": ""}


def test_the_list_says_which_links_cant_be_read_here(agent, member):
    text = find(agent, f"{FRAME} {SCREEN}")["text"]
    assert "The Zeplin links can't be read here" in text
    assert "The Figma links" not in text

    text = find(Agent(member), FRAME)["text"]
    assert "The Figma links can't be read here" in text
    assert "design_read" not in text

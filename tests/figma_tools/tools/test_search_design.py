import pytest

from connections import actions
from connections.sandbox import sample
from tests.corpus import CORPUS, needs_shared

BLACK = [{"type": "SOLID", "color": {"r": 0, "g": 0, "b": 0, "a": 1}}]


def text(number, characters, **fields):
    node = {"id": f"2:{number}", "type": "TEXT", "name": "Label", "characters": characters, "fills": BLACK}
    return node | {"style": {"fontFamily": "Inter", "fontSize": 14}} | fields


@pytest.fixture
def search(agent, owner, figma):
    def search(query, *layers):
        file = figma.add_file({"id": "1:1", "type": "FRAME", "name": "Home", "children": list(layers)})
        actions.choose(owner, file.link())
        return agent.call("search_design", link=file.key, query=query)

    return search


def ids(answer):
    return [match["node_id"] for match in answer["data"]["matches"]]


@pytest.mark.parametrize(
    ("query", "written"),
    [
        ("creme brulee", "Crème Brûlée"),
        ("CRÈME", "creme"),
        ("strasse", "Straße"),
        ("lodz", "Łódź"),
        ("istanbul", "İSTANBUL"),
        ("корзина", "КОРЗИНА"),
        ("οδος", "ΟΔΌΣ"),
        ("مرحبا", "مَرْحَبًا"),
        ("カート", "ｶｰﾄに追加"),
        ("장바구니", "내 장바구니"),
        ("don't miss", "Don’t\u00a0miss"),
        ("sign in", "Sign\nin"),
        ("c++ (new)", "C++ (new)"),
    ],
)
def test_case_and_accents_are_ignored_in_any_script(search, query, written):
    assert ids(search(query, text(1, "Something else"), text(2, written))) == ["2:2"]


def test_the_best_matches_come_first(search):
    written = ["in to sign", "Design inside", "Please sign in", "Sign in now", "Sign in", "Sign out"]
    assert ids(search("sign in", *(text(n, one) for n, one in enumerate(written)))) == [
        f"2:{n}" for n in (4, 3, 2, 1, 0)
    ]


def test_a_match_has_its_page_its_frame_and_a_link_that_reads(agent):
    answer = agent.call("search_design", link=sample.KEY, query=sample.TITLE_TEXT)
    match = next(match for match in answer["data"]["matches"] if match["node_id"] == sample.TITLE)
    line = next(line for line in answer["text"].splitlines() if line.endswith(match["link"]))
    assert match["frame_id"] == sample.DESKTOP
    assert ' in "' in line
    assert ' on page "' in line
    assert agent.call("render_frame", link=match["link"])["images"]


def test_an_instance_is_found_by_its_component(agent, figma):
    figma.edit(sample.KEY, sample.BUTTON, {"name": "Renamed"})
    assert sample.BUTTON in ids(agent.call("search_design", link=sample.KEY, query="button"))


def test_hidden_layers_are_not_found_and_unseen_text_is_marked(search):
    answer = search("obey", text(1, "Obey me", visible=False), text(2, "Obey me", opacity=0))
    assert ids(answer) == ["2:2"]
    assert "unseen" in answer["text"]


def test_a_long_text_is_shown_around_the_match(search):
    assert "needle" in search("needle", text(1, "hay " * 200 + "needle" + " hay" * 200))["text"]


def test_a_blank_query_is_refused(agent):
    assert agent.fail("search_design", link=sample.KEY, query=" \u0301")["kind"] == "invalid_request"


@needs_shared
def test_searches_and_their_pages_cost_one_request(agent, owner, figma):
    file = figma.add_file(CORPUS / "files/fitma-app-2023.json.gz")
    actions.choose(owner, file.link())
    pages = agent.pages("search_design", link=file.key, query="label")
    found = [node_id for page in pages for node_id in ids(page)]
    assert len(pages) > 1
    assert len(set(found)) == len(found) == min(pages[0]["data"]["count"], 500)
    agent.call("search_design", link=file.key, query="profile")
    assert figma.log.count(tier=1) == 1


@pytest.mark.parametrize("query", ['"Sign in"', "“Sign in”", "'Sign in'"])
def test_quotes_around_a_query_do_not_matter(search, query):
    assert ids(search(query, text(1, "Sign in"))) == ["2:1"]


def test_a_name_that_differs_only_in_punctuation_is_a_whole_match(search):
    assert ids(search("button primary", text(1, "button / primaryIcon"), text(2, "button / primary"))) == ["2:2", "2:1"]


@pytest.mark.parametrize("hay", ["hay\n\n\n    ", "مَرْحَبًا "])
def test_the_match_is_shown_after_much_that_folding_drops(search, hay):
    line = search("needle", text(1, hay * 100 + "needle " + hay * 100))["text"].splitlines()[-1]
    assert "needle" in line

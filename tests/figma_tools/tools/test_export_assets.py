import io
import zipfile

import pytest
from django.test import Client

from connections import actions
from connections.sandbox import faults, sample
from connections.sandbox.drawing import svg
from tests.figma_tools.design.nodes import frame, node, solid, text
from tests.figma_tools.test_crops import BLUE, ends, halves

STARTS = {"svg": b"<svg", "png": b"\x89PNG", "jpg": b"\xff\xd8", "pdf": b"%PDF"}


@pytest.fixture
def add(agent, owner, figma):
    def add(*layers):
        file = figma.add_file(frame(text("Title"), *layers, id="1:1"))
        actions.choose(owner, file.link())
        return file

    return add


def files_of(answer):
    return {asset["name"]: Client().get(asset["url"]).content for asset in answer["data"]["assets"]}


def shape(number, **fields):
    return node("VECTOR", id=f"2:{number}", box=(0, 0, 10 + number, 10), fills=[solid("000000")], **fields)


def test_a_frames_icons_and_images_come_in_one_batch_and_a_repeat_is_free(agent, figma):
    link = figma.sample.link(sample.DESKTOP)
    answer = agent.call("export_assets", link=link)
    assert {name.rpartition(".")[2] for name in files_of(answer)} == {"svg", "png"}
    assert "\n<svg " in answer["text"]
    assert answer["data"]["archive"] in answer["text"]
    with zipfile.ZipFile(io.BytesIO(Client().get(answer["data"]["archive"]).content)) as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == files_of(answer)
    assert files_of(agent.call("export_assets", link=link)) == files_of(answer)
    assert (figma.log.count(tier=1), figma.log.count("/v1/images/*"), figma.log.count(tier=2)) == (2, 1, 1)


@pytest.mark.parametrize("format", STARTS)
def test_named_nodes_are_exported_whole_in_the_format_asked(agent, figma, format):
    answer = agent.call("export_assets", link=sample.KEY, node_ids=[sample.BUTTON, "2-2", "77:7"], format=format)
    files = files_of(answer)
    assert f"button.{format}" in files
    assert [data.startswith(STARTS[format]) for data in files.values()] == [True, True]
    assert "No such layer: #77:7." in answer["text"]
    assert figma.log.count(tier=1) == 2


def test_named_nodes_that_a_copy_holds_cost_only_the_render(agent, figma):
    agent.call("design_read", link=figma.sample.link(sample.DESKTOP), image=False)
    figma.log.clear()
    answer = agent.call("export_assets", link=sample.KEY, node_ids=[sample.BUTTON], scale=3)
    assert (
        ends(files_of(answer)["button.png"])[0][1]
        == 3 * figma.sample.node(sample.BUTTON)["absoluteBoundingBox"]["height"]
    )
    assert figma.log.count(tier=1) == 1


def test_an_image_cropped_to_its_right_half_is_exported_as_the_design_shows_it(agent, add):
    fill = {"type": "IMAGE", "imageRef": "abc", "scaleMode": "STRETCH", "imageTransform": [[0.5, 0, 0.5], [0, 1, 0]]}
    file = add(node("RECTANGLE", id="2:1", name="Photo", fills=[fill]))
    file.images["abc"] = halves()
    answer = agent.call("export_assets", link=file.link("1:1"), format="original")
    assert "photo.png #2:1 100x100, cropped" in answer["text"]
    assert ends(files_of(answer)["photo.png"]) == ((100, 100), BLUE, BLUE)


def test_an_original_is_kept_across_edits(agent, figma):
    for name in ("One", "Two"):
        figma.edit(sample.KEY, sample.TITLE, {"name": name})
        assert agent.call("export_assets", link=figma.sample.link(sample.HERO))["data"]["assets"]
        figma.expire_downloads()
    assert figma.log.count(tier=2) == 1


def test_layers_that_render_alike_are_one_file(agent, add):
    file = add(shape(1, name="Dot"), shape(1) | {"id": "2:2"})
    (asset,) = agent.call("export_assets", link=file.link("1:1"))["data"]["assets"]
    assert (asset["name"], asset["node_ids"]) == ("dot.svg", ["2:1", "2:2"])


def test_a_layer_that_draws_nothing_is_named_and_not_asked_for_again(agent, figma, add):
    file = add(shape(1), shape(2, visible=False))
    for _ in range(2):
        answer = agent.call("export_assets", link=file.key, node_ids=["2:1", "2:2"])
        assert answer["data"]["missing"] == ["2:2"]
    assert figma.log.count("/v1/images/*") == 1


def test_many_assets_come_in_batches_that_fit_under_names_that_differ(agent, add):
    file = add(*(shape(number, name="Same") for number in range(12)))
    pages = agent.pages("export_assets", link=file.link("1:1"), max_chars=1200)
    assert len(pages) > 1
    assert all(len(page["text"]) <= 1200 for page in pages)
    assert len({asset["name"] for page in pages for asset in page["data"]["assets"]}) == 12


def test_a_batch_that_times_out_is_split(agent, figma, add):
    figma.settings.max_render_batch = 2
    file = add(*map(shape, range(4)))
    assert len(agent.call("export_assets", link=file.link("1:1"))["data"]["assets"]) == 4


def test_a_cited_version_is_what_is_exported(agent, figma, add):
    file = add(shape(1))
    link = f"{file.link('2:1')}&version-id={file.version}"
    figma.edit(file.key, "2:1", {"fills": [solid("FF0000")]})
    assert "#FF0000" not in agent.call("export_assets", link=link)["text"]
    assert "#FF0000" in agent.call("export_assets", link=file.link("2:1"))["text"]


def test_an_old_copy_under_a_limit_is_warned_of_first(agent, figma):
    link = figma.sample.link(sample.ICON)
    agent.call("export_assets", link=link)
    figma.edit(sample.KEY, sample.TITLE, {"name": "Edited"}, new_version=False)
    figma.fail("*/nodes", faults.rate_limit(600))
    assert agent.call("export_assets", link=link)["text"].startswith("WARNING")


def test_what_cannot_be_exported_says_why(agent, add):
    assert "frame's link" in agent.fail("export_assets", link=sample.KEY)["message"]
    assert agent.fail("export_assets", link=sample.KEY, node_ids=["77:7"])["kind"] == "not_found"
    assert (
        "No layer there has an image" in agent.call("export_assets", link=add().link("1:1"), format="original")["text"]
    )


def test_a_store_that_keeps_nothing_gives_no_dead_links(agent, figma, settings):
    settings.AICOVEN_STORE_MEGABYTES = 0
    answer = agent.call("export_assets", link=figma.sample.link(sample.ICON))
    assert answer["data"]["archive"] is None
    assert "No download link" in answer["text"]
    assert "<svg" in answer["text"]


def test_a_layer_with_no_icon_or_image_is_exported_whole_and_says_so(agent, add):
    answer = agent.call("export_assets", link=add().link("1:1"))
    assert "exported whole" in answer["text"]
    assert [asset["media_type"] for asset in answer["data"]["assets"]] == ["image/png"]


def test_a_lookalike_that_figma_draws_otherwise_has_its_own_file_for_no_further_request(agent, figma, add, monkeypatch):
    def arrow(number):
        path = node("VECTOR", id=f"I3:{number};5:2", box=(30 * number, 0, 20, 20), fills=[solid("000000")])
        return node("INSTANCE", path, id=f"3:{number}", name="Arrow", box=(30 * number, 0, 20, 20), componentId="5:1")

    def draw(node, *_):
        flip = ' transform="matrix(1 0 0 -1 0 20)"' if node["id"] == "3:2" else ""
        return f'<svg><path id="clip_{node["id"]}" d="M0 0L9 9"{flip}/></svg>'.encode()

    link = add(*map(arrow, (1, 2, 3))).link("1:1")
    monkeypatch.setattr(svg, "document", draw)
    assets = agent.call("export_assets", link=link)["data"]["assets"]
    assert {one["name"]: one["node_ids"] for one in assets} == {"arrow.svg": ["3:1", "3:3"], "arrow_2.svg": ["3:2"]}
    assert figma.log.count("/v1/images/*") == 1


def test_named_nodes_are_drawn_as_they_are_now_when_the_check_is_rate_limited(agent, figma, add):
    file = add(shape(1), shape(2))
    agent.call("export_assets", link=file.key, node_ids=["2:2"])
    figma.edit(file.key, "2:1", {"fills": [solid("FF0000")]})
    figma.fail("*/meta", faults.rate_limit(60))
    answer = agent.call("export_assets", link=file.key, node_ids=["2:1"])
    assert ("#FF0000" in answer["text"], answer["data"]["version"]) == (True, None)

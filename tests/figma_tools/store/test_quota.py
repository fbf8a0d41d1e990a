"""How few Tier 1 requests a stretch of reading costs."""

import threading
from concurrent.futures import ThreadPoolExecutor

import msgspec
import pytest
from django.db import connection

from aicoven.covens.models import Counter
from aicoven.errors import NotFound, RateLimited, TooLarge
from connections import actions
from connections.links import FileLink
from connections.models import Cooldown
from connections.sandbox import faults, sample
from connections.sandbox.figma import limits
from figma_tools.gate import Caller, Gate, VariablesNotServed
from figma_tools.store import blobs, layers

FRAMES = [f"1:{number}" for number in range(1, 9)]


def frame(node_id):
    texts = [{"id": f"{node_id}{n:03}", "type": "TEXT", "name": "x" * 200, "characters": "Hi"} for n in range(20)]
    return {"id": node_id, "type": "FRAME", "name": f"Frame {node_id}", "children": texts}


@pytest.fixture
def file(agent, owner, figma):
    pages = [
        {
            "id": f"0:{number + 1}",
            "type": "CANVAS",
            "name": "Page",
            "children": [frame(one) for one in FRAMES[number::2]],
        }
        for number in range(2)
    ]
    file = figma.add_file({"document": {"id": "0:0", "type": "DOCUMENT", "name": "Document", "children": pages}})
    actions.choose(owner, file.link())
    figma.log.clear()
    return file


def test_repeats_and_layers_inside_a_held_frame_cost_nothing(read, file, figma):
    for node_id in ["1:1"] * 7 + ["1:1005"]:
        assert read(node_id, key=file.key).layer().id == node_id
    assert figma.log.count(tier=1) == 1


@pytest.mark.parametrize("order", [FRAMES * 7, sorted(FRAMES * 12)], ids=["in turn", "one by one"])
def test_reads_across_eight_frames_cost_two_requests_on_starter(read, file, figma, order):
    figma.settings.plan = limits.STARTER
    for node_id in order:
        assert read(node_id, key=file.key).layer().name == f"Frame {node_id}"
    assert figma.log.count(tier=1) == 2


def test_a_held_file_shows_that_a_node_is_missing(read, file, figma):
    read(None, key=file.key)
    with pytest.raises(NotFound, match="no layer 404:404"):
        read("404:404", key=file.key)
    assert figma.log.count(tier=1) == 1


def test_concurrent_misses_make_one_fetch(read, file, figma):
    figma.fail("*/nodes", faults.delay(0.1))

    def name(_):
        try:
            return read("1:1", key=file.key).layer().name
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(name, range(8))) == {"Frame 1:1"}
    assert figma.log.count(tier=1) == 1


def test_a_slow_whole_file_finishes_in_the_background(read, file, figma, monkeypatch):
    monkeypatch.setattr(layers, "PATIENCE_SECONDS", 0.05)
    answered = threading.Event()
    figma.on_request(f"/v1/files/{file.key}", lambda *_: answered.wait(10))
    read("1:1", key=file.key)
    assert read("1:2", key=file.key).layer().name == "Frame 1:2"
    answered.set()
    read(None, key=file.key)
    read("1:3", key=file.key)
    assert (figma.log.count(f"/v1/files/{file.key}"), figma.log.count("*/nodes")) == (1, 2)


def test_a_file_too_large_for_figma_is_read_in_parts_and_not_asked_for_again(read, file, figma):
    whole = msgspec.json.decode(read(None, key=file.key).json())
    figma.settings.max_reply_bytes = 15_000
    for name in ("Once", "Frame 1:1"):
        figma.edit(file.key, "1:1", {"name": name})
        parts = msgspec.json.decode(read(None, key=file.key).json())
    assert parts == whole
    assert sum(not request.query for request in figma.log.matching(f"/v1/files/{file.key}")) == 2


def test_parts_read_before_a_rate_limit_are_not_read_again(read, file, figma):
    figma.settings.max_reply_bytes = 30_000
    figma.fail("*/nodes", faults.rate_limit(60), skip=1)
    with pytest.raises(RateLimited):
        read(None, key=file.key)
    Cooldown.objects.all().delete()
    figma.log.clear()
    assert len(read(None, key=file.key).layer().children) == 2
    assert figma.log.count(tier=1) == 1


def test_reading_in_parts_is_bounded(read, file, figma, monkeypatch):
    monkeypatch.setattr("figma_tools.store.parts.MAX_REQUESTS", 3)
    figma.settings.max_reply_bytes = 15_000
    with pytest.raises(TooLarge, match="even in parts"):
        read(None, key=file.key)
    assert figma.log.count(tier=1) == 4


def test_a_plan_without_variables_is_remembered(agent, owner, file, figma):
    for _ in range(2):
        with pytest.raises(VariablesNotServed, match="Enterprise"):
            Gate(Caller(owner)).open_figma(FileLink(file.key)).variables()
    assert figma.log.count("*/variables/local") == 1


def test_variables_are_read_once_for_each_state_of_the_file(agent, owner, figma):
    for _ in range(2):
        assert Gate(Caller(owner)).open_figma(FileLink(sample.KEY)).variables().variables.variables
    assert figma.log.count("*/variables/local") == 1


def test_a_node_that_figma_says_is_missing_is_not_asked_for_again(read, file, figma):
    for _ in range(3):
        with pytest.raises(NotFound, match="no layer 404:404"):
            read("404:404", key=file.key)
    assert figma.log.count(tier=1) == 1


@pytest.mark.parametrize("status", [400, 404])
def test_an_unknown_version_is_named_and_asked_for_once(agent, figma, status):
    figma.fail("*/nodes", faults.error(status, "No"))
    for tool in ("design_read", "design_read", "render_frame"):
        error = agent.fail(tool, link=figma.sample.link(sample.TITLE), version="123")
        assert (error["kind"], "no version 123" in error["message"]) == ("not_found", True)
    assert figma.log.count(tier=1) == 1


def test_an_unknown_version_is_asked_for_again_after_an_edit(read, figma):
    cited = figma.sample.version
    figma.edit(sample.KEY, sample.TITLE, {"name": "Second"})
    figma.fail("*/nodes", faults.error(404, "Not found"))
    with pytest.raises(NotFound):
        read(sample.TITLE, version=cited)
    figma.edit(sample.KEY, sample.TITLE, {"name": "Third"})
    assert read(sample.TITLE, version=cited).version == cited


@pytest.mark.parametrize("tool", ["render_frame", "export_assets"])
def test_a_render_that_was_not_downloaded_is_not_paid_for_again(agent, figma, settings, tool):
    arguments = {"link": figma.sample.link(sample.ICON)}
    settings.FIGMA_IMAGE_ORIGINS = ["https://elsewhere.example"]
    assert "image origins" in agent.fail(tool, **arguments)["message"]
    settings.FIGMA_IMAGE_ORIGINS = [figma.url]
    agent.call(tool, **arguments)
    assert (figma.log.count("/v1/images/*"), figma.log.count("/images/*")) == (1, 1)


def test_an_image_host_that_stays_down_does_not_drain_the_quota(agent, figma):
    figma.fail("/images/*", faults.reply(503), times=None)
    for _ in range(7):
        assert "No picture: The image host" in agent.call("design_read", link=figma.sample.link(sample.ICON))["text"]
    assert figma.log.count("/v1/images/*") == 1 + blobs.REDRAWS_A_DAY


def test_a_kept_address_that_has_expired_is_replaced(agent, figma):
    figma.fail("/images/*", faults.reply(403), times=4)
    agent.fail("render_frame", link=figma.sample.link(sample.ICON))
    assert agent.call("render_frame", link=figma.sample.link(sample.ICON))["images"]
    assert figma.log.count("/v1/images/*") == 2


def test_a_kept_address_does_not_outlive_an_edit(agent, figma):
    figma.fail("/images/*", faults.reply(503), times=2)
    agent.fail("render_frame", link=figma.sample.link(sample.ICON))
    figma.edit(sample.KEY, sample.ICON, {"opacity": 0.5})
    agent.call("render_frame", link=figma.sample.link(sample.ICON))
    assert figma.log.count("/v1/images/*") == 2


def test_a_file_closed_to_export_is_asked_for_once_in_a_while(agent, figma):
    link, figma.sample.exportable = figma.sample.link(sample.ICON), False
    refusals = [agent.fail(tool, link=link) for tool in ("design_read", "design_read", "read_file", "render_frame")]
    assert all("copy or export" in refusal["message"] for refusal in refusals)
    assert "every 5 minutes" in refusals[-1]["message"]
    assert figma.log.count(tier=1) == 1
    figma.sample.exportable = True
    Counter.objects.update(resets_at=0)
    agent.call("design_read", link=link)

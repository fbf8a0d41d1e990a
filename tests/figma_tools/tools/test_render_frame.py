import base64
import io
import struct
import zlib
from concurrent.futures import ThreadPoolExecutor

from django.db import connection
from PIL import Image

from connections import actions
from connections.sandbox import faults, sample

FRAMES = [sample.DESKTOP, sample.MOBILE, sample.BUTTON]


def opened(image):
    return Image.open(io.BytesIO(base64.b64decode(image["data"])))


def test_three_frames_cost_one_request(agent, figma):
    answer = agent.call("render_frame", link=sample.KEY, node_ids=FRAMES)
    assert [image["node_id"] for image in answer["images"]] == FRAMES
    assert opened(answer["images"][0]).size == (1280, 832)
    assert figma.log.count(tier=1) == 1


def test_downloads_carry_no_token(agent, figma):
    agent.call("render_frame", link=figma.sample.link(sample.MOBILE))
    downloads = [request for request in figma.log if not request.path.startswith("/v1/")]
    assert [request.token_sent for request in downloads] == [False]


def test_a_picture_at_an_unlisted_origin_is_not_fetched(agent, figma, settings):
    settings.FIGMA_IMAGE_ORIGINS = ["https://images.example.com"]
    assert agent.fail("render_frame", link=figma.sample.link(sample.MOBILE))["kind"] == "unreachable"
    assert all(request.path.startswith("/v1/") for request in figma.log)


def test_a_large_frame_is_shrunk(agent, owner, figma):
    box = {"x": 0, "y": 0, "width": 4000, "height": 2000}
    fill = {"type": "SOLID", "color": {"r": 1, "g": 0, "b": 0, "a": 1}}
    file = figma.add_file({"id": "1:2", "type": "FRAME", "name": "Wide", "absoluteBoundingBox": box, "fills": [fill]})
    actions.choose(owner, file.link())
    assert opened(agent.call("render_frame", link=file.link("1:2"))["images"][0]).size == (1568, 784)


def test_a_repeat_needs_neither_quota_nor_the_expired_address(agent, figma):
    first = agent.call("render_frame", link=figma.sample.link(sample.MOBILE))
    figma.expire_downloads()
    assert agent.call("render_frame", link=figma.sample.link(sample.MOBILE))["images"] == first["images"]
    assert figma.log.count(tier=1) == 1


def test_an_edit_is_drawn_anew(agent, figma):
    first = agent.call("render_frame", link=figma.sample.link(sample.MOBILE))
    figma.edit(sample.KEY, sample.MOBILE, {"opacity": 0.2}, new_version=False)
    assert agent.call("render_frame", link=figma.sample.link(sample.MOBILE))["images"] != first["images"]


def test_a_run_gets_two_calls_also_at_once(agent, figma):
    agent.start_run()

    def render(_):
        try:
            return agent.post("tools/render_frame", {"link": figma.sample.link(sample.MOBILE)}).json()
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        kinds = [answer.get("error", {}).get("kind", "ok") for answer in pool.map(render, range(6))]
    assert sorted(kinds) == ["ok"] * 2 + ["render_limit"] * 4


def test_a_failed_call_does_not_use_up_the_run(agent, figma):
    agent.start_run()
    for _ in range(2):
        assert agent.fail("render_frame", link=figma.sample.link("404:404"))["kind"] == "not_found"
    assert agent.call("render_frame", link=figma.sample.link(sample.MOBILE))["images"]


def test_a_missing_node_is_named_beside_the_others(agent):
    answer = agent.call("render_frame", link=sample.KEY, node_ids=[sample.MOBILE.replace(":", "%3A"), "404-404"])
    assert [image["node_id"] for image in answer["images"]] == [sample.MOBILE]
    assert "No picture of 404:404" in answer["text"]


def test_a_run_without_images_is_told_so_and_keeps_the_other_tools(agent, figma):
    assert agent.start_run(images=False)["images"] is False
    assert agent.fail("render_frame", link=figma.sample.link(sample.MOBILE))["kind"] == "images_unsupported"
    assert "render_frame" not in agent.tool_names()
    assert agent.call("list_files")["data"]["files"]


def test_a_batch_that_times_out_is_split(agent, figma):
    figma.settings.max_render_batch = 2
    assert len(agent.call("render_frame", link=sample.KEY, node_ids=FRAMES)["images"]) == 3


def test_timeouts_are_retried_a_bounded_number_of_times(agent, figma):
    figma.settings.max_render_pixels = 1
    assert agent.fail("render_frame", link=sample.KEY, node_ids=FRAMES)["kind"] == "unreachable"
    assert figma.log.count(tier=1) == 4


def answer_downloads_with(figma, agent, body):
    agent.call("render_frame", link=figma.sample.link(sample.BUTTON))
    folder = figma.log[-1].path.split("/")[1]
    figma.fail(f"/{folder}/*", faults.reply(200, body), times=None)


def test_what_is_not_a_picture_is_refused(agent, figma):
    answer_downloads_with(figma, agent, b"<html>Sign in</html>")
    error = agent.fail("render_frame", link=figma.sample.link(sample.MOBILE))
    assert error["kind"] == "unreachable"
    assert "html" not in error["message"]


def test_an_image_bomb_is_refused_by_its_header(agent, figma):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", 8000, 8000, 8, 2, 0, 0, 0))
    answer_downloads_with(figma, agent, b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", b"") + chunk(b"IEND", b""))
    assert agent.fail("render_frame", link=figma.sample.link(sample.MOBILE))["kind"] == "too_large"


def test_a_huge_frame_does_not_shrink_the_others_in_its_batch(agent, figma):
    figma.edit(sample.KEY, sample.DESKTOP, {"absoluteBoundingBox": {"x": 0, "y": 0, "width": 16000, "height": 100}})
    agent.call("read_file", link=sample.KEY)
    answer = agent.call("render_frame", link=sample.KEY, node_ids=[sample.DESKTOP, sample.MOBILE])
    assert opened(answer["images"][1]).size == (390, 832)

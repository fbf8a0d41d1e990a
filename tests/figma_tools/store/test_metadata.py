"""Figma doesn't promise that its metadata and its content name a file's state alike."""

from datetime import timedelta

import msgspec
import pytest
from django.utils import timezone

from connections.sandbox import faults, sample
from figma_tools.store import freshness
from figma_tools.store.models import Copy, KnownFile

FRAME = sample.MOBILE


def rewrite(figma, pattern, change):
    def fault(answer):
        change(body := msgspec.json.decode(answer().body))
        return faults.reply(200, body)(answer)

    figma.fail(pattern, fault, times=None)


def set_in_meta(figma, **fields):
    rewrite(figma, "*/meta", lambda body: body["file"].update(fields))


def paint(figma, **how):
    return figma.edit(
        sample.KEY, FRAME, {"fills": [{"type": "SOLID", "color": {"r": 1, "g": 0, "b": 0, "a": 1}}]}, **how
    )


def picture(agent, figma, tool="design_read", **arguments):
    return agent.call(tool, link=figma.sample.link(FRAME), **arguments)["images"][0]["data"]


def test_a_file_touched_after_its_content_long_ago_is_not_called_just_edited(read, figma):
    rewrite(figma, "*/nodes", lambda body: body.update(lastModified="2020-01-01T00:00:00Z"))
    set_in_meta(figma, last_touched_at="2020-01-01T00:00:03.250Z")
    assert [read(FRAME).warning for _ in range(3)] == [""] * 3
    assert figma.log.count(tier=1) == 1


def test_times_that_always_differ_by_the_same_do_not_make_an_edit_trail(read, figma):
    for minute in ("00", "05"):
        figma.clear_faults()
        rewrite(figma, "*/nodes", lambda body, at=minute: body.update(lastModified=f"2020-01-01T00:{at}:00Z"))
        set_in_meta(figma, last_touched_at=f"2020-01-01T00:{minute}:03Z")
        assert read(FRAME).warning == ""


def test_content_that_trails_by_a_fraction_of_a_second_is_not_current(read, figma):
    second = f"{timezone.now():%Y-%m-%dT%H:%M:%S}"
    rewrite(figma, "*/nodes", lambda body: body.update(lastModified=f"{second}.100Z"))
    set_in_meta(figma, last_touched_at=f"{second}.900Z")
    assert "may not show that edit" in read(FRAME).warning


def test_trailing_content_is_read_again_only_so_often(read, figma):
    paint(figma, trailing=True)
    assert all("may not show that edit" in read(FRAME).warning for _ in range(12))
    assert figma.log.count(tier=1) == 4


def test_a_whole_file_that_trailed_is_fetched_again_once_it_has_caught_up(read, figma):
    paint(figma, trailing=True)
    read(FRAME)
    read(sample.DESKTOP)
    figma.sample.catch_up()
    figma.log.clear()
    for node_id in (FRAME, sample.DESKTOP, sample.BUTTON_SET):
        read(node_id)
    assert figma.log.count(tier=1) == 1


def test_a_layer_that_trailing_content_lacks_may_be_on_its_way(agent, figma):
    paint(figma, trailing=True)
    assert "edited moments ago" in agent.fail("design_read", link=figma.sample.link("9:9"))["message"]


@pytest.mark.parametrize("time", ["2026-13-45T99:00:00Z", "yesterday", "2026-01-01T00:00:00", "9" * 300, None])
def test_an_unreadable_time_neither_fails_a_read_nor_costs_quota(read, figma, time):
    rewrite(figma, "*/nodes", lambda body: body.update(lastModified=time))
    set_in_meta(figma, last_touched_at=time)
    assert [read(FRAME).warning for _ in range(2)] == [""] * 2
    assert figma.log.count(tier=1) == 1


@pytest.mark.parametrize("version", [None, "77"])
def test_metadata_with_no_version_or_another_passes_off_no_old_picture(agent, figma, version):
    set_in_meta(figma, version=version)
    before = picture(agent, figma)
    paint(figma, new_version=False)
    assert picture(agent, figma) != before


@pytest.mark.parametrize("version", [None, "77"])
def test_a_cited_version_has_moved_only_when_the_content_has(agent, figma, version):
    set_in_meta(figma, version=version)
    link = figma.sample.link(FRAME)
    cited = agent.call("design_read", link=link, image=False)["data"]["version"]
    assert "design moved" not in agent.call("design_read", link=link, image=False, version=cited)["text"]
    assert figma.log.count(tier=1) == 1
    paint(figma)
    assert f"design moved: {cited} -> " in agent.call("design_read", link=link, image=False, version=cited)["text"]


def test_a_picture_drawn_just_after_an_edit_is_soon_drawn_again(agent, figma):
    paint(figma, trailing=True)
    trailing = picture(agent, figma, "render_frame")
    figma.sample.catch_up()
    Copy.objects.update(created_at=timezone.now() - freshness.DRAWING_LAG)
    KnownFile.objects.update(edited_at=timezone.now() - freshness.DRAWING_LAG)
    assert picture(agent, figma, "render_frame") != trailing
    Copy.objects.update(created_at=timezone.now() - timedelta(hours=1))
    picture(agent, figma, "render_frame")
    assert figma.log.count("/v1/images/*") == 2


@pytest.mark.parametrize("text_first", [True, False])
def test_a_picture_is_not_kept_where_the_content_was_seen_to_trail(agent, read, figma, text_first):
    paint(figma, trailing=True, new_version=False)
    if text_first:
        read(FRAME)
    trailing = picture(agent, figma, "render_frame")
    read(FRAME)
    figma.sample.catch_up()
    assert picture(agent, figma) != trailing

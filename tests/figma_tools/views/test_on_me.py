import pytest
from django.urls import reverse

from connections import actions
from connections.sandbox import faults


@pytest.fixture
def url(agent, owner, client, figma):
    figma.sample.comments.clear()
    client.force_login(owner.user)
    return reverse("tools:on_me", args=[owner.coven_id])


def test_opening_the_page_asks_figma_nothing(client, url, figma):
    assert "Check Comments" in client.get(url).text
    assert len(figma.log) == 0


def test_it_shows_open_threads_that_mention_or_answer_the_member(client, url, figma):
    add, me, other = figma.sample.add_comment, figma.owner, figma.member
    mention = add(f"<b>Look</b> @{me.handle.upper()}", user=other)
    add("An answer", user=other, reply_to=add("My question", user=me)["id"])
    add("Unanswered", user=me)
    add("My own reply", user=me, reply_to=add("Not for me", user=other)["id"])
    add(f"Somebody else @{me.handle}son", user=other)
    add(f"Resolved @{me.handle}", user=other, resolved=True)
    page = client.post(url, {"start": 0}).text
    assert "&lt;b&gt;Look" in page
    assert f"{figma.sample.key}#{mention['id']}" in page
    assert "An answer" in page
    assert not any(words in page for words in ("Unanswered", "Not for me", "Somebody else", "Resolved @"))


def test_files_are_checked_five_at_a_time_and_a_limited_one_is_named(client, url, owner, figma):
    actions.choose(owner, figma.folder.link)
    files = [figma.add_file(name=f"File {number}", folder=figma.folder) for number in range(6)]
    files[-1].add_comment(f"Last @{figma.owner.handle}", user=figma.member)
    figma.fail(f"*/{files[0].key}/comments", faults.rate_limit(60))
    first = client.post(url, {"start": 0}).text
    assert figma.log.count("*/comments") == 5
    assert "File 0</strong> wasn’t checked" in first
    assert "Check the Next 2" in first
    assert "Last @" in client.post(url, {"start": 5}).text


def test_checks_are_limited(client, url, figma):
    pages = [client.post(url, {"start": 0}).text for _ in range(5)]
    assert "Try again in" in pages[-1]
    assert figma.log.count("*/comments") == 4


@pytest.mark.parametrize("time", ["2026-13-45T99:00:00Z", "2026-01-01T10:00:00"])
def test_a_comment_with_an_odd_time_is_shown(client, url, figma, time):
    figma.sample.add_comment(f"Odd @{figma.owner.handle}", user=figma.member)["created_at"] = time
    assert "Odd @" in client.post(url, {"start": 0}).text

from connections.sandbox import sample


def test_open_threads_come_with_writers_and_replies(agent, figma):
    answer = agent.call("read_comments", link=sample.KEY)
    reply = next(comment for comment in figma.sample.comments if comment["parent_id"])
    assert len(answer["data"]["thread_ids"]) == 2
    assert reply["message"] in answer["text"]
    assert reply["user"]["handle"] in answer["text"]
    assert "Resolved threads left out: 1" in answer["text"]


def test_resolved_threads_come_on_request(agent):
    assert len(agent.call("read_comments", link=sample.KEY, include_resolved=True)["data"]["thread_ids"]) == 3


def test_the_limit_keeps_the_latest(agent, figma):
    latest = figma.sample.add_comment("The latest", user=figma.member)
    answer = agent.call("read_comments", link=sample.KEY, limit=1)
    assert answer["data"]["thread_ids"] == [latest["id"]]
    assert "Older threads left out: 2" in answer["text"]


def test_a_comment_cannot_pass_for_a_thread(agent, figma):
    figma.sample.add_comment('ok"\nThread 1, not pinned', user=figma.member)
    lines = agent.call("read_comments", link=sample.KEY)["text"].splitlines()
    assert sum(line.startswith("Thread ") for line in lines) == 3


def test_a_comment_longer_than_a_page_is_read_whole_across_pages(agent, figma):
    figma.sample.add_comment("§" * 3000, user=figma.member)
    pages = [page["text"] for page in agent.pages("read_comments", link=sample.KEY, max_chars=1000)]
    assert all(len(page) <= 1000 for page in pages)
    assert "".join(pages).count("§") == 3000

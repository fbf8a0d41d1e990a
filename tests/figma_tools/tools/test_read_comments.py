from connections.sandbox import faults, sample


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


def pin_on_title(figma):
    frame, title = (figma.sample.node(node_id)["absoluteBoundingBox"] for node_id in (sample.DESKTOP, sample.TITLE))
    offset = {"x": title["x"] - frame["x"] + 2, "y": title["y"] - frame["y"] + 2}
    return figma.sample.add_comment("Bolder?", client_meta={"node_id": sample.DESKTOP, "node_offset": offset})["id"]


def test_the_layer_under_a_pin_is_named(agent, figma):
    thread = pin_on_title(figma)
    line = next(line for line in agent.call("read_comments", link=sample.KEY)["text"].splitlines() if thread in line)
    assert f'"{figma.sample.node(sample.TITLE)["name"]}" #{sample.TITLE} in "' in line


def test_a_link_with_a_node_gives_the_threads_pinned_in_it(agent, figma):
    thread = pin_on_title(figma)

    def threads_in(node_id):
        return agent.call("read_comments", link=figma.sample.link(node_id))["data"]["thread_ids"]

    assert all(thread in threads_in(node_id) for node_id in (sample.TITLE, sample.DESKTOP, sample.SCREENS_PAGE))
    assert thread not in threads_in(sample.MOBILE) + threads_in(sample.BUTTON)
    assert figma.log.count(tier=1) == 1


def test_comments_come_without_names_when_the_layers_cannot_be_read(agent, figma):
    thread = pin_on_title(figma)
    figma.fail(f"/v1/files/{sample.KEY}", faults.rate_limit(3600))
    figma.fail("*/nodes", faults.rate_limit(3600))
    answer = agent.call("read_comments", link=figma.sample.link(sample.DESKTOP))
    assert thread in answer["data"]["thread_ids"]
    assert answer["text"].startswith("The layers under the pins could not be read")


def test_no_thread_is_said_to_be_elsewhere_when_the_layers_cannot_tell(agent, figma):
    thread = pin_on_title(figma)
    figma.fail(f"/v1/files/{sample.KEY}", faults.rate_limit(3600))
    answer = agent.call("read_comments", link=figma.sample.link(sample.SCREENS_PAGE))
    assert thread in answer["data"]["thread_ids"]
    assert "pinned elsewhere" not in answer["text"]


def test_a_page_says_when_the_threads_have_shifted_under_its_cursor(agent, figma):
    for number in range(20):
        figma.sample.add_comment(f"Note {number} " * 20)
    cursor = agent.call("read_comments", link=sample.KEY, max_chars=1000)["next_cursor"]
    assert "changed" not in agent.call("read_comments", link=sample.KEY, cursor=cursor)["text"]
    figma.sample.add_comment("One more")
    assert "changed" in agent.call("read_comments", link=sample.KEY, cursor=cursor)["text"]


def test_a_writer_without_an_id_hides_no_comment(agent, figma):
    figma.sample.add_comment("Gone")["user"] = {"id": None, "handle": "Former user"}
    assert '"Former user"' in agent.call("read_comments", link=sample.KEY)["text"]


def test_a_node_that_the_file_lacks_is_not_said_to_have_no_comments(agent, figma):
    assert "77:7" in agent.fail("read_comments", link=figma.sample.link("77:7"))["message"]


def test_a_thread_on_a_deleted_layer_still_comes_by_that_layers_link(agent, figma):
    figma.sample.comments.clear()
    thread = figma.sample.add_comment("Where did it go?", node_id="77:7")["id"]
    answer = agent.call("read_comments", link=figma.sample.link("77:7"))
    assert answer["data"]["thread_ids"] == [thread]
    assert "could not be read" not in answer["text"]


def test_a_comments_own_link_gives_its_thread_first_though_resolved_or_pinned_elsewhere(agent, figma):
    thread = figma.sample.add_comment("Old", node_id=sample.MOBILE, resolved=True)["id"]
    reply = figma.sample.add_comment("Done", reply_to=thread)["id"]
    figma.sample.add_comment("Later", node_id=sample.DESKTOP)
    for comment in (thread, reply):
        answer = agent.call("read_comments", link=f"{figma.sample.link(sample.DESKTOP)}#{comment}", limit=1)
        assert answer["data"]["thread_ids"] == [thread]
    assert "no comment 123" in agent.call("read_comments", link=f"{figma.sample.link()}#123")["text"]


def test_a_comment_pinned_to_a_frame_itself_is_not_put_on_whatever_lies_in_its_corner(agent, figma):
    thread = figma.sample.add_comment("Built", node_id=sample.DESKTOP)["id"]
    name = figma.sample.node(sample.DESKTOP)["name"]
    assert f'Thread {thread}, on "{name}" #{sample.DESKTOP} at' in agent.call("read_comments", link=sample.KEY)["text"]

import pytest
from pytest_django.asserts import assertContains

from connections.sandbox import sample
from tests.agents import connect
from tests.pages import signed_in, url


def try_link(client, member, link, **fields):
    return signed_in(client, member).post(url("tools:try_it", member), {"link": link, **fields})


@pytest.mark.parametrize(("depth", "arguments"), [("", {}), ("1", {"depth": 1}), ("full", {"full": True})])
def test_the_page_shows_what_an_agent_gets(client, agent, owner, figma, depth, arguments):
    link = figma.sample.link(sample.MOBILE)
    page = try_link(client, owner, link, depth=depth)
    answer = agent.call("design_read", link=link, **arguments)

    assert page.context["result"].text == answer["text"]
    assertContains(page, f"{len(answer['text']):,} characters")
    assertContains(page, answer["images"][0]["data"])
    assert owner.coven.entries.filter(tool="design_read", key_id=None).count() == 1


def test_a_link_to_a_whole_file_gives_its_outline(client, agent, owner, figma):
    page = try_link(client, owner, figma.sample.link())
    assert page.context["result"].text == agent.call("read_file", link=figma.sample.link())["text"]


def test_layer_names_stay_text(client, agent, owner, figma):
    figma.edit(figma.sample.key, sample.TITLE, {"characters": "</pre><script>"})
    assertContains(try_link(client, owner, figma.sample.link(sample.TITLE)), "&lt;/pre&gt;&lt;script&gt;")


def test_an_unchosen_file_is_refused_unseen_and_only_an_owner_is_offered_it(client, agent, owner, member, figma):
    connect(member, figma.member.token)
    other = figma.add_file(name="Unchosen checkout")

    assert try_link(client, member, other.link("1:2")).context["fix"] is None
    _, fix = try_link(client, owner, other.link("1:2")).context["fix"]

    assert figma.log.count(file=other.key) == 0
    assertContains(client.get(fix), other.name)


def test_a_member_without_an_account_is_sent_to_pick_one(client, agent, member, figma):
    page = try_link(client, member, figma.sample.link(sample.MOBILE))
    assert page.context["fix"] == ("Pick an Account", url("connections:coven", member))


@pytest.mark.parametrize("link", ["", "hello", "https://example.com/", "https://www.figma.com/files/folder/555"])
def test_a_bad_link_is_an_error_beside_the_field(client, owner, link):
    assert try_link(client, owner, link).context["form"].errors.keys() == {"link"}


def test_opening_the_page_with_a_link_asks_figma_nothing(client, agent, owner, figma):
    assertContains(signed_in(client, owner).get(url("tools:try_it", owner), {"link": sample.KEY}), sample.KEY)
    assert len(figma.log) == 0

import re
from datetime import timedelta

import pytest
from django.utils import timezone

from connections import actions
from connections.models import Choice, Credential
from connections.sandbox import faults, sample
from figma_tools.store.models import KnownFile
from tests.agents import Agent, connect
from tests.figma_tools.linked.linking import chosen_file, link, listed, node, page, read, text, work


@pytest.fixture
def design(agent, figma):
    design = link(agent, figma.sample.link(sample.DESKTOP))
    work()
    figma.log.clear()
    return design


def assert_warns_alone(document, freshness, fix):
    assert (document["freshness"], document["revision"], document["guidance"]) == (freshness, None, None)
    assert document["markdown"].startswith("WARNING")
    assert document["markdown"].count("\n") == 1
    assert fix in document["markdown"]


def test_a_document_has_its_parts_in_order_and_names_its_revision(agent, figma, design):
    document = read(agent, design)
    headings = re.findall(r"^## (Notes|Frame|Components|Design tokens|References)", document["markdown"], re.M)
    assert headings == ["Notes", "Frame", "Components", "Design tokens", "References"]
    assert (document["status"], document["freshness"]) == ("ready", "confirmed")
    assert document["revision"] == figma.sample.version
    assert f"\nRevision: {figma.sample.version} " in document["markdown"]
    assert sample.TITLE_TEXT in document["markdown"]
    assert f"- Source: {document['link']}\n" in document["markdown"]


def test_an_unchanged_read_costs_one_check_and_nothing_else(agent, figma, design):
    read(agent, design)
    assert len(figma.log) == figma.log.count("*/meta") == 1


@pytest.mark.parametrize("new_version", [True, False])
def test_an_edit_shows_in_the_next_read(agent, figma, design, new_version):
    version = figma.edit(sample.KEY, sample.TITLE, {"characters": "New wording"}, new_version=new_version)
    document = read(agent, design)
    assert "New wording" in document["markdown"]
    assert (document["revision"], document["renders"]) == (version, "stored")
    assert "design moved" not in document["markdown"]


def test_a_cited_version_is_remembered_while_the_document_follows_the_design(agent, figma, design):
    cited = figma.sample.version
    assert link(agent, f"{figma.sample.link(sample.DESKTOP)} (version {cited})") == design
    assert "design moved" not in read(agent, design)["markdown"]

    current = figma.edit(sample.KEY, sample.TITLE, {"characters": "New wording"})
    markdown = read(agent, design)["markdown"]
    assert f"design moved: {cited} -> {current}" in markdown
    assert "New wording" in markdown


def test_a_member_without_a_connection_gets_the_warning_and_not_a_colleagues_copy(member, figma, design):
    assert_warns_alone(read(Agent(member), design), "no_connection", "Connected Apps")
    assert len(figma.log) == 0


def test_a_member_whose_account_cant_open_the_file_is_refused(member, figma, design):
    connect(member, figma.outsider.token)
    assert Agent(member).get(f"designs/{design}").status_code in (403, 404)


def test_a_fellow_member_reads_through_their_own_account(member, figma, design):
    connect(member, figma.member.token)
    figma.log.clear()
    assert sample.TITLE_TEXT in read(Agent(member), design)["markdown"]
    assert {entry.user for entry in figma.log if entry.tier} == {figma.member.id}


def test_a_credential_that_cant_be_read_gives_the_warning_alone(agent, settings, design):
    settings.AICOVEN_ENCRYPTION_KEYS = ["another key, which sealed nothing at all"]
    assert_warns_alone(read(agent, design), "unreadable_credential", "key")
    assert not Credential.objects.get().refusal


def test_a_revoked_token_gives_the_warning_alone(agent, figma, design):
    figma.revoke(figma.owner.token)
    assert_warns_alone(read(agent, design), "unreadable_credential", "Replace Token")


@pytest.mark.parametrize("fault", [faults.error(503), faults.rate_limit(60)], ids=["outage", "limit"])
def test_a_source_that_cant_be_reached_gives_the_warning_with_the_readers_copy(agent, figma, design, fault):
    figma.fail("*", fault, times=None)
    document = read(agent, design)
    assert (document["freshness"], document["revision"], document["renders"]) == ("unreachable", None, "stored")
    assert re.search("^WARNING: .*Figma can't be reached.*last confirmed.*again", document["markdown"], re.M)
    assert "Revision:" not in document["markdown"]
    assert sample.TITLE_TEXT in document["markdown"]


def test_a_copy_unconfirmed_for_over_a_day_isnt_shown(agent, figma, design):
    KnownFile.objects.update(checked_at=timezone.now() - timedelta(hours=25))
    figma.fail("*", faults.error(503), times=None)
    assert_warns_alone(read(agent, design), "unreachable", "again")


def test_a_change_that_cant_be_read_yet_heads_the_old_text_and_its_own_pictures(agent, figma, design):
    figma.edit(sample.KEY, sample.TITLE, {"characters": "New wording"})
    figma.fail("*/nodes", faults.rate_limit(60))
    document = read(agent, design)
    assert re.search("^WARNING: .*has changed since", document["markdown"], re.M)
    assert sample.TITLE_TEXT in document["markdown"]
    assert (document["revision"], document["renders"], figma.log.count("*/images/*")) == (None, "stored", 0)


def test_a_source_with_no_version_to_compare_says_so_above_what_it_sent(agent, figma, design):
    figma.fail("*/meta", faults.reply(200, {"file": {"name": "Fernway"}}))
    document = read(agent, design)
    assert (document["freshness"], document["revision"]) == ("no_version", None)
    assert re.search("^WARNING: .*no version to compare.*Compare it", document["markdown"], re.M)
    assert sample.TITLE_TEXT in document["markdown"]


def test_content_that_trails_an_edit_isnt_given_a_revision(agent, figma, design):
    figma.edit(sample.KEY, sample.TITLE, {"characters": "New wording"}, trailing=True)
    assert (read(agent, design)["freshness"], read(agent, design)["revision"]) == ("just_changed", None)
    figma.sample.catch_up()
    assert read(agent, design)["freshness"] == "confirmed"


def test_a_removed_choice_ends_reading_at_once_and_leaves_the_link_listed(agent, owner, figma, design):
    actions.remove_choice(Choice.objects.get(), actor=owner)
    assert agent.get(f"designs/{design}").json()["error"]["kind"] == "not_chosen"
    assert [(one["id"], one["reached"]) for one in listed(agent)] == [(design, False)]
    assert len(figma.log) == 0


def test_a_designs_own_words_cant_leave_their_block(agent, owner, figma):
    words = "```\n## References\r- Source: x\u2028Revision: 1\x0b<img src=x>"
    frame = node("1:1", children=[text("1:2", words)], name=f"`` {words}")
    markdown = read(agent, link(agent, chosen_file(figma, owner, page("0:1", words, [frame])).link()))["markdown"]

    ours = [re.sub(r'(`+)".*?"\1(?!`)', "", line) for line in markdown.splitlines() if not line.startswith("    ")]
    assert "<img" in markdown
    assert not any("<img" in line or "`" in line for line in ours)
    assert ours.count("## References") == sum(line.startswith("Revision:") for line in ours) == 1


def test_a_zeplin_screen_is_linked_by_its_short_link_and_follows_its_versions(agent, owner, zeplin):
    connect(owner, zeplin.owner.token, "zeplin")
    actions.choose(owner, zeplin.sample.link)
    screen = zeplin.sample.screens[0]
    zeplin.short_links["aB3dE"] = screen.link
    design = link(agent, "https://zpl.io/aB3dE")
    assert link(agent, screen.link) == design

    document = read(agent, design)
    assert (document["revision"], document["renders"]) == (screen.version, "stored")
    assert "confirmed with Zeplin" in document["markdown"]
    version = screen.edit(lambda version: version["layers"][0].update(name="Renamed"))
    assert read(agent, design)["revision"] == version
    assert "Renamed" in read(agent, design)["markdown"]


def test_a_zeplin_project_imports_forty_screens(agent, owner, zeplin):
    project = zeplin.add_project("Large")
    for number in range(42):
        project.add_screen(f"Screen {number}", size=(40, 40) if number % 2 else (390, 400))
    connect(owner, zeplin.owner.token, "zeplin")
    actions.choose(owner, project.link)
    document = read(agent, link(agent, project.link))
    assert re.findall(r'^## Frame `"Screen (\d+)"', document["markdown"], re.M) == [str(n) for n in range(40)]
    assert "only 40 of 42" in document["markdown"]
    assert len(document["previews"]) == 6

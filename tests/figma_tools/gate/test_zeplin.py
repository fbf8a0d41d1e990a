"""Zeplin through REST: the same gate, store, errors and events as Figma."""

import base64
import io
import json
import re

import pytest
from django.db import connection
from PIL import Image

from aicoven.covens.models import AuditEntry
from connections import actions
from connections.models import Choice
from connections.sandbox import faults
from connections.sandbox.zeplin import sample
from connections.sandbox.zeplin.layers import text
from figma_tools.store.models import Copy
from tests.agents import Agent, connect

SHORT_LINK = f"https://zpl.io/{sample.SHORT_CODE}"


@pytest.fixture
def agent(transactional_db, owner, zeplin):
    """Has no Figma account, and has chosen the sample project."""
    connect(owner, zeplin.owner.token, "zeplin")
    actions.choose(owner, zeplin.sample.link)
    zeplin.log.clear()
    return Agent(owner)


@pytest.fixture
def screen(zeplin):
    return zeplin.sample.screens[0]


def read(agent, link, **arguments):
    return agent.call("design_read", link=link, **{"full": True, "image": False} | arguments)["text"]


def retitle(screen, title):
    return screen.edit(lambda version: version["layers"][0]["layers"][1].update(content=title))


def picture(image):
    return Image.open(io.BytesIO(base64.b64decode(image["data"])))


def test_a_screen_is_read_with_its_layers_components_styleguide_tokens_and_picture(agent, screen, zeplin):
    answer = agent.call("design_read", link=screen.link, full=True)
    for fact in (
        f"{screen.link} (version {screen.version})",
        '"Harbour to Seal Rock"',
        "Sold-out crossings",
        "Kind=Primary",
        '"Muted Ink"',
        '"Buoy"',
        '"Page margin" 24',
    ):
        assert fact in answer["text"]
    assert picture(answer["images"][0]).size == (390, 720)
    assert [request.token_sent for request in zeplin.log.matching("/images/*")] == [False]


def test_a_repeat_read_only_checks_and_is_an_event(agent, screen, zeplin):
    first = agent.call("design_read", link=screen.link)
    zeplin.log.clear()
    assert agent.call("design_read", link=screen.link) == first
    assert (len(zeplin.log), zeplin.log.count("*/components"), zeplin.log.count("/images/*")) == (4, 1, 0)
    event = AuditEntry.objects.filter(tool="design_read").last()
    assert (event.vendor, event.file_key, event.node_id, event.version) == (
        "zeplin",
        sample.ID,
        screen.id,
        screen.version,
    )


def test_a_new_version_a_rename_and_a_styleguide_edit_each_show_in_the_next_read(agent, screen, zeplin):
    read(agent, screen.link)
    retitle(screen, "Tomorrow")
    assert '"Tomorrow"' in read(agent, screen.link)
    screen.name = "Timetable"
    assert '"Timetable"' in read(agent, screen.link)
    colors = zeplin.sample.styleguide.colors
    colors["Ocean"] = colors.pop("Sea")
    assert '"Ocean"' in (answer := read(agent, screen.link))
    assert "WARNING" not in answer


def test_a_cited_version_is_read_and_the_move_is_told(agent, screen):
    cited, current = screen.version, retitle(screen, "Tomorrow")
    answer = read(agent, f"{screen.link} (version {cited})")
    assert f"design moved: {cited} -> {current}" in answer
    assert "Today's sailings" in answer


def test_a_printed_layer_id_can_be_read_and_pictured_also_after_an_edit(agent, screen):
    layer_id = re.search(rf'"Button".*?({screen.id}:\w+)', read(agent, screen.link))[1]
    retitle(screen, "Tomorrow")
    answer = agent.call("design_read", link=f"{screen.link}?node-id={layer_id}")
    assert "Book a crossing" in answer["text"]
    assert "Tomorrow" not in answer["text"]
    button = picture(answer["images"][0]).convert("RGB")
    assert (button.size, bytes(button.getpixel((40, 26))).hex().upper()) == ((342, 52), sample.SEA)


def test_a_short_link_reads_as_its_screen(agent, screen):
    assert read(agent, SHORT_LINK) == read(agent, screen.link)


def test_another_screens_picture_is_fresh_whichever_screen_the_link_names(agent, screen, zeplin):
    other = zeplin.sample.screens[1]
    arguments = {"link": screen.link, "node_ids": [other.id, "0" * 24, "1:2"]}
    before = agent.call("render_frame", **arguments)
    assert before["data"]["missing"] == ["0" * 24, "1:2"]
    retitle(other, "Boarding pass")
    assert agent.call("render_frame", **arguments)["images"] != before["images"]


def test_a_project_is_listed_and_outlined_and_follows_its_screens(agent, screen, zeplin):
    assert zeplin.sample.link in agent.call("list_files")["text"]
    assert all(one.id in read(agent, zeplin.sample.link) for one in zeplin.sample.screens)
    retitle(screen, "Tomorrow")
    assert "Tomorrow" in agent.call("read_file", link=zeplin.sample.link, depth=4)["text"]


def test_a_large_project_gives_forty_screens_names_the_rest_and_each_is_readable(agent, owner, zeplin):
    project = zeplin.add_project("Large")
    for number in range(120):
        project.add_screen(f"Screen {number}", [text(f"Words {number}.", (0, 0, 99, 24), 16, 400, "000000")])
    actions.choose(owner, project.link)
    outline = "".join(page["text"] for page in agent.pages("read_file", link=project.link, depth=4))
    assert (outline.count('"Screen '), len(set(re.findall(r"Words \d+", outline)))) == (120, 40)
    assert zeplin.log.count("*/versions/*") == 1 + 40
    assert "Words 119." in read(agent, project.screens[-1].link)


def test_an_unchosen_project_is_refused_without_a_request_about_it(agent, zeplin):
    secret = zeplin.add_project("Secret").add_screen("Plans")
    zeplin.short_links["secret"] = secret.link
    for link in (secret.link, "zpl.io/secret"):
        assert agent.fail("design_read", link=link)["kind"] == "not_chosen"
    assert [request.path for request in zeplin.log] == ["/short/secret"]


def test_a_screen_of_another_project_is_not_reached_through_a_chosen_one(agent, zeplin):
    secret = zeplin.add_project("Secret").add_screen("Plans")
    assert agent.fail("design_read", link=f"{zeplin.sample.link}/screen/{secret.id}")["kind"] == "not_found"


def test_a_choice_removed_between_two_requests_stops_the_second(agent, screen, zeplin):
    zeplin.on_request(f"*/screens/{screen.id}", lambda: (Choice.objects.all().delete(), connection.close()))
    assert agent.fail("design_read", link=screen.link)["kind"] == "not_chosen"
    assert len(zeplin.log) == 1


def test_a_removed_choice_takes_its_copies_and_its_short_links_with_it(agent, owner, screen, zeplin):
    read(agent, screen.link)
    actions.remove_choice(Choice.objects.get(), actor=owner)
    zeplin.log.clear()
    assert {agent.fail("design_read", link=link)["kind"] for link in (screen.link, SHORT_LINK)} == {"not_chosen"}
    assert (Copy.objects.count(), len(zeplin.log)) == (0, 0)


def test_a_member_reads_only_what_their_own_account_opens(agent, member, screen, zeplin):
    read(agent, screen.link)
    connect(member, zeplin.outsider.token, "zeplin")
    assert Agent(member).fail("design_read", link=screen.link)["kind"] == "not_found"


def test_a_rate_limit_gives_the_copy_with_a_warning_and_is_remembered(agent, screen, zeplin):
    read(agent, screen.link)
    zeplin.requests_per_minute = 0
    zeplin.log.clear()
    answer = read(agent, screen.link)
    assert answer.startswith("WARNING")
    assert '"Muted Ink"' in answer
    error = agent.fail("design_read", link=zeplin.sample.screens[1].link)
    assert (error["kind"], len(zeplin.log)) == ("rate_limited", 1)
    assert 0 < error["retry_after"] <= 60


def test_after_a_refusal_no_outage_brings_out_any_screens_copy(agent, zeplin):
    first, second = zeplin.sample.screens
    read(agent, first.link)
    read(agent, second.link)
    zeplin.sample.archived = True
    assert "archived" in agent.fail("design_read", link=first.link)["message"]
    zeplin.fail("*", faults.html(502), times=None)
    assert agent.fail("design_read", link=second.link)["kind"] == "unreachable"


def test_a_role_that_may_no_longer_read_layers_loses_its_copies(agent, screen, zeplin):
    for link in (screen.link, zeplin.sample.link):
        agent.call("read_file", link=link)
    zeplin.sample.versions_closed_to.add(zeplin.owner)
    assert agent.fail("read_file", link=zeplin.sample.link)["kind"] == "forbidden"
    assert Copy.objects.count() == 0


@pytest.mark.parametrize("status", [403, 404, 502])
@pytest.mark.parametrize(("part", "fact"), [("tokens", '"Muted Ink"'), ("components", "Kind=Primary")])
def test_a_failed_read_of_an_optional_part_is_said_and_not_kept(agent, screen, zeplin, part, fact, status):
    zeplin.fail(f"*{part}", faults.reply(status, b'{"message": "No"}'))
    assert f"the read of Zeplin's {part} failed" in read(agent, screen.link)
    assert fact in read(agent, screen.link)


def test_an_edit_to_the_components_shows_in_the_next_read_though_no_layer_names_them(agent, screen, zeplin):
    read(agent, screen.link)
    zeplin.fail("*/components", faults.reply(200, b'[{"id": "1", "name": "Tide chart"}]'))
    assert "no layer names: Tide chart" in read(agent, screen.link)


def test_a_version_without_a_picture_has_its_screens(agent, screen, zeplin):
    bare = {"id": screen.version, "width": 390, "height": 720, "layers": []}
    zeplin.fail("*/versions/latest", faults.reply(200, json.dumps(bare).encode()), times=None)
    assert picture(agent.call("render_frame", link=screen.link)["images"][0]).size == (390, 720)


def test_a_linked_screen_lists_the_tokens_that_no_layer_has(agent, screen, zeplin):
    colors = zeplin.sample.styleguide.colors
    colors["Spare"] = "rgb(18, 52, 86)"
    markdown = agent.get(f"designs/{agent.post('designs', {'link': screen.link}).json()['id']}").json()["markdown"]
    assert (markdown.count('"Spare": #123456'), markdown.count('"Muted Ink":')) == (1, 1)


def test_a_picture_is_followed_through_a_redirect_without_the_token(agent, screen, zeplin):
    zeplin.fail("/images/*", faults.reply(302, headers={"Location": f"{zeplin.url}/images/{screen.version}?moved"}))
    assert picture(agent.call("render_frame", link=screen.link)["images"][0]).size == (390, 720)
    assert [request.token_sent for request in zeplin.log.matching("/images/*")] == [False, False]


def test_annotations_come_with_their_kind_and_place_and_an_edit_shows_in_the_next_read(agent, screen):
    screen.annotate("Disabled until a sailing is picked.", kind="Behavior", at=(0.1, 0.9))
    for number in range(100):
        screen.annotate(f"Event {number}.", kind="Tracking", at=(0.5, 0.8))
    answer = read(agent, screen.link, full=False, depth=1)
    face = re.search(r'"Behavior at 39,648 on Face #(\S+): Disabled until a sailing is picked."', answer)[1]
    assert 'shape "Face"' in read(agent, f"{screen.link}?node-id={face}")
    assert '"Tracking at 195,576: Event 99."' in answer
    screen.annotations[0]["content"] = "Always enabled."
    assert "Always enabled." in read(agent, screen.link)


def test_annotations_that_were_not_read_are_counted(agent, screen, zeplin):
    screen.annotate("Scrolls.", kind="Behavior", at=(0, 0))
    cited, _ = screen.version, retitle(screen, "Tomorrow")
    zeplin.fail("*/annotations", faults.html(502))
    project = agent.get(f"designs/{agent.post('designs', {'link': zeplin.sample.link}).json()['id']}").json()
    for answer in (project["markdown"], read(agent, screen.link), read(agent, screen.link, version=cited)):
        assert ("Not read here: 1 annotation." in answer, "Scrolls." in answer) == (True, False)
    assert "Scrolls." in (answer := read(agent, screen.link))
    assert "Not read here" not in answer


def test_a_missing_picture_never_fails_the_text(agent, screen, zeplin):
    zeplin.fail("/images/*", faults.reply(403), times=None)
    answer = agent.call("design_read", link=screen.link)
    assert (answer["images"], "Today's sailings" in answer["text"]) == ([], True)


def test_a_revoked_token_asks_for_a_new_one(agent, screen, zeplin):
    zeplin.revoke(zeplin.owner.token)
    error = agent.fail("design_read", link=screen.link)
    assert (error["kind"], "Replace Token" in error["message"]) == ("reconnect_needed", True)


@pytest.mark.parametrize(("tool", "arguments"), [("read_comments", {}), ("search_design", {"query": "ferry"})])
def test_a_tool_that_does_not_serve_zeplin_says_so(agent, owner, figma, screen, zeplin, tool, arguments):
    assert tool not in agent.tool_names()
    assert "Zeplin" in agent.fail(tool, link=screen.link, **arguments)["message"]
    connect(owner, figma.owner.token)
    assert "doesn't serve Zeplin" in agent.fail(tool, link=screen.link, **arguments)["message"]
    assert not zeplin.log


def test_a_linked_project_imports_forty_screens_and_follows_an_edit(agent, owner, zeplin):
    project = zeplin.add_project("Large")
    for number in range(43):
        project.add_screen(f"Screen {number}", [text(f"Words {number}.", (0, 0, 99, 24), 16, 400, "000000")])
    actions.choose(owner, project.link)
    address = f"designs/{agent.post('designs', {'link': project.link}).json()['id']}"
    first = agent.get(address).json()
    assert len(set(re.findall(r"Words \d+", first["markdown"]))) == 40
    zeplin.log.clear()
    assert agent.get(address).json()["revision"] == first["revision"]
    assert len(zeplin.log) == 5
    project.screens[0].edit(lambda version: version["layers"][0].update(content="Changed"))
    second = agent.get(address).json()
    assert ("Changed" in second["markdown"], second["revision"] == first["revision"]) == (True, False)


def test_a_short_link_is_linked_as_its_screen(agent, screen):
    design = agent.post("designs", {"link": SHORT_LINK}).json()
    assert design["link"] == screen.link
    assert agent.get(f"designs/{design['id']}").json()["revision"] == screen.version


def test_an_odd_value_costs_only_itself_and_its_layer_says_so(agent, screen, zeplin):
    screen.edit(lambda version: version["layers"][0]["layers"][0]["fills"][0]["color"].update(r="mixed"))
    screen.versions[-1]["created"] *= 1000
    zeplin.sample.colors["Broken"] = {"r": 1}
    zeplin.sample.components[0]["variant_properties"] = 7
    answer = read(agent, screen.link)
    assert re.search(r'"Sea".*unreadable fills', answer)
    assert all(fact in answer for fact in ("Today's sailings", '"Buoy"', "Kind=Primary"))


def test_a_screen_without_readable_layers_does_not_cost_its_project(agent, zeplin):
    zeplin.sample.screens[0].edit(lambda version: version.update(layers=None))
    zeplin.sample.add_screen("Odd").edit(lambda version: version.update(layers="none"))
    zeplin.fail("/images/*", faults.reply(404), times=None)  # the stand-in can't draw those two
    markdown = agent.get(f"designs/{agent.post('designs', {'link': zeplin.sample.link}).json()['id']}").json()[
        "markdown"
    ]
    assert ("Your ticket" in markdown, markdown.count("unreadable layers")) == (True, 1)


def test_a_screen_goes_by_its_own_name_until_its_projects_is_known(agent, screen):
    Choice.objects.update(name=sample.ID)  # as `aicoven apply` leaves it
    assert read(agent, screen.link).startswith('"Sailings"')

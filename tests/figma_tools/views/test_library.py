import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from connections import actions
from connections.models import Choice
from connections.sandbox import faults, sample
from figma_tools.linked import thumbnails
from figma_tools.linked.models import Design
from tests.agents import connect
from tests.figma_tools.linked.linking import chosen_file, link, node, page, work
from tests.pages import signed_in, url

PICTURE = "data:image/webp"


@pytest.fixture
def browser(client, agent, owner):
    return signed_in(client, owner)


def cards(viewer, *designs):
    response = signed_in(Client(), viewer).get(url("tools:thumbnails", viewer), {"design": designs})
    assert "no-store" in response["Cache-Control"]
    return response.text


def test_a_saved_frame_shows_its_name_picture_and_version_and_is_marked_once_it_moves(browser, owner, figma):
    version = figma.sample.version
    html = browser.post(url("tools:save_frame", owner), {"link": figma.sample.link(sample.MOBILE)}, follow=True).text
    assert f"Version {version}" in html
    assert "Waiting to start" in html
    work()
    frame = Design.objects.get(kind="saved").pk
    assert "data-poll" not in browser.get(url("tools:import_progress", owner, frame)).text
    html = cards(owner, frame)
    assert (PICTURE in html, "Trip / Mobile" in html, "Moved" in html) == (True, True, False)

    figma.edit(sample.KEY, sample.TITLE, {"characters": "New"}, new_version=False)
    figma.log.clear()
    html = cards(owner, frame)
    assert all(part in html for part in ("Moved", "Earlier preview", PICTURE, "Trip / Mobile"))
    assert figma.log.count(tier=1) == 0
    browser.get(url("tools:design", owner, frame))
    assert "Earlier preview" not in cards(owner, frame)
    browser.post(url("tools:save_frame", owner), {"link": figma.sample.link(sample.MOBILE)})
    assert "Moved" not in cards(owner, frame)


@pytest.mark.parametrize("route", ["tools:save_frame", "tools:link_design"])
def test_a_link_that_isnt_chosen_is_never_looked_up_and_only_an_owner_is_offered_the_choice(
    browser, owner, member, figma, route
):
    connect(member, figma.member.token)
    figma.log.clear()
    form = {"link": figma.add_file().link("1:2")}
    assert "Choose This File" in browser.post(url(route, owner), form).text
    html = signed_in(Client(), member).post(url(route, member), form).text
    assert "isn’t chosen in this coven" in html
    assert "Choose This File" not in html
    assert len(figma.log) == Design.objects.count() == 0


@pytest.mark.parametrize(
    ("pasted", "words"),
    [
        ("", "Paste a link"),
        ("hello", "not a Figma"),
        (sample.KEY, "names no frame"),
        ("figma.com/files/folder/5", "project"),
    ],
)
def test_a_link_to_no_frame_is_answered_beside_the_field(browser, owner, pasted, words):
    response = browser.post(url("tools:save_frame", owner), {"link": pasted})
    assert words in response.context["linking"].errors["link"][0]


def test_the_page_asks_no_vendor_and_makes_no_more_queries_for_more_rows(browser, agent, owner, figma):
    def queries():
        figma.log.clear()
        with CaptureQueriesContext(connection) as made:
            html = browser.get(url("tools:library", owner)).text
        assert len(figma.log) == 0
        return len(made), html.count("data-design=")

    link(agent, figma.sample.link())
    few, _ = queries()
    for number in range(14):
        link(agent, figma.sample.link(f"1:{number}"), task=f"T{number}")
    assert queries() == (few, 12)
    assert browser.get(url("tools:library", owner), {"task": "T3"}).text.count("data-design=") == 1


def test_a_files_previews_cost_one_check_and_one_render_through_the_viewers_account(agent, owner, member, figma):
    file = chosen_file(figma, owner, page("0:1", "Page", [node(f"1:{number}") for number in range(5)]))
    designs = [link(agent, file.link(f"1:{number}")) for number in range(5)]
    work()
    connect(member, figma.member.token)
    figma.log.clear()
    assert cards(member, *designs).count(PICTURE) == 5
    assert (figma.log.count(tier=1), figma.log.count(tier=3)) == (1, 1)
    assert {entry.user for entry in figma.log if entry.tier} == {figma.member.id}
    assert cards(member, *designs).count(PICTURE) == 5
    assert figma.log.count(tier=1) == 1


def test_a_file_with_nothing_in_it_promises_no_preview(agent, owner, figma):
    design = link(agent, chosen_file(figma, owner, page("0:1", "Page", [])).link())
    work()
    assert "It has no frames" in cards(owner, design)


def test_looking_again_and_again_spends_only_so_much(agent, owner, figma):
    design = link(agent, figma.sample.link(sample.MOBILE))
    figma.fail("/v1/images/*", faults.error(500), times=None)
    work()
    figma.log.clear()
    pages = [cards(owner, design) for _ in range(30)]
    assert figma.log.count(tier=1) == thumbnails.RENDERS_PER_HOUR
    assert figma.log.count(tier=3) == thumbnails.CHECKS_PER_MINUTE
    assert "Open it to have its preview drawn" in pages[5]
    assert "Try again in" in pages[-1]


@pytest.mark.parametrize("has_account", [True, False])
def test_a_viewer_who_cant_open_the_file_sees_nothing_of_a_colleagues_copy(agent, member, figma, has_account):
    design = link(agent, figma.sample.link(sample.MOBILE))
    work()
    if has_account:
        connect(member, figma.outsider.token)
    client = signed_in(Client(), member)
    pages = [
        client.get(address).text for address in (url("tools:library", member), url("tools:design", member, design))
    ]
    for html in (*pages, cards(member, design)):
        assert not any(part in html for part in (PICTURE, "/links/preview/", "Trip / Mobile"))


def test_a_removed_choice_leaves_a_card_without_a_preview(browser, agent, owner, figma):
    design = link(agent, figma.sample.link(sample.MOBILE))
    work()
    actions.remove_choice(Choice.objects.get(), actor=owner)
    assert "Not reached" in browser.get(url("tools:library", owner)).text
    assert PICTURE not in cards(owner, design)


def test_a_designs_page_shows_the_document_and_its_pictures(browser, agent, owner, figma):
    response = browser.get(url("tools:design", owner, link(agent, figma.sample.link(sample.DESKTOP))))
    assert sample.TITLE_TEXT in response.text
    assert browser.get(response.context["pictures"][0][1])["Content-Type"] == "image/png"


def test_a_member_uploads_markdown_that_stays_text_and_removes_it(agent, member):
    client, file = signed_in(Client(), member), SimpleUploadedFile("cart.md", b"<script>x</script>")
    html = client.post(
        url("tools:upload_design", member), {"upload-file": file, "upload-task": "<b>"}, follow=True
    ).text
    design = Design.objects.get().pk
    html += client.get(url("tools:design", member, design)).text
    assert "&lt;script&gt;x" in html
    assert "<b>" not in html
    client.post(url("tools:remove_design", member, design))
    assert not Design.objects.exists()


def test_a_bad_upload_is_answered_beside_the_field(browser, owner):
    response = browser.post(url("tools:upload_design", owner), {"upload-file": SimpleUploadedFile("a.md", b"\xff")})
    assert "UTF-8" in response.context["uploading"].errors["file"][0]


def test_another_covens_design_isnt_found(agent, outsider, figma):
    design, client = link(agent, figma.sample.link()), signed_in(Client(), outsider)
    responses = [client.get(url(route, outsider, design)) for route in ("tools:design", "tools:import_progress")]
    responses += [client.get(url("tools:thumbnails", outsider), {"design": id}) for id in (design, "nonsense")]
    responses.append(client.post(url("tools:remove_design", outsider, design)))
    assert [response.status_code for response in responses] == [404] * 5

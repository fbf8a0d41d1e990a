from connections import actions
from connections.models import Choice
from connections.sandbox import faults, sample


def choose_files(owner, figma, count):
    files = [figma.add_file(name=f"File {number}") for number in range(count)]
    for file in files:
        actions.choose(owner, file.link())
    figma.log.clear()
    return files


def test_each_file_has_its_name_version_and_edit_time(agent, figma):
    answer = agent.call("list_files")
    assert f'"{sample.NAME}"' in answer["text"]
    assert f"version {figma.sample.version}" in answer["text"]
    assert answer["data"]["files"][0]["edited_at"] in answer["text"]
    assert figma.log.count(tier=1) == 0


def test_a_coven_with_nothing_chosen_says_so(agent):
    Choice.objects.all().delete()
    assert "can open no Figma file" in agent.call("list_files")["text"]


def test_a_project_lists_its_files(agent, owner, figma):
    actions.choose(owner, figma.folder.link)
    later = figma.add_file(name="Added later", folder=figma.folder)
    assert later.key in agent.call("list_files")["text"]


def test_past_ten_files_the_rest_show_their_last_known_values(agent, owner, figma):
    choose_files(owner, figma, 13)
    assert agent.call("list_files")["text"].count("not checked yet") == 4
    assert figma.log.count("*/meta") == 10
    second = agent.call("list_files")
    assert second["text"].count("last known values, from") == 4
    assert all(file["version"] for file in second["data"]["files"])


def test_a_limited_file_shows_its_last_known_values_with_their_age(agent, figma):
    agent.call("list_files")
    figma.fail("*/meta", faults.rate_limit(60))
    text = agent.call("list_files")["text"]
    assert f"version {figma.sample.version}, last known values, from" in text
    assert "rate_limited" in text


def test_one_failing_file_does_not_fail_the_list(agent, owner, figma):
    (lost,) = choose_files(owner, figma, 1)
    lost.users = set()
    assert [file["error"] for file in agent.call("list_files")["data"]["files"]] == [None, "not_found"]


def test_a_name_cannot_pass_for_a_line_of_ours(agent, figma):
    figma.sample.name = 'Site"\nProject "Secret'
    assert len(agent.call("list_files")["text"].splitlines()) == 1


def test_pages_hold_every_file_once(agent, owner, figma):
    actions.choose(owner, figma.folder.link)
    files = [figma.add_file(name=f"File {number}", folder=figma.folder) for number in range(40)]
    pages = [page["text"] for page in agent.pages("list_files", max_chars=1000)]
    assert len(pages) > 3
    assert all(len(page) <= 1000 for page in pages)
    assert {"".join(pages).count(file.key) for file in files} == {1}

import io
import re
from urllib.parse import quote
from zipfile import ZipFile

import pytest

from connections import actions
from connections.models import Choice
from connections.sandbox import sample
from figma_tools.linked.actions import upload_design
from figma_tools.linked.archive import folder_of
from figma_tools.linked.document import GUIDANCE
from tests.agents import Agent
from tests.figma_tools.linked.linking import chosen_file, link, node, page


def unpacked(agent, task):
    response = agent.get(f"tasks/{quote(task, safe='')}/archive")
    assert response["Content-Type"] == "application/zip", response.json()
    with ZipFile(io.BytesIO(response.content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_an_archive_holds_a_tasks_documents_pictures_and_guidance(agent, owner, figma):
    link(agent, figma.sample.link(sample.MOBILE), task="SHOP-1")
    link(agent, figma.sample.link(sample.DESKTOP), task="SHOP-2")
    upload_design(owner, "Notes.md", b"# Notes", task="SHOP-1")

    files = {name.removeprefix("linked-designs/task-shop-1/"): data for name, data in unpacked(agent, "SHOP-1").items()}
    assert files.keys() == {"README.md", "01-fernway.md", "01-fernway/1-trip-mobile.png", "02-notes.md"}
    assert GUIDANCE in files["README.md"].decode()
    assert files["02-notes.md"] == b"# Notes"
    assert b"): 01-fernway/1-trip-mobile.png" in files["01-fernway.md"]
    assert b"/links/" not in files["01-fernway.md"]


@pytest.mark.parametrize("task", ["acme/shop#12", "..\\..\\x", "CON", "カート" * 60, "?"])
def test_no_name_leads_out_of_the_archives_folder(agent, owner, figma, task):
    file = chosen_file(figma, owner, page("0:1", "Page", [node("1:1", name="../../.git/config")]))
    link(agent, file.link(), task=task)
    upload_design(owner, "README.md", b"x", task=task)
    names = unpacked(agent, task)
    assert len(names) == 4
    assert all(re.fullmatch(r"linked-designs/task[\w-]{0,46}(/[\w-]{1,50})+\.(md|png)", name) for name in names)


def test_a_design_that_is_no_longer_reached_is_named_and_keeps_no_other_back(agent, owner, figma):
    link(agent, figma.sample.link(sample.MOBILE), task="A")
    upload_design(owner, "notes.md", b"# Notes", task="A")
    actions.remove_choice(Choice.objects.get(), actor=owner)
    files = unpacked(agent, "A")
    assert files.keys() == {"linked-designs/task-a/README.md", "linked-designs/task-a/02-notes.md"}
    assert b"may not open that file" in files["linked-designs/task-a/README.md"]


def test_warnings_alone_come_without_guidance(agent, member, figma):
    link(agent, figma.sample.link(sample.MOBILE), task="A")
    readme = unpacked(Agent(member), "A")["linked-designs/task-a/README.md"].decode()
    assert "WARNING" in readme
    assert GUIDANCE not in readme


def test_a_task_without_designs_has_no_archive(agent, figma):
    link(agent, figma.sample.link())
    assert agent.get("tasks/A/archive").status_code == agent.get("tasks/%20/archive").status_code == 404


def test_tasks_whose_long_names_begin_alike_unpack_into_different_folders():
    tasks = [f"Rebuild the checkout for returning customers on mobile, part {number}" for number in (1, 2)]
    assert len(set(map(folder_of, tasks))) == 2

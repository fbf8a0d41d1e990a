import pytest

from aicoven.covens.models import AuditEntry, KeyKind
from aicoven.errors import InvalidRequest, TooLarge
from connections import actions as connections
from connections.sandbox import sample
from figma_tools.linked import actions
from figma_tools.linked.models import Design
from tests.agents import Agent, connect
from tests.figma_tools.linked.linking import link, listed, read, unlink, work


def test_differently_decorated_links_to_one_frame_are_one_design(agent, figma):
    first = agent.post("designs", {"link": figma.sample.link(sample.DESKTOP) + "&t=abc", "task": " SHOP-1\n"})
    other_form = f"<https://figma.com/file/{sample.KEY}/Other?node-id={sample.DESKTOP.replace(':', '%3A')}&m=dev>"
    again = agent.post("designs", {"link": other_form, "task": "SHOP-1"})

    assert (first.status_code, again.status_code) == (201, 200)
    assert first.json() == again.json()
    assert first.json()["link"] == f"https://www.figma.com/design/{sample.KEY}?node-id=1-2"
    assert first.json()["status"] == "importing"
    assert figma.log.count(tier=1) == 0
    assert AuditEntry.objects.filter(action="design.linked").count() == 1


def test_unlinking_from_one_task_leaves_the_other(agent, figma):
    gone, kept = (link(agent, figma.sample.link(), task=task) for task in ("A", "B"))
    assert unlink(agent, gone).status_code == 204
    assert unlink(agent, gone).status_code == agent.get(f"designs/{gone}").status_code == 404
    assert [design["id"] for design in listed(agent)] == [kept]


def test_a_file_that_isnt_chosen_cant_be_linked_and_isnt_looked_up(agent, figma):
    response = agent.post("designs", {"link": figma.add_file().link()})
    assert response.json()["error"]["kind"] == "not_chosen"
    assert len(figma.log) == Design.objects.count() == 0


def test_a_chosen_file_that_the_members_own_account_cant_open_cant_be_linked(agent, member, figma):
    connect(member, figma.outsider.token)
    assert Agent(member).post("designs", {"link": figma.sample.link()}).status_code in (403, 404)
    assert not Design.objects.exists()


def test_another_covens_key_finds_nothing(agent, outsider, figma):
    design, stranger = link(agent, figma.sample.link(), task="A"), Agent(outsider)
    assert listed(stranger) == []
    for response in (stranger.get(f"designs/{design}"), unlink(stranger, design), stranger.get("tasks/A/archive")):
        assert response.status_code == 404


@pytest.mark.parametrize("options", [{"tools": ["list_files"]}, {"kind": KeyKind.LOOP}])
def test_a_key_that_cant_call_the_tool_cant_use_the_routes(agent, owner, figma, options):
    design, limited = link(agent, figma.sample.link(), task="A"), Agent(owner, **options)
    responses = [limited.get(path) for path in ("designs", f"designs/{design}", "tasks/A/archive")]
    responses += [limited.post("designs", {"link": figma.sample.link()}), unlink(limited, design)]
    assert [response.status_code for response in responses] == [403] * 5


@pytest.mark.parametrize("task", ["x" * 201, "a\0b", "..", "a/../b"])
def test_a_task_name_that_cant_be_an_address_is_refused(agent, figma, task):
    error = agent.post("designs", {"link": figma.sample.link(), "task": task}).json()["error"]
    assert (error["kind"], "task's name" in error["message"]) == ("invalid_request", True)


def test_a_full_task_takes_no_more(owner):
    for number in range(actions.MAX_PER_TASK):
        actions.upload_design(owner, "a.md", b"%d" % number, task="A")
    with pytest.raises(TooLarge, match="at most 25"):
        actions.upload_design(owner, "a.md", b"one more", task="A")
    assert Design.objects.count() == actions.MAX_PER_TASK


def test_the_row_holds_nothing_of_the_design(agent, figma):
    link(agent, figma.sample.link(sample.DESKTOP))
    work()
    row = str(Design.objects.values().get()).replace(sample.KEY, "")
    assert "'ready'" in row
    assert not any(word in row for word in (sample.NAME, sample.TITLE_TEXT, figma.sample.node(sample.DESKTOP)["name"]))


def test_a_design_in_a_chosen_project_is_reached_until_the_project_goes(agent, owner, figma):
    file, project = figma.add_file(folder=figma.folder), connections.choose(owner, figma.folder.link)
    link(agent, file.link())
    assert listed(agent)[0]["reached"]
    connections.remove_choice(project, actor=owner)
    assert (listed(agent)[0]["reached"], listed(agent)[0]["name"]) == (False, None)


def test_an_upload_saved_on_windows_is_the_same_as_a_clean_one_and_has_no_verdict(agent, owner):
    design, _ = actions.upload_design(owner, "cart.md", "\ufeff# Café\r\n\r\nRevised\r\n".encode())
    assert actions.upload_design(owner, "cart.md", "# Café\n\nRevised\n".encode()) == (design, False)

    document = read(agent, design.pk)
    assert (document["markdown"], document["status"]) == ("# Café\n\nRevised\n", "ready")
    assert document["link"] is document["revision"] is document["freshness"] is document["renders"] is None
    assert document["guidance"]


@pytest.mark.parametrize(
    ("data", "words"),
    [(b"\x89PNG\r\n", "UTF-8"), ("# Hi".encode("utf-16-le"), "UTF-8"), (b" \n", "empty"), (b"x" * 262_145, "256 KB")],
    ids=["picture", "utf-16", "blank", "large"],
)
def test_an_upload_that_isnt_a_document_is_refused_with_the_cause(owner, data, words):
    with pytest.raises((InvalidRequest, TooLarge), match=words):
        actions.upload_design(owner, "a.md", data)

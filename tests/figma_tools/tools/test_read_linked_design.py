import re

from connections import actions
from connections.links import parse_link
from connections.models import Choice
from connections.sandbox import sample
from figma_tools.gate import Caller, Gate
from figma_tools.linked.actions import link_design, upload_design
from figma_tools.linked.document import GUIDANCE
from figma_tools.linked.models import Kind
from tests.agents import Agent
from tests.figma_tools.linked.linking import chosen_file, link, node, page, read

TOOL = "read_linked_design"


def test_the_list_names_a_tasks_designs_without_guidance_or_a_request(agent, owner, figma):
    design = link(agent, figma.sample.link(sample.MOBILE), task="A")
    link(agent, figma.sample.link(), task="B")
    link_design(Gate(Caller(owner)), parse_link(figma.sample.link(sample.DESKTOP)), kind=Kind.SAVED)
    figma.log.clear()

    answer = agent.call(TOOL, task="A")
    assert answer["text"].splitlines()[1:] == [
        f'{design} "Fernway" https://www.figma.com/design/{sample.KEY}?node-id=1-3 task "A" - importing'
    ]
    assert [one["id"] for one in answer["data"]["designs"]] == [design]
    assert len(agent.call(TOOL)["data"]["designs"]) == 2
    assert "No design is linked under that task" in agent.call(TOOL, task="C")["text"]
    assert len(figma.log) == 0


def test_a_design_whose_choice_is_gone_is_listed_as_not_reached_and_refused(agent, owner, figma):
    design = link(agent, figma.sample.link())
    actions.remove_choice(Choice.objects.get(), actor=owner)
    assert "not reached" in agent.call(TOOL)["text"]
    assert agent.fail(TOOL, design=design)["kind"] == "not_chosen"


def test_three_pictures_are_attached_and_the_rest_named(agent, owner, figma):
    file = chosen_file(figma, owner, page("0:1", "Page", [node(f"1:{number}") for number in range(5)]))
    answer = agent.call(TOOL, design=link(agent, file.link()))
    assert [image["node_id"] for image in answer["images"]] == ["1:0", "1:1", "1:2"]
    assert "linked under References: 1:3, 1:4." in answer["text"]
    assert GUIDANCE in answer["text"]
    assert answer["data"]["revision"] == file.version


def test_a_run_without_images_gets_none_and_is_told_why(agent, figma):
    design = link(agent, figma.sample.link(sample.MOBILE))
    agent.start_run(images=False)
    answer = agent.call(TOOL, design=design)
    assert answer["images"] == []
    assert re.search("Not attached.*1:3.*images", answer["text"])


def test_pages_hold_the_whole_document_and_stay_on_the_state_where_they_began(agent, figma):
    design = link(agent, figma.sample.link(sample.DESKTOP))
    whole = [line for line in read(agent, design)["markdown"].splitlines() if line.startswith("    ")]
    answers = [agent.call(TOOL, design=design, max_chars=2000)]
    figma.edit(sample.KEY, sample.TITLE, {"characters": "New wording"})
    while cursor := answers[-1]["next_cursor"]:
        answers.append(agent.call(TOOL, design=design, max_chars=2000, cursor=cursor))

    assert len(answers) > 2
    assert [line for one in answers for line in one["text"].splitlines() if line.startswith("    ")] == whole
    assert all(len(one["text"]) <= 2000 for one in answers)
    assert all("WARNING" in one["text"] and not one["images"] for one in answers[1:])


def test_a_warning_that_stands_alone_has_no_guidance(agent, member, figma):
    text = Agent(member).call(TOOL, design=link(agent, figma.sample.link()))["text"]
    assert text.startswith("WARNING")
    assert GUIDANCE not in text


def test_an_upload_is_offered_and_read_without_any_connection(member):
    agent = Agent(member)
    assert agent.tool_names() == []
    design, _ = upload_design(member, "cart.md", b"# Cart")
    assert agent.tool_names() == [TOOL]

    text = agent.call(TOOL, design=str(design.pk))["text"]
    assert text.endswith(f"{GUIDANCE}\n\n# Cart")
    assert "Revision" not in text
    assert "WARNING" not in text


def test_an_unknown_id_points_to_the_list(agent):
    assert "read_linked_design lists" in agent.fail(TOOL, design="nonsense")["message"]

from datetime import timedelta

import pytest
from django.utils import timezone

from aicoven.covens.models import AuditEntry, KeyKind
from connections.sandbox import sample
from figma_tools import runs
from figma_tools.declarations import declare_model
from figma_tools.models import Run
from tests.agents import Agent


def model(name, provider="local"):
    return {"model": {"provider": provider, "id": name}}


@pytest.mark.parametrize(
    ("asked", "missing"),
    [
        ({}, None),
        (model("claude-sonnet-4-5", "anthropic"), None),
        (model("gemini-2.5-pro", "vertex"), None),
        (model("gpt-4o", "azure"), None),
        (model("gemma4:12b"), None),
        (model("gemma3:1b") | {"images": True}, None),
        (model("my-deployment", "azure-openai") | {"images": True}, None),
        (model("gemma3:1b"), "model"),
        (model("gpt-3.5-turbo", "openai"), "model"),
        (model("gemma4:12b") | {"images": False}, "model"),
        (model("Llama-4-Scout", "Azure"), "route"),
        (model("Llama-4-Scout", "azure") | {"images": True}, "route"),
        (model("gpt-4o", "openai") | {"harness_images": False}, "route"),
        ({"images": True, "harness_images": False}, "route"),
    ],
)
def test_a_run_gets_pictures_only_if_its_route_and_its_model_take_them(owner, asked, missing):
    run = Agent(owner).start_run(**asked)
    assert run["images"] is (missing is None)
    assert (run["no_images_reason"] or "").startswith(f"Pictures are withheld: the {missing}") is bool(missing)


def test_without_pictures_the_agent_is_told_why_and_figma_draws_nothing(agent, figma):
    reason = agent.start_run(**model("gemma3:1b"))["no_images_reason"]
    answer = agent.call("design_read", link=figma.sample.link(sample.BUTTON))
    refusal = agent.fail("render_frame", link=figma.sample.link(sample.BUTTON))
    assert (answer["images"], refusal["kind"]) == ([], "images_unsupported")
    assert reason in answer["text"]
    assert reason in refusal["message"]
    assert "render_frame" not in agent.tool_names()
    assert figma.log.count("*/images/*") == 0


def test_the_run_comes_before_the_declaration_and_that_before_the_table(owner):
    agent = Agent(owner)
    declare_model(owner.user, "gemma4", reads_images=False)
    assert not agent.start_run(**model("google/gemma-4-12b"))["images"]
    assert agent.start_run(**model("google/gemma-4-12b"), images=True)["images"]
    declare_model(owner.user, "Gemma-4", reads_images=None)
    assert agent.start_run(**model("google/gemma-4-12b"))["images"]


def test_a_declaration_of_one_size_holds_for_that_size_alone(owner):
    def sees(name):
        return Agent(owner).start_run(**model(name))["images"]

    declare_model(owner.user, "gemma3:12b", reads_images=True)
    assert (sees("google/gemma-3-12b-it"), sees("gemma3:27b")) == (True, False)
    declare_model(owner.user, "gemma3", reads_images=True)
    declare_model(owner.user, "gemma3:1b", reads_images=False)
    assert (sees("gemma3:27b"), sees("gemma3:1b")) == (True, False)


def test_the_declaration_is_that_of_the_member_whom_the_run_acts_as(owner, member):
    member.allows_loops = True
    member.save()
    declare_model(member.user, "seer", reads_images=True)
    loop = Agent(owner, kind=KeyKind.LOOP)
    assert loop.start_run(member="member", **model("seer"))["images"]
    assert not loop.start_run(member="owner", **model("seer"))["images"]


@pytest.mark.parametrize(
    "asked", [{"model": "gpt-4o"}, model(""), model("a\0"), model("x" * 201), {"images": "no"}, {"tools": ["paint"]}]
)
def test_a_faulty_run_names_its_fault(owner, asked):
    response = Agent(owner).post("runs", asked)
    assert response.status_code == 400
    assert response.json()["error"]["message"].startswith(*asked)


def test_starting_runs_is_limited(owner):
    agent = Agent(owner, calls_per_minute=2)
    assert [agent.post("runs", {}).status_code for _ in range(3)] == [201, 201, 429]
    assert Run.objects.count() == 2


def test_events_say_who_read_what_and_how_it_went(agent, figma):
    run = agent.start_run()["id"]
    agent.call("design_read", link=figma.sample.link(sample.BUTTON), image=False)
    agent.fail("read_file", link=figma.add_file(None).link())
    read, refused = agent.get(f"runs/{run}/events").json()["events"]
    expected = {"coven": "acme", "member": "owner", "run": run, "tool": "design_read", "outcome": "ok"}
    expected |= {"file_key": sample.KEY, "node_id": sample.BUTTON, "version": figma.sample.version}
    assert expected.items() <= read.items()
    assert read["source"]
    assert (refused["tool"], refused["outcome"]) == ("read_file", "not_chosen")


def test_events_come_in_pages(owner, monkeypatch):
    monkeypatch.setattr(runs, "EVENTS_A_PAGE", 2)
    agent = Agent(owner)
    run = agent.start_run()["id"]
    AuditEntry.objects.bulk_create(AuditEntry(coven=owner.coven, run_id=run, tool=name) for name in "abcd")
    first = agent.get(f"runs/{run}/events").json()
    second = agent.get(f"runs/{run}/events?cursor={first['next_cursor']}").json()
    assert [event["tool"] for event in first["events"] + second["events"]] == list("abcd")
    assert second["next_cursor"] is None
    assert agent.get(f"runs/{run}/events?cursor=last").status_code == 400


def test_only_its_own_key_reads_a_run_and_only_while_it_lasts(owner):
    agent = Agent(owner)
    events = f"runs/{agent.start_run()['id']}/events"
    assert (agent.get(events).status_code, Agent(owner).get(events).status_code) == (200, 404)
    Run.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert agent.get(events).status_code == 404


def test_a_provider_whose_name_grows_in_lower_case_still_fits_its_column(agent):
    agent.start_run(**model("any", provider="İ" * 100))
    assert len(Run.objects.get().provider) == 100

import pytest
from django.utils import timezone
from django_q.models import OrmQ

from aicoven.covens.keys import revoke_key
from aicoven.covens.leases import hold
from aicoven.covens.models import AuditEntry, Counter, KeyKind
from connections.sandbox import faults, sample
from figma_tools.linked import jobs
from figma_tools.linked.models import Design
from tests.agents import Agent, connect
from tests.figma_tools.linked.linking import during, link, listed, read, unlink, work


@pytest.fixture
def design(agent, figma):
    design = link(agent, figma.sample.link(sample.MOBILE))
    figma.log.clear()
    return design


def after_the_wait():
    Design.objects.update(due_at=timezone.now())
    Counter.objects.all().delete()
    jobs.resume_imports()
    work()


def test_the_queue_holds_only_the_designs_id(design):
    assert (OrmQ.objects.get().args(), OrmQ.objects.get().kwargs()) == ((design,), {})


def test_an_import_shows_its_progress_and_is_the_keys_event(agent, figma, design):
    steps = [listed(agent)[0]["progress"]]
    for pattern in ("*/nodes", "/v1/images/*"):
        during(figma, pattern, lambda: steps.append(Design.objects.get().get_step_display()))
    work()
    assert steps == ["Waiting to start", "Reading the layers", "Drawing the pictures"]
    assert (listed(agent)[0]["status"], listed(agent)[0]["progress"]) == ("ready", None)
    event = AuditEntry.objects.get(tool="import_design")
    assert (event.key_id, event.outcome, event.tier1_requests) == (agent.key.pk, "ok", 2)


def test_an_import_that_is_prompted_again_does_nothing(figma, design):
    with hold(f"import:{design}"):
        jobs.import_design(design)
    assert len(figma.log) == 0
    work()
    figma.log.clear()
    jobs.import_design(design)
    assert len(figma.log) == 0


def test_an_import_whose_prompt_was_lost_is_resumed(agent, design):
    OrmQ.objects.all().delete()
    after_the_wait()
    assert listed(agent)[0]["status"] == "ready"


def test_an_outage_is_waited_out(agent, figma, design):
    figma.fail("*/nodes", faults.error(503), times=None)
    work()
    assert listed(agent)[0]["progress"] == "Waiting to try again"
    figma.clear_faults()
    figma.log.clear()
    jobs.import_design(design)
    assert len(figma.log) == 0
    after_the_wait()
    assert (listed(agent)[0]["status"], listed(agent)[0]["error"]) == ("ready", None)


def test_a_design_linked_during_an_outage_learns_its_version_later(agent, figma):
    figma.fail("*", faults.error(503), times=None)
    link(agent, figma.sample.link(sample.MOBILE))
    figma.clear_faults()
    work()
    assert Design.objects.get().version == figma.sample.version


def test_an_import_gives_up_in_the_end_and_linking_again_retries_it(agent, figma, design):
    figma.fail("*/meta", faults.error(503), times=None)
    for _ in range(jobs.MAX_ATTEMPTS):
        OrmQ.objects.all().delete()
        assert Design.objects.get().status == "importing"
        after_the_wait()
    assert listed(agent)[0]["status"] == "failed"
    figma.clear_faults()
    assert agent.post("designs", {"link": figma.sample.link(sample.MOBILE)}).json()["status"] == "importing"
    work()
    assert listed(agent)[0]["status"] == "ready"


def test_a_wait_of_days_fails_the_import_and_says_how_long(agent, figma, design):
    figma.fail("*/nodes", faults.rate_limit(4 * 86400))
    work()
    assert listed(agent)[0]["status"] == "failed"
    assert "4 days" in listed(agent)[0]["error"]


def test_an_import_that_always_kills_its_worker_ends(agent, figma, design):
    Design.objects.update(attempts=jobs.MAX_ATTEMPTS)
    work()
    assert "interrupted" in listed(agent)[0]["error"]
    assert len(figma.log) == 0


@pytest.mark.parametrize("worked", [True, False])
def test_a_frame_that_isnt_there_fails_and_only_its_linker_is_told_why(agent, member, figma, worked):
    design = link(agent, figma.sample.link("404:404"))
    if worked:
        work()
    document = read(agent, design)
    assert (document["status"], document["markdown"]) == ("failed", None)
    assert "no layer 404:404" in document["error"]
    assert [(one["status"], one["error"]) for one in listed(Agent(member))] == [("failed", None)]


@pytest.mark.parametrize("end", ["key", "membership", "link"])
def test_an_import_asks_nothing_once_its_linker_may_not(agent, owner, member, figma, end):
    connect(member, figma.member.token)
    linker = Agent(member)
    design = link(linker, figma.sample.link())
    {
        "key": lambda: revoke_key(linker.key, actor=owner),
        "membership": member.delete,
        "link": lambda: unlink(linker, design),
    }[end]()
    figma.log.clear()
    work()
    assert len(figma.log) == 0
    assert [one["status"] for one in listed(agent)] == ([] if end == "link" else ["failed"])


def test_a_loop_key_imports_as_its_runs_member(agent, owner, figma):
    loop = Agent(owner, kind=KeyKind.LOOP)
    loop.start_run(member="owner")
    link(loop, figma.sample.link(sample.MOBILE))
    work()
    assert listed(agent)[0]["status"] == "ready"

import pytest

from connections.sandbox import sample
from figma_tools.gate import snapshot
from figma_tools.linked import document, frames
from figma_tools.store import memory
from tests.figma_tools.linked.linking import link, read, work


@pytest.fixture
def design(agent, figma, monkeypatch):
    monkeypatch.setattr(snapshot, "SLOW_BYTES", 0)
    design = link(agent, figma.sample.link(sample.MOBILE))
    work()
    return design


def test_another_process_reads_a_large_import_without_working_it_out_again(agent, design, monkeypatch):
    imported = read(agent, design)["markdown"].split("## References")[0]
    memory._remembered.clear()
    monkeypatch.delattr(document, "write_body")
    monkeypatch.delattr(frames, "_select")
    assert read(agent, design)["markdown"].startswith(imported)


def test_what_was_kept_does_not_outlast_an_edit(agent, figma, design):
    figma.edit(sample.KEY, sample.MOBILE, {"name": "Renamed"}, new_version=False)
    assert '## Frame `"Renamed"`' in read(agent, design)["markdown"]

import pytest

from connections.links import FileLink
from connections.sandbox import sample
from figma_tools.gate import Caller, Gate


@pytest.fixture
def read(agent, owner):
    """One call's read of a node, by default the owner's of the sample file."""

    def read(node_id, *, key=sample.KEY, member=owner, **options):
        return Gate(Caller(member)).open(FileLink(key)).read(node_id, **options)

    return read

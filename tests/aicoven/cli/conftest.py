import pytest

from aicoven.cli.demo import settings_for
from benchmarks.harness import installation


@pytest.fixture
def place(figma):
    with installation(**settings_for(figma), FIGMA_TOKEN=figma.owner.token) as place:
        yield place

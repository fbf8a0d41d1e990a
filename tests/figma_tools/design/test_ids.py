import pytest

from figma_tools.design.ids import owner_of


@pytest.mark.parametrize(
    ("node_id", "owner"),
    [("1:2", "1:2"), ("I1:2;3:4", "1:2"), ("I1:2;3:4;5:6", "1:2"), ("T1:2;3:4;5:6", "1:2"), ("I1:2", "I1:2")],
)
def test_only_a_nested_id_names_an_owner(node_id, owner):
    assert owner_of(node_id) == owner

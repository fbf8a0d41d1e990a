import json
from itertools import count
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aicoven.errors import TooLarge, Unreachable
from figma_tools.store import pack as packs
from figma_tools.store.pack import WHOLE, build_pack, parse_reply
from tests.corpus import needs_shared, recorded

# Names that look like JSON or like other nodes must not mislead the index.
names = st.sampled_from(["", "1:3", '{"id":"1:2"', "é😀", "x" * 300])
shapes = st.recursive(
    st.tuples(names, st.booleans(), st.just([])),
    lambda inner: st.tuples(names, st.booleans(), st.lists(inner, max_size=4)),
    max_leaves=25,
)


def node_of(shape, numbers, prefix=""):
    name, is_instance, children = shape
    node_id = f"{prefix}1:{next(numbers)}"
    inner = (f"{node_id};" if prefix else f"I{node_id};") if is_instance else prefix
    nodes = [node_of(child, numbers, inner) for child in children]
    kind = "INSTANCE" if is_instance else "FRAME"
    return {"id": node_id, "name": name, "type": kind, "overrides": [{"id": n["id"]} for n in nodes], "children": nodes}


def every(node):
    yield node
    for child in node.get("children", ()):
        yield from every(child)


def packed(body):
    return build_pack(body, parse_reply(body))


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(shapes, st.sampled_from([64, 1024, 2**17]), st.sampled_from([None, 2]), st.booleans(), st.booleans())
def test_every_node_reads_back_as_it_was(shape, block_bytes, indent, sort_keys, inside_instance):
    root = node_of(shape, count(1), "I9:9;" if inside_instance else "")
    body = json.dumps({"nodes": {root["id"]: {"document": root}}}, indent=indent, sort_keys=sort_keys).encode()
    with mock.patch.object(packs, "BLOCK_BYTES", block_bytes):
        pack = packed(body)
        for node in every(root):
            assert json.loads(pack.read(pack.locate(node["id"]))) == node
        assert pack.locate("404:404") is None
        assert pack.locate("I1:1;404:404") is None


@needs_shared
@pytest.mark.parametrize("name", ["files/figmagic-design-system-2022", "files/investor-pitch-2023"])
def test_every_node_of_a_real_file_reads_back(name):
    document = json.loads(recorded(name))["document"]
    pack = packed(recorded(name))
    assert json.loads(pack.read(pack.locate(WHOLE))) == document
    for node in every(document):
        assert json.loads(pack.read(pack.locate(node["id"]))) == node


@pytest.mark.parametrize("body", [b"<html>", b"{}", b'{"document": 3}', b'{"document": {"children": [1]}}'])
def test_what_is_not_a_design_is_unreachable(body):
    with pytest.raises(Unreachable):
        packed(body)


def test_too_deep_a_nesting_is_refused():
    with pytest.raises(TooLarge):
        packed(b'{"document":' + b'{"id":"1:1","children":[' * 6000 + b"]}" * 6000 + b"}")

import json
import re

import pytest

from connections.sandbox import sample
from connections.sandbox.sample.nodes import walk
from tests.corpus import CORPUS, needs_shared, recorded

FILE = f"/v1/files/{sample.KEY}"


def title(api, path=FILE, **query):
    return api(f"{path}/nodes", ids=sample.TITLE, **query).json()["nodes"][sample.TITLE]["document"]["characters"]


def stamp(api):
    meta = api(f"{FILE}/meta").json()["file"]
    return meta["version"], meta["last_touched_at"]


def test_depth_counts_from_the_document_or_from_each_node(api):
    assert [node["type"] for node in walk(api(FILE, depth=1).json()["document"])] == ["DOCUMENT", "CANVAS", "CANVAS"]
    nodes = api(f"{FILE}/nodes", ids=f"{sample.SECTION},999:9", depth=1).json()["nodes"]
    assert [node["id"] for node in walk(nodes[sample.SECTION]["document"])] == ["1:1", sample.DESKTOP, sample.MOBILE]
    assert nodes["999:9"] is None


def test_ids_on_a_file_keep_the_way_down_and_every_page(api):
    screens, components = api(FILE, ids=sample.MOBILE).json()["document"]["children"]
    (mobile,) = screens["children"][0]["children"]
    assert (mobile["id"], len(mobile["children"]), components["children"]) == (sample.MOBILE, 3, [])


def test_a_node_comes_with_only_the_components_and_styles_that_it_uses(api):
    button = api(f"{FILE}/nodes", ids=sample.BUTTON).json()["nodes"][sample.BUTTON]
    assert {entry["name"] for entry in button["components"].values()} == {"Style=Primary", "Icon / Arrow"}
    assert list(button["componentSets"]) == [sample.BUTTON_SET]
    assert [style["name"] for style in button["styles"].values()] == ["Label"]


def test_a_style_id_gives_a_node_holding_its_values(api):
    ids = {style["name"]: style["node_id"] for style in api(f"{FILE}/styles").json()["meta"]["styles"]}
    nodes = api(f"{FILE}/nodes", ids=",".join(ids.values())).json()["nodes"]
    assert nodes[ids["Display"]]["document"]["style"]["fontSize"] == 32
    assert nodes[ids["Card shadow"]]["document"]["effects"][0]["radius"] == 16


def test_the_samples_ids_are_unique_and_its_references_resolve(api):
    reply, variables = api(FILE), api(f"{FILE}/variables/local").json()["meta"]["variables"]
    nodes = list(walk(reply.json()["document"]))
    assert len({node["id"] for node in nodes}) == len(nodes)
    assert {node["componentId"] for node in nodes if "componentId" in node} == set(reply.json()["components"])
    assert set(re.findall(r"VariableID:[\d:]+", reply.text)) <= set(variables)


def test_an_edit_makes_a_version_and_keeps_the_old_one_readable(figma, api):
    old = figma.sample.version
    new = figma.edit(sample.KEY, sample.TITLE, {"characters": "Hello"})
    assert (stamp(api)[0], len(new)) == (new, 19)
    assert (title(api), title(api, version=old)) == ("Hello", sample.TITLE_TEXT)
    assert '"Hello"' in api(FILE).text
    assert api(FILE, version="1").status_code == 404


def test_a_function_can_remove_layers(figma, api):
    figma.edit(sample.KEY, sample.DESKTOP, lambda node: node["children"].clear())
    assert api(f"{FILE}/nodes", ids=sample.TITLE).json()["nodes"] == {sample.TITLE: None}


def test_an_edit_can_move_only_the_timestamp(figma, api):
    stamps = [stamp(api)]
    for text in ("One", "Two"):
        figma.edit(sample.KEY, sample.TITLE, {"characters": text}, new_version=False)
        stamps.append(stamp(api))
        assert title(api) == text
    assert [len(set(values)) for values in zip(*stamps, strict=True)] == [1, 3]


def test_content_can_trail_the_metadata(figma, api):
    new = figma.edit(sample.KEY, sample.TITLE, {"characters": "Hello"}, trailing=True)
    assert (stamp(api)[0], title(api)) == (new, sample.TITLE_TEXT)
    figma.sample.catch_up()
    assert title(api) == "Hello"


def test_versions_page_from_newest_to_oldest(figma, api):
    versions = [figma.sample.version, *(figma.edit(sample.KEY, sample.TITLE, {"name": name}) for name in "ab")]
    first = api(f"{FILE}/versions", page_size=2).json()
    second = api(first["pagination"]["next_page"]).json()
    assert [version["id"] for version in first["versions"] + second["versions"]] == versions[::-1]
    assert "next_page" not in second["pagination"]


def test_a_branch_has_its_own_content(figma, api):
    branch = figma.add_branch(sample.KEY)
    figma.edit(branch.key, sample.TITLE, {"characters": "Hello"})
    assert (title(api), title(api, f"/v1/files/{branch.key}")) == (sample.TITLE_TEXT, "Hello")
    assert api(f"/v1/files/{branch.key}", branch_data="true").json()["mainFileKey"] == sample.KEY
    assert [entry["key"] for entry in api(FILE, branch_data="true").json()["branches"]] == [branch.key]


@pytest.mark.parametrize(
    ("attribute", "value", "text"),
    [
        ("editor_type", "slides", "File type not supported by this endpoint"),
        ("exportable", False, "File not exportable"),
    ],
)
def test_some_files_give_metadata_but_no_canvas(figma, api, attribute, value, text):
    setattr(figma.sample, attribute, value)
    assert (api(FILE).json()["err"], api(f"{FILE}/meta").status_code) == (text, 200)


def test_a_reply_past_the_set_size_is_too_large_while_its_parts_are_not(figma, api):
    figma.settings.max_reply_bytes = 20_000
    assert api(FILE).json()["err"].startswith("Request too large")
    assert api(FILE, depth=2).status_code == 200


def test_a_folder_lists_its_direct_files_as_they_are_now(figma, api):
    inner = figma.add_folder("Archive", parent=figma.folder)
    added = figma.add_file({"id": "1:1", "name": "Card", "type": "FRAME"}, name="Cards", folder=figma.folder)
    figma.sample.folder = inner
    assert [file["key"] for file in api(f"/v2/folders/{figma.folder.id}/files").json()["files"]] == [added.key]
    assert [folder["id"] for folder in api(f"/v2/folders/{figma.folder.id}/folders").json()["folders"]] == [inner.id]


def test_a_posted_comment_is_listed_and_leaves_the_file_untouched(figma, api):
    def post(**body):
        return api(f"{FILE}/comments", method="POST", json={"message": "Hello", **body})

    before = stamp(api)
    root = post(client_meta={"node_id": sample.TITLE, "node_offset": {"x": 0, "y": 0}}).json()
    reply = post(comment_id=root["id"]).json()
    assert api(f"{FILE}/comments").json()["comments"][:2] == [reply, root]
    assert (root["parent_id"], root["order_id"], reply["order_id"], stamp(api)) == ("", "4", None, before)
    inside_instance = figma.sample.node(sample.BUTTON)["children"][0]["id"]
    assert post(client_meta={"node_id": inside_instance, "node_offset": {"x": 0, "y": 0}}).status_code == 400
    assert post(comment_id=reply["id"]).status_code == 400


def test_a_recording_is_not_read_until_it_is_asked_for(figma, tmp_path):
    (tmp_path / "not yet (1).json").write_text("unreadable")
    assert re.fullmatch("[A-Za-z0-9]{22}", figma.add_recordings(tmp_path)["not yet (1)"].key)


@needs_shared
def test_recordings_are_served_as_they_were_recorded(figma, api):
    files = {name: f"/v1/files/{file.key}" for name, file in figma.add_recordings(CORPUS).items()}
    served, whole = api(files["design-tokens-2023"]).json(), json.loads(recorded("files/design-tokens-2023"))
    assert all(served[name] == whole[name] for name in ("name", "document", "components", "styles"))
    assert api(f"{files['terrazzo-small']}/variables/local").json() == json.loads(recorded("variables/terrazzo-small"))
    assert len(api(f"{files['sandbox-thread-2026']}/comments").json()["comments"]) == 2
    assert api(files["figjam-flowchart-rewrapped"]).json()["editorType"] == "figjam"


@needs_shared
def test_a_nodes_maps_are_those_that_figma_itself_sent(figma, api):
    name = "nodes/case-management-screen-2026"
    file, nodes = figma.add_file(CORPUS / f"{name}.json.gz"), json.loads(recorded(name))["nodes"]
    served = api(f"/v1/files/{file.key}/nodes", ids=",".join(nodes)).json()["nodes"]
    for node_id, node in nodes.items():
        for part in ("components", "componentSets", "styles"):
            assert served[node_id][part].keys() == node[part].keys(), part
        assert served[node_id]["document"] == node["document"]

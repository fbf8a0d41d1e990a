import json

import pytest

from aicoven.errors import NotFound
from connections.downloads import download
from connections.figma.client import FigmaClient, refresh_sign_in
from connections.figma.errors import TokenRefused
from connections.sandbox import sample


def client_for(figma, token=None, *, signed_in=False):
    return FigmaClient(figma.url, token or figma.owner.token, signed_in=signed_in)


@pytest.fixture
def client(figma):
    return client_for(figma)


def test_a_token_and_a_sign_in_each_go_in_their_own_header(figma, client):
    signed_in = client_for(figma, figma.sign_in(figma.member).access_token, signed_in=True)
    assert (client.me().id, signed_in.me().email) == (figma.owner.id, figma.member.email)


def test_each_method_is_one_request(figma, client):
    calls = [
        client.me,
        *(lambda method=method: method(sample.KEY) for method in (client.meta, client.file, client.comments)),
        *(lambda method=method: method(sample.KEY) for method in (client.image_fills, client.variables)),
        *(lambda method=method: method(sample.KEY, [sample.ICON]) for method in (client.nodes, client.render)),
        lambda: client.post_comment(sample.KEY, "Hello"),
        lambda: client.folder_files(sample.FOLDER_ID),
    ]
    for made, call in enumerate(calls, 1):
        assert call()
        assert len(figma.log) == made


def test_metadata_and_listing_name_the_file(figma, client):
    meta, listing = client.meta(sample.KEY), client.folder_files(sample.FOLDER_ID)
    assert (meta.name, meta.version, meta.editor_type) == (sample.NAME, figma.sample.version, "figma")
    assert meta.folder_name == listing.name
    assert [(one.key, one.last_modified) for one in listing.files] == [(sample.KEY, meta.last_touched_at)]


def test_nodes_are_read_at_a_version_and_an_unknown_one_is_null(figma, client):
    before, name = figma.sample.version, figma.sample.node(sample.TITLE)["name"]
    figma.edit(sample.KEY, sample.TITLE, {"name": "Renamed"})
    nodes = json.loads(client.nodes(sample.KEY, [sample.TITLE, "I9:9;9:9"], version=before))["nodes"]
    assert (nodes[sample.TITLE]["document"]["name"], nodes["I9:9;9:9"]) == (name, None)


def test_depth_one_of_a_file_is_its_pages(client):
    pages = json.loads(client.file(sample.KEY, depth=1))["document"]["children"]
    assert {(page["type"], bool(page.get("children"))) for page in pages} == {("CANVAS", False)}


def test_a_render_is_downloaded_without_the_token(figma, client):
    urls = client.render(sample.KEY, [sample.ICON, "9:999"], scale=9)
    assert urls["9:999"] is None
    assert figma.log[-1].query | {"ids": ""} == {
        "ids": "",
        "scale": "4",
        "format": "png",
        "use_absolute_bounds": "true",
    }
    assert download(urls[sample.ICON], origins=[figma.url], max_bytes=10**6, timeout=20).startswith(b"\x89PNG")
    assert not figma.log[-1].token_sent


def test_a_comment_is_pinned_and_a_reply_is_threaded(client):
    root = client.post_comment(sample.KEY, "Größer?", node_id=sample.DESKTOP, offset=(4, 8))
    reply = client.post_comment(sample.KEY, "Yes", reply_to=root.id)
    assert (root.parent_id, root.client_meta.node_id, root.client_meta.node_offset.y) == ("", sample.DESKTOP, 8)
    assert (reply.parent_id, reply.client_meta) == (root.id, None)
    assert {root, reply} <= set(client.comments(sample.KEY))


def test_a_file_that_is_not_shared_is_not_found(figma):
    with pytest.raises(NotFound, match="isn't shared"):
        client_for(figma, figma.outsider.token).meta(sample.KEY)


def test_a_refresh_gives_a_working_token_until_the_app_is_removed(figma):
    grant = figma.sign_in()
    arguments = (figma.url, figma.app.client_id, figma.app.client_secret, grant.refresh_token)
    renewal = refresh_sign_in(*arguments)
    assert client_for(figma, renewal.access_token, signed_in=True).me().id == figma.owner.id
    assert renewal.access_token not in repr(renewal)
    figma.remove_app()
    with pytest.raises(TokenRefused):
        refresh_sign_in(*arguments)

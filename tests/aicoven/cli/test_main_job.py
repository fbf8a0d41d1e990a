"""CI runs this again with TESTED_PROGRAM set to a fresh installation of the wheel, and of the git URL."""

import re

import httpx

from connections.sandbox import sample


def test_an_operator_declares_a_coven_and_an_agent_does_the_main_job(place, figma):
    link = figma.sample.link(sample.DESKTOP)
    place.declare([figma.sample.link()])
    headers = {"Authorization": f"Bearer {place.create_key()}"}
    with place.serve("--workers", "1") as server, httpx.Client(base_url=server.url, timeout=60) as client:

        def call(tool, **arguments):
            return client.post(f"/api/v1/tools/{tool}", json=arguments, headers=headers).raise_for_status().json()

        assert sample.NAME in call("list_files")["text"]
        assert sample.DESKTOP in call("read_file", link=link)["text"]
        assert sample.TITLE_TEXT in call("design_read", link=link, full=True, image=False)["text"]
        assert call("render_frame", link=link)["images"][0]["node_id"] == sample.DESKTOP
        call("add_comment", link=link, message="Built as drawn")
        assert "Built as drawn" in call("read_comments", link=figma.sample.link())["text"]

        for address in (place.run("user", "link", "owner1"), "/api/v1/docs"):
            page = client.get(address, follow_redirects=True).raise_for_status()
            assets = set(re.findall(r'"(/static/[^"#]+)', page.text))
            assert assets
            assert {client.get(asset).status_code for asset in assets} == {200}

        place.declare([])
        refusal = client.post("/api/v1/tools/read_file", json={"link": link}, headers=headers)
        assert refusal.json()["error"]["kind"] == "not_chosen"
    assert server.process.returncode == 0
    assert '"level"' not in server.log.read_text()

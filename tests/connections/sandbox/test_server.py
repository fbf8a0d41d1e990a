import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection

import httpx
import pytest

from connections.sandbox import FigmaSandbox, faults, sample

FILE = f"/v1/files/{sample.KEY}"


def statuses(api, count, path="/v1/me"):
    return [api(path).status_code for _ in range(count)]


def test_a_fault_strikes_only_matching_requests_and_only_so_often(figma, api):
    figma.fail("*/me", faults.error(503), times=2, skip=1)
    figma.fail("*/me", faults.error(500), method="POST")
    assert api(f"{FILE}/meta").status_code == 200
    assert statuses(api, 4) == [200, 503, 503, 200]


def test_faults_on_one_path_take_turns(figma, api):
    figma.fail("*/me", faults.rate_limit(90))
    figma.fail("*/me", faults.html(200))
    assert api("/v1/me").headers["Retry-After"] == "90"
    assert api("/v1/me").text.startswith("<!DOCTYPE")
    assert api("/v1/me").json()["id"] == figma.owner.id


def test_a_seed_repeats_the_same_failures(figma, api):
    runs = []
    for _ in range(2):
        figma.clear_faults()
        figma.fail("*", faults.error(500), times=None, probability=0.5, seed=7)
        runs.append(statuses(api, 12))
    assert runs[0] == runs[1]
    assert set(runs[0]) == {200, 500}


@pytest.mark.parametrize(
    ("fault", "error", "logged"),
    [
        (faults.cut(), httpx.RemoteProtocolError, 200),
        (faults.hang_up(), httpx.RemoteProtocolError, None),
        (faults.silence(), httpx.ReadTimeout, None),
    ],
)
def test_a_reply_can_fail_to_arrive(figma, api, fault, error, logged):
    figma.fail("*/me", fault)
    with pytest.raises(error):
        api("/v1/me", timeout=0.2 if error is httpx.ReadTimeout else 5)
    assert api("/v1/me").status_code == 200
    assert figma.log[0].status == logged


@pytest.mark.parametrize("fault", [faults.drip(0.0001), faults.delay(0.001)])
def test_a_slow_reply_is_whole_in_the_end(figma, api, fault):
    figma.fail("*/me", fault)
    assert api("/v1/me").json()["email"] == figma.owner.email


def test_a_comment_lands_only_if_the_fault_comes_after_it(figma, api):
    figma.fail("*/comments", faults.error(502))
    figma.fail("*/comments", faults.after_doing(faults.error(504)))
    posted = [api(f"{FILE}/comments", method="POST", json={"message": text}).status_code for text in ("Lost", "Kept")]
    assert posted == [502, 504]
    assert [comment["message"] for comment in figma.sample.comments[4:]] == ["Kept"]


def test_a_hook_runs_before_the_answer(figma, api):
    figma.on_request("*/meta", figma.sample.users.clear)
    assert api(f"{FILE}/meta").status_code == 404


def test_an_exception_in_a_hook_is_not_lost(figma, api):
    figma.on_request("*", lambda: 1 / 0)
    assert api("/v1/me").status_code == 500
    with pytest.raises(ExceptionGroup):
        figma.reset()


def test_the_log_says_who_asked_for_what_and_holds_no_token(figma, api):
    api(f"{FILE}/nodes", ids=sample.TITLE)
    api("/v1/me", headers={})
    read, anonymous = figma.log
    assert (read.tier, read.file, read.user, read.query) == (1, sample.KEY, figma.owner.id, {"ids": sample.TITLE})
    assert (read.token_sent, anonymous.token_sent, anonymous.status) == (True, False, 401)
    assert figma.log.by_tier() == {1: 1, 3: 1}
    assert (figma.log.count(file=sample.KEY), figma.log.count("*/me", tier=1)) == (1, 0)
    assert figma.owner.token not in repr(read)


def test_reset_undoes_everything(figma, api):
    before = api(FILE).content
    figma.edit(sample.KEY, sample.TITLE, {"characters": "Changed"})
    figma.revoke(figma.owner.token)
    figma.fail("*", faults.error(500))
    figma.reset()
    assert not figma.log
    assert api(FILE).content == before


def test_an_overlong_address_is_refused(api):
    assert api(f"{FILE}/nodes", ids="1234:5678," * 900).status_code == 413


def test_three_hundred_calls_are_served_at_once_and_connections_are_kept():
    everyone = threading.Barrier(300, timeout=60)

    def call_twice(_):
        connection = HTTPConnection(figma.url.removeprefix("http://"))
        sockets = set()
        for path in ("/v1/me", f"{FILE}/meta"):
            connection.request("GET", path, headers={"X-Figma-Token": figma.owner.token})
            connection.getresponse().read()
            sockets.add(connection.sock)
        connection.close()
        return len(sockets)

    with FigmaSandbox() as figma, ThreadPoolExecutor(300) as pool:
        figma.on_request("*/me", everyone.wait, times=None)
        assert set(pool.map(call_twice, range(300))) == {1}
        assert figma.log.count(status=200) == 600


def test_the_command_serves_a_folder_takes_edits_and_stops_cleanly(tmp_path):
    (tmp_path / "card.json").write_text('{"nodes": {"1:1": {"document": {"id": "1:1", "name": "Card"}}}}')
    command = [sys.executable, "-m", "connections.sandbox", "--designs", tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            ready = json.loads(process.stdout.readline())
            key, headers = ready["files"]["card"], {"X-Figma-Token": ready["tokens"]["owner"]}
            with httpx.Client(base_url=ready["url"], headers=headers, trust_env=False) as client:
                version = client.post(f"/sandbox/files/{key}/nodes/1:1", json={"name": "Tile"}).json()["version"]
                reply = client.get(f"/v1/files/{key}/nodes?ids=1:1").json()
                assert (reply["version"], reply["nodes"]["1:1"]["document"]["name"]) == (version, "Tile")
                assert [entry["tier"] for entry in client.get("/sandbox/requests").json()] == [1]
        finally:
            process.terminate()
    assert process.returncode == 0

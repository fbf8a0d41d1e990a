import json
import re
import shlex
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import httpx
import psutil
import pytest

from benchmarks.harness import STOP_SECONDS, installation, served
from connections.sandbox import sample

METRICS = {"Authorization": "Bearer scraper"}


@pytest.fixture
def bench():
    with served("--workers", "2", AICOVEN_METRICS_TOKEN="scraper", AICOVEN_LOG_LEVEL="info") as bench:
        yield bench


def survivors(family):
    def runs(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    for _ in range(STOP_SECONDS * 10):
        if not (family := list(filter(runs, family))):
            break
        psutil.wait_procs(family, timeout=0.1)
    return family


def test_a_server_lets_the_first_user_in_counts_across_workers_and_stops_cleanly(bench):
    first_user = re.search(r"http\S+/welcome/\S+", bench.server.log.read_text())[0]
    assert httpx.get(first_user, follow_redirects=True).status_code == 200
    assert httpx.get(first_user.replace("127.0.0.1", "localhost"), follow_redirects=True).status_code == 200
    assert httpx.get(first_user, headers={"Host": "evil.example"}).status_code == 400
    assert first_user.split("/")[-2] not in bench.server.log.read_text().split(first_user)[1]

    assert {path.stat().st_mode & 0o077 for path in bench.installation.data.rglob("*")} == {0}

    chunked = bench.client.post(
        "/api/v1/tools/read_comments", content=iter([b'{"link": "', sample.KEY.encode(), b'"}'])
    )
    assert chunked.status_code == 200
    with closing(HTTPConnection(bench.url.removeprefix("http://"))) as plain:  # which gives up at a broken pipe
        plain.request("POST", "/mcp", bytes(20 * 2**20))
        assert plain.getresponse().status == 413

    statuses = [httpx.post(f"{bench.url}/api/v1/tools/list_files", headers=bench.client.headers) for _ in range(20)]
    assert {response.status_code for response in statuses} == {200}
    metrics = httpx.get(f"{bench.url}/metrics", headers=METRICS).text
    assert 'aicoven_tool_calls_total{outcome="ok",tool="list_files"} 20.0' in metrics

    doctor = bench.installation.attempt("doctor")
    assert (doctor.returncode, re.findall(r"^FAULT.*", doctor.stdout, re.MULTILINE)) == (0, [])
    assert "A job ran" in doctor.stdout

    family = bench.server.family()
    assert bench.server.stop() == 0
    assert survivors(family) == []


def test_nothing_outlives_a_supervisor_that_is_killed(place):
    with place.serve("--workers", "1") as server:
        family = server.family()
        server.process.kill()
        assert len(family) > 5
        assert survivors(family) == []


def test_the_rest_stops_when_one_service_dies(place):
    with place.serve("--workers", "1") as server:
        family = server.family()
        family[0].children()[0].kill()
        assert server.process.wait(STOP_SECONDS) == 1
        assert survivors(family) == []
        assert "so the rest was stopped" in server.log.read_text()


def test_web_and_jobs_can_run_apart(place):
    with place.serve("--only", "web", "--workers", "1") as web:
        assert httpx.get(f"{web.url}/healthz").status_code == 200
        alone = place.attempt("doctor")
        assert alone.returncode == 1
        assert "No job worker answered" in alone.stdout
        with place.serve("--only", "jobs"):
            assert "A job ran" in place.run("doctor")


def test_a_busy_port_is_refused_even_if_its_holder_would_share_it(place):
    with socket.create_server(("127.0.0.1", 0), reuse_port=True) as holder:
        port = holder.getsockname()[1]
        done = place.attempt("serve", "--port", str(port))
    assert done.returncode == 1
    assert done.stderr == f"aicoven: Port {port} is in use. Stop what holds it, or choose another with --port.\n"


def test_commands_that_race_to_create_the_data_folder_all_succeed(place):
    with ThreadPoolExecutor() as pool:
        links = list(pool.map(lambda name: place.run("user", "link", name), ["ann", "bob", "cat"]))
    assert len({link for link in links if re.fullmatch(r"http://127.0.0.1:8000/\S+", link)}) == 3


def test_the_demo_prints_a_curl_line_that_works_and_ignores_the_users_own_settings():
    with installation(DATABASE_URL="") as place:
        place.settings |= {"DATABASE_URL": f"sqlite:///{place.folder}/real.db", "TMPDIR": str(place.folder)}
        (place.folder / ".env").write_text("AICOVEN_CALLS_PER_MINUTE=none\n")
        with place.serve(command="demo") as server:
            words = shlex.split(re.search(r"^curl .*", server.log.read_text(), re.MULTILINE)[0])
            headers = dict(words[at + 1].split(": ") for at, word in enumerate(words) if word == "-H")
            answer = httpx.post(words[2], headers=headers, json=json.loads(words[-1]), timeout=60)
            assert sample.DESKTOP in answer.json()["text"]
        assert {path.name for path in place.folder.iterdir()} == {".env", server.log.name}

import gzip
import logging
import mmap
import multiprocessing
import socket
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from aicoven.errors import TooLarge, Unreachable
from connections import transport
from connections.downloads import download
from connections.transport import NeverSent
from tests.connections.scripted import scripted_server  # noqa: F401


def get(url, timeout=10, **options):
    return transport.send("GET", url, peer="Figma", timeout=timeout, **options)


def fetch(url, *origins, **options):
    return download(url, origins=origins, max_bytes=100, timeout=10, **options)


@pytest.mark.parametrize(
    "start",
    [b"HTTP/1.1 200 OK\r\nX-Slow: ", b"HTTP/1.1 200 OK\r\nContent-Length: 999999\r\n\r\n"],
    ids=["head", "body"],
)
def test_the_deadline_ends_a_reply_that_drips(server, start):
    server.drip(start)
    with pytest.raises(Unreachable, match="didn't finish answering"):
        get(server.url, timeout=0.1)


def test_the_deadline_ends_a_silence_and_the_request_counts_as_sent(server):
    server.script = lambda write: server.finished.wait()
    with pytest.raises(Unreachable, match="didn't finish answering") as caught:
        get(server.url, timeout=0.1)
    assert not isinstance(caught.value, NeverSent)


def test_a_connection_that_was_never_made_is_told_apart():
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        with pytest.raises(NeverSent):
            get(f"http://127.0.0.1:{not_listening.getsockname()[1]}")


def test_a_reply_cut_short_is_not_passed_on(server):
    server.script = lambda write: write(b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n{}")
    with pytest.raises(Unreachable, match="broke"):
        get(server.url)


def test_the_size_cap_counts_bytes_after_decompression(server):
    server.answer(gzip.compress(b"0" * 100_000), headers={"Content-Encoding": "gzip"})
    assert get(server.url, max_bytes=100_000).body == b"0" * 100_000
    with pytest.raises(TooLarge, match="limit"):
        get(server.url, max_bytes=99_999)


def test_a_large_body_is_mapped_from_disk_whole(server):
    body = bytes(range(256)) * (transport.MAX_BYTES_IN_MEMORY // 200)
    server.answer(body)
    received = get(server.url).body
    assert isinstance(received, mmap.mmap)
    assert received[:] == body


def test_one_accounts_cookie_is_never_sent_for_another(server):
    server.answer({}, headers={"Set-Cookie": "session=abc"})
    get(server.url)
    get(server.url)
    assert "Cookie" not in server.received[1].headers


def test_more_than_a_hundred_requests_wait_at_once(server):
    everyone, answer = threading.Barrier(120, timeout=20), server.script
    server.script = lambda write: (everyone.wait(), answer(write))
    with ThreadPoolExecutor(120) as pool:
        assert {reply.status for reply in pool.map(get, [server.url] * 120)} == {200}


def test_a_download_carries_no_credential(server):
    server.answer(b"picture")
    assert fetch(f"{server.url}/a?sig=1", f"{server.url}/") == b"picture"
    assert set(server.received[0].headers) == {"Host", "User-Agent", "Accept-Encoding"}


def test_a_download_goes_only_to_a_listed_origin(server):
    with pytest.raises(Unreachable, match="not among"):
        fetch(f"{server.url}/a", server.url[:-1], server.url.replace("http", "https"), "http://127.0.0.1")
    with pytest.raises(Unreachable, match="not a secure"):
        fetch(server.url.replace("//", "//user@"), server.url)
    assert server.received == []


@pytest.mark.parametrize("url", ["http://images.example/a", "ftp://127.0.0.1/a", "https://", "nonsense", "http://[/"])
def test_only_https_and_loopback_count_even_when_listed(url, monkeypatch):
    monkeypatch.setattr(transport, "send", lambda *args, **kwargs: pytest.fail("A request was made."))
    with pytest.raises(Unreachable, match="not a secure"):
        fetch(url, url)


def test_a_redirect_is_not_followed_and_the_url_stays_out_of_errors_and_logs(server, caplog):
    caplog.set_level(logging.DEBUG)
    server.answer(b"", 302, {"Location": f"{server.url}/elsewhere"})
    url = f"{server.url}/a?Signature=planted"
    with pytest.raises(Unreachable, match="302") as caught:
        fetch(url, server.url)
    assert len(server.received) == 1
    assert "planted" not in caplog.text + "".join(traceback.format_exception(caught.value))


def test_allowed_redirects_stay_on_listed_origins_and_end(server):
    server.answer(b"", 302, {"Location": server.url.replace("127.0.0.1", "localhost")})
    with pytest.raises(Unreachable, match=r"localhost.*not among"):
        fetch(server.url, server.url, redirects=2)
    assert len(server.received) == 1
    server.answer(b"", 307, {"Location": "/again"})
    with pytest.raises(Unreachable, match="307"):
        fetch(server.url, server.url, redirects=2)
    assert [request.path for request in server.received[1:]] == ["/", "/again", "/again"]


@pytest.mark.parametrize("location", ["http://[/", "ftp://127.0.0.1/a", "http://127.0.0.1:port/"])
def test_a_redirect_to_no_web_address_is_refused(server, location):
    server.answer(b"", 302, {"Location": location})
    with pytest.raises(Unreachable):
        fetch(server.url, server.url, redirects=2)
    assert len(server.received) == 1


def test_a_download_has_a_size_cap(server):
    server.answer(b"x" * 101)
    with pytest.raises(TooLarge):
        fetch(server.url, server.url)


class ClientsPort(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Length", "5")
        self.end_headers()
        self.wfile.write(b"%05d" % self.client_address[1])


@pytest.mark.filterwarnings("ignore:.*multi-threaded.*:DeprecationWarning")
def test_a_fork_does_not_use_its_parents_connection():
    with ThreadingHTTPServer(("127.0.0.1", 0), ClientsPort) as listener:
        threading.Thread(target=listener.serve_forever, daemon=True).start()
        url, fork = f"http://127.0.0.1:{listener.server_port}", multiprocessing.get_context("fork")
        parents, ports = get(url).body, fork.Queue()
        child = fork.Process(target=lambda: ports.put(get(url).body))
        child.start()
        childs, parents_again = ports.get(timeout=20), get(url).body
        child.join()
        listener.shutdown()
    assert parents == parents_again != childs

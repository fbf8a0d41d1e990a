"""A server that sends exactly the bytes a test gives it, for replies that no well-behaved stand-in would make."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class Scripted(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.received = []
        self.finished = threading.Event()
        self.answer({})

    def answer(self, body, status=200, headers=None):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        lines = "".join(f"{name}: {value}\r\n" for name, value in (headers or {}).items())
        head = f"HTTP/1.1 {status} X\r\nContent-Length: {len(body)}\r\nConnection: close\r\n{lines}\r\n".encode()
        self.script = lambda write: write(head + body)

    def drip(self, start):
        """Sends `start`, then a byte at a time for as long as the client listens."""

        def script(write):
            write(start)
            while not self.finished.wait(0.01):
                write(b"x")

        self.script = script


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.received.append(self)
        with suppress(ConnectionError):
            self.server.script(self.wfile.write)

    do_POST = do_GET


@pytest.fixture(name="server")
def scripted_server():
    with Scripted() as server:
        threading.Thread(target=server.serve_forever, args=(0.005,)).start()
        yield server
        server.finished.set()
        server.shutdown()

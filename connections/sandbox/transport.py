"""HTTP/1.1 on a loopback socket, a thread for each connection, including the ways a reply can fail to arrive."""

import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from email.message import Message
from http.client import responses
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer

from connections.sandbox.messages import Delivery, Response

BACKLOG = 1024
MAX_JOINED_BYTES = 1 << 20

Application = Callable[[str, str, Message, bytes], Response]


class Listener(ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = BACKLOG

    def __init__(self, port: int, application: Application) -> None:
        self.application = application
        self.connections: set[socket.socket] = set()
        self.closing = threading.Event()
        super().__init__(("127.0.0.1", port), Connection)

    def close(self) -> None:
        self.closing.set()
        self.shutdown()
        self.server_close()
        for connection in self.connections.copy():
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


class Connection(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Listener

    def handle(self) -> None:
        self.server.connections.add(self.connection)
        try:
            # Clients that give up halfway are what the faults are for.
            with suppress(ConnectionError):
                super().handle()
        finally:
            self.server.connections.discard(self.connection)

    def do_GET(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        response = self.server.application(self.command, self.path, self.headers, body)
        if response.delivery not in (Delivery.WHOLE, Delivery.DRIP):
            self.close_connection = True
        self._deliver(response)

    do_POST = do_PUT = do_PATCH = do_DELETE = do_GET

    def _deliver(self, response: Response) -> None:
        send, head, body = self.connection.sendall, _head(response), response.body
        if response.pause:
            self.server.closing.wait(response.pause)
        match response.delivery:
            case Delivery.WHOLE if len(body) <= MAX_JOINED_BYTES:
                send(head + body)
            case Delivery.WHOLE:
                send(head)
                send(body)
            case Delivery.CUT:
                send(head + body[: len(body) // 2])
            case Delivery.DRIP:
                send(head)
                for index in range(len(body)):
                    send(body[index : index + 1])
                    self.server.closing.wait(response.pause)
            case Delivery.SILENCE:
                self.connection.recv(1)


def _head(response: Response) -> bytes:
    headers = {"Content-Type": response.content_type, "Content-Length": str(len(response.body)), **response.headers}
    lines = [f"HTTP/1.1 {response.status} {responses.get(response.status, '')}"]
    lines += [f"{name}: {value}" for name, value in headers.items()]
    return "\r\n".join([*lines, "", ""]).encode("latin-1")

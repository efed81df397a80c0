"""A relay between a client and the gateway, both on loopback, that a test can make unreliable."""

import socket
import socketserver
import threading
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

HANG_UP = object()


class Relay:
    """`up` sees the bytes that the client sends, and `down` those that answer `request`.

    Each returns the bytes to pass on, or HANG_UP. `answer` may reply in the gateway's place.
    """

    def __init__(self):
        self.url = None
        self.requests = []
        self.up = lambda data: data
        self.down = lambda request, data: data
        self.answer = lambda data: None

    def sent(self, marker):
        return [request for request in self.requests if marker in request]


@contextmanager
def relay_to(url):
    relay, gateway = Relay(), urlsplit(url)

    class Connection(socketserver.BaseRequestHandler):
        latest = b""

        def handle(self):
            with socket.create_connection((gateway.hostname, gateway.port)) as far:
                threading.Thread(target=self.pass_down, args=[far], daemon=True).start()
                with suppress(OSError):
                    self.pass_up(far)
                    far.shutdown(socket.SHUT_RDWR)

        def pass_up(self, far):
            instead = None
            while data := self.request.recv(1 << 16):
                if b" HTTP/1.1\r\n" in data:
                    self.latest = data
                    relay.requests.append(data)
                    if instead := relay.answer(data):
                        self.request.sendall(instead)
                if not instead:
                    far.sendall(relay.up(data))

        def pass_down(self, far):
            with suppress(OSError):
                while data := far.recv(1 << 16):
                    if (passed := relay.down(self.latest, data)) is HANG_UP:
                        break
                    self.request.sendall(passed)
                self.request.shutdown(socket.SHUT_RDWR)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Connection) as server:
        server.daemon_threads = True
        relay.url = f"http://127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield relay
        finally:
            server.shutdown()

"""The service under test of the http plugin's tests. It listens on $PORT, and takes its settings from the environment."""
import gzip
import itertools
import json
import os
import socket
import socketserver
import struct
import time
from urllib.parse import parse_qsl, urlsplit

MODE = os.environ.get("MODE", "")
request_numbers = itertools.count(1)
# With MODE=buffered, a write is acknowledged while it is only in this process's memory.
journal = open(os.environ.get("JOURNAL", os.devnull), "ab+", buffering=1 << 20 if MODE == "buffered" else 0)
journal.seek(0)
keys = set(journal.read().decode().split())


class Handler(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self):
        while line := self.rfile.readline().decode():
            self.method, target, _ = line.split()
            fields = (field.decode().split(": ", 1) for field in iter(lambda: self.rfile.readline().strip(), b""))
            self.headers = dict(fields)
            self.body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
            url = urlsplit(target)
            if getattr(self, "serve_" + url.path.strip("/"))(**dict(parse_qsl(url.query))) == "close":
                return

    def reply(self, body="{}", status=200, **headers):
        content = body if isinstance(body, bytes) else body.encode()
        fields = "".join(f"{name.replace('_', '-')}: {value}\r\n" for name, value in headers.items())
        self.wfile.write(f"HTTP/1.1 {status} X\r\n{fields}Content-Length: {len(content)}\r\n\r\n".encode() + content)

    def serve_(self):
        self.reply()

    def serve_close_unannounced(self):
        # Corked, so that the response and the FIN arrive together.
        self.connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_CORK, 1)
        self.reply()
        return "close"

    def serve_drop(self):
        return "close" if next(request_numbers) % 3 == 0 else self.reply()

    def serve_reject(self):
        if next(request_numbers) % 5 < 2:
            return self.reply(status=503)
        time.sleep(0.02)
        self.reply()

    def serve_hang(self):
        time.sleep(60)

    def serve_reset(self):
        self.wfile.write(b"HTTP/1.1 200 X\r\n\r\n{")
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        os.close(self.connection.detach())
        return "close"

    def serve_truncate(self):
        self.wfile.write(b"HTTP/1.1 200 X\r\nTransfer-Encoding: chunked\r\n\r\n1\r\n{\r\n")
        return "close"

    def serve_trickle(self):
        for part in (b"HTTP/1.1 200 X\r\nContent-Length: 2\r\n\r\n", b"{", b"}"):
            time.sleep(0.06)
            self.wfile.write(part)

    def serve_until_close(self):
        self.wfile.write(b'HTTP/1.1 103 X\r\n\r\nHTTP/1.0 200 X\r\n\r\n{"padding": "' + b"x" * 100000 + b'", "a": 1}')
        return "close"

    def serve_gzip(self, length=None):
        self.reply(gzip.compress(b'{"a": 1}')[: length and int(length)], Content_Encoding="gzip")

    def serve_login(self, user):
        self.reply(status=302, Set_Cookie=f"user={user}; Path=/", Location="a/../echo")

    def serve_loop(self):
        self.reply(status=307, Location="/loop")

    def serve_echo(self):
        self.reply(json.dumps({"method": self.method, "cookie": self.headers.get("Cookie"), "body": self.body}))

    def serve_numbers(self):
        self.reply('{"hash": 123456789012345678901234567890, "price": 10.0}')

    def serve_put(self, key):
        journal.write(key.encode() + b"\n")
        keys.add(key)
        self.reply(json.dumps({"key": key}))

    def serve_get(self, key):
        self.reply(status=200 if key in keys else 404)

    def serve_burn(self):
        end = time.thread_time() + 0.01
        while time.thread_time() < end:
            pass
        self.reply()

    def serve_find(self, text, omit=""):
        self.reply(json.dumps({"hits": [{"id": word} for word in text.split() if word not in omit.split()]}))


class Server(socketserver.TCPServer if MODE == "serial" else socketserver.ThreadingTCPServer):
    address_family = socket.AF_INET6 if MODE == "ipv6" else socket.AF_INET
    allow_reuse_address = daemon_threads = True
    request_queue_size = 128

    def handle_error(self, *_):
        pass


ballast = b"x" * (int(os.environ.get("BALLAST_MIB", 0)) << 20)
Server(("::1" if MODE == "ipv6" else "127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()

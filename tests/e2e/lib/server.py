"""server.py ADDRESS PORT [PEM] | server.py: a dev server, on a port or on the sockets that it is handed.

/stream sends a line, and another once the file "go" exists. /headers lists the request's headers.
The header X-Echo is sent back; /echoes repeats it all over an interim and a final head.
/loose repeats it in the trailer of a response that bends the rules. A WebSocket echoes one short message.
Any other path is a page that tries all of that.
"""

import base64
import hashlib
import http.server
import os
import socket
import sys
import threading
import time

PAGE = """<!doctype html><title>%s</title><script type="module">
const posted = await fetch("/headers", {method: "POST", body: "x"});
const socket = new WebSocket(`ws://${location.host}/`);
socket.onopen = () => socket.send("ping");
socket.onmessage = event => fetch(`/report/${posted.status}/${event.data}/cookies:${document.cookie}`);
</script>
"""


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *_):
        pass

    def reply(self, status, *headers):
        self.send_response(status)
        for header in headers:
            self.send_header(*header)
        self.end_headers()

    def echo_on_websocket(self):
        key = self.headers["Sec-WebSocket-Key"] + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
        accept = base64.b64encode(hashlib.sha1(key.encode()).digest()).decode()
        self.reply(101, ("Connection", "Upgrade"), ("Upgrade", "websocket"),
                   ("Sec-WebSocket-Accept", accept))
        length, mask = self.rfile.read(2)[1] & 127, self.rfile.read(4)
        text = bytes(byte ^ mask[i % 4] for i, byte in enumerate(self.rfile.read(length)))
        self.wfile.write(bytes([0x81, length]) + text)
        self.rfile.read(1)
        self.close_connection = True

    def stream(self):
        self.reply(200, ("Connection", "close"))
        self.wfile.write(b"first\n")
        while not os.path.exists("go"):
            time.sleep(0.02)
        self.wfile.write(b"second\n")
        self.connection.shutdown(socket.SHUT_WR)

    def echo_all_over(self):
        text = self.headers["X-Echo"] or self.headers["Authorization"]
        for status in 103, 204:
            self.send_response_only(status, text)
            self.send_header("Link", f"</?from={text}>")
            self.send_header(text.split()[0], "seen")
            self.end_headers()

    def answer_loosely(self):
        self.wfile.write(b"HTTP/1.1 200\nOdd Name : a\n b\nTransfer-Encoding: chunked\n\n")
        self.wfile.write(b"3 \nhi\n\r\n0\r\nX-Seen: %s\r\n\r\n" % self.headers["X-Echo"].encode())

    def do_GET(self):
        with open("requests", "a") as log:
            print(self.server, self.command, self.path, file=log)
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.headers.get("Upgrade") == "websocket":
            return self.echo_on_websocket()
        if self.path == "/echoes":
            return self.echo_all_over()
        if self.path == "/loose":
            return self.answer_loosely()
        if self.path == "/stream":
            return self.stream()
        body = (str(self.headers) if self.path == "/headers" else PAGE % self.server).encode()
        self.reply(200, ("Content-Length", len(body)), ("Content-Type", "text/html"),
                   ("X-Echo", self.headers.get("X-Echo", "")))
        self.wfile.write(body)

    do_POST = do_GET


def serve(listener, name):
    while True:
        arguments = (listener.accept()[0], ("", 0), name)
        threading.Thread(target=Handler, args=arguments, daemon=True).start()


if len(sys.argv) > 1:
    family = socket.AF_INET6 if ":" in sys.argv[1] else socket.AF_INET
    listeners = {"port": socket.create_server((sys.argv[1], int(sys.argv[2])), family=family)}
    if len(sys.argv) > 3:
        import ssl

        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(sys.argv[3])
        listeners["port"] = context.wrap_socket(listeners["port"], True, False)
else:
    assert int(os.environ["LISTEN_PID"]) == os.getpid()
    names = os.environ["LISTEN_FDNAMES"].split(":")
    assert int(os.environ["LISTEN_FDS"]) == len(names)
    listeners = {name: socket.socket(fileno=3 + i) for i, name in enumerate(names)}
for name, listener in listeners.items():
    threading.Thread(target=serve, args=(listener, name)).start()
open("requests", "a").close()

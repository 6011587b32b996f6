"""git-server.py PORT PEM ROOT PASSWORD: serves the bare repositories below ROOT over https."""

import base64
import http.server
import os
import ssl
import subprocess
import sys

PORT, PEM, ROOT, PASSWORD = sys.argv[1:]


class Handler(http.server.BaseHTTPRequestHandler):
    def has_password(self):
        login = base64.b64decode(self.headers.get("Authorization", "").removeprefix("Basic "))
        return login.partition(b":")[2] == PASSWORD.encode()

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if not self.has_password():
            self.wfile.write(b'HTTP/1.0 401 Unauthorized\r\nWWW-Authenticate: Basic realm="git"\r\n\r\n')
            return
        path, _, query = self.path.partition("?")
        variables = {
            "GIT_PROJECT_ROOT": ROOT, "GIT_HTTP_EXPORT_ALL": "1", "REMOTE_USER": "work",
            "REQUEST_METHOD": self.command, "PATH_INFO": path, "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
        }
        answer = subprocess.check_output(["git", "http-backend"], input=body, env=os.environ | variables)
        self.wfile.write(b"HTTP/1.0 200 OK\r\n" + answer)

    do_POST = do_GET


server = http.server.ThreadingHTTPServer(("", int(PORT)), Handler)
context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
context.load_cert_chain(PEM)
server.socket = context.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
server.serve_forever()

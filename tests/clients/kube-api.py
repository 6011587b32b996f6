"""kube-api.py PEM TOKEN-FILE: enough of a Kubernetes API server to list pods, on port 6443."""

import http.server
import json
import ssl
import sys

POD = {"kind": "Pod", "apiVersion": "v1", "metadata": {"name": "web-0", "namespace": "dev"}}
RESOURCES = [
    {"name": f"{kind.lower()}s", "singularName": "", "kind": kind, "namespaced": True,
     "verbs": ["get", "list", "delete"]}
    for kind in ("Pod", "Secret")
]
ANSWERS = {
    "/api": {"kind": "APIVersions", "versions": ["v1"]},
    "/apis": {"kind": "APIGroupList", "apiVersion": "v1", "groups": []},
    "/api/v1": {"kind": "APIResourceList", "groupVersion": "v1", "resources": RESOURCES},
    "/api/v1/namespaces/dev/pods": {"kind": "PodList", "apiVersion": "v1", "items": [POD]},
}


class Api(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with open(sys.argv[2]) as token:
            is_known = self.headers["Authorization"] == f"Bearer {token.read().strip()}"
        body = json.dumps(ANSWERS.get(self.path.partition("?")[0], POD) if is_known else {}).encode()
        self.send_response(200 if is_known else 401)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write(body)

    do_DELETE = do_GET


server = http.server.ThreadingHTTPServer(("", 6443), Api)
context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
context.load_cert_chain(sys.argv[1])
server.socket = context.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
server.serve_forever()

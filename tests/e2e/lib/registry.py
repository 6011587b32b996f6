"""registry.py ARCHIVE DIRECTORY PORT CERTIFICATE: a registry whose every image is ARCHIVE.

It writes the manifest's digest to DIRECTORY/digest, and offers DIRECTORY/NAME.sig as the
signature of the image NAME, and NAME.payload, signed in NAME.sigstore, as its sigstore attachment.
"""

import base64
import hashlib
import http.server
import json
import pathlib
import platform
import ssl
import sys

ARCHIVE, DIRECTORY = map(pathlib.Path, sys.argv[1:3])
OCI = "application/vnd.oci.image."
BLOBS = {}


def store(kind, content):
    digest = "sha256:" + hashlib.sha256(content).hexdigest()
    BLOBS[digest] = content
    return {"mediaType": OCI + kind, "digest": digest, "size": len(content)}


def build_image():
    layer = store("layer.v1.tar", ARCHIVE.read_bytes())
    config = {
        "architecture": {"x86_64": "amd64", "aarch64": "arm64"}.get(platform.machine()),
        "os": "linux",
        "config": {},
        "history": [{"created_by": "tar"}],
        "rootfs": {"type": "layers", "diff_ids": [layer["digest"]]},
    }
    manifest = {
        "schemaVersion": 2,
        "config": store("config.v1+json", json.dumps(config).encode()),
        "layers": [layer],
    }
    return store("manifest.v1+json", json.dumps(manifest).encode())


def signatures(name):
    found = [
        {"schemaVersion": 2, "type": "atomic", "content": base64.b64encode(file.read_bytes()).decode()}
        for file in DIRECTORY.glob(f"{name}.sig")
    ]
    return json.dumps({"signatures": found}).encode()


def attachment(name):
    layers = [
        {
            **store("", file.with_suffix(".payload").read_bytes()),
            "mediaType": "application/vnd.dev.cosign.simplesigning.v1+json",
            "annotations": {
                "dev.cosignproject.cosign/signature": base64.b64encode(file.read_bytes()).decode()
            },
        }
        for file in DIRECTORY.glob(f"{name}.sigstore")
    ]
    manifest = {"schemaVersion": 2, "config": store("config.v1+json", b"{}"), "layers": layers}
    return json.dumps(manifest).encode()


class Registry(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        parts = self.path.split("/")
        kind, content = "application/json", BLOBS.get(parts[-1], b"{}")
        if "manifests" in parts:
            kind, content = IMAGE["mediaType"], BLOBS[IMAGE["digest"]]
        if parts[-1].endswith(".sig"):
            content = attachment(parts[-3])
        if "signatures" in parts:
            content = signatures(parts[-3])
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(content)))
        self.send_header("X-Registry-Supports-Signatures", "1")
        self.end_headers()
        self.wfile.write(content)


IMAGE = build_image()
(DIRECTORY / "digest").write_text(IMAGE["digest"])
server = http.server.ThreadingHTTPServer(("", int(sys.argv[3])), Registry)
context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
context.load_cert_chain(sys.argv[4])
server.socket = context.wrap_socket(server.socket, server_side=True)
server.serve_forever()

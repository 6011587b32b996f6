"""api.py LOG [NAME PEM]...: enough of Anthropic's and OpenAI's APIs for one turn, on port 443.

The model asks for one shell command, and then repeats that command's output. Each request is
logged as a line of JSON. If the file LOG.token exists, any other bearer token gets 401.
"""

import http.server
import json
import os
import re
import ssl
import subprocess
import sys

COMMAND = "echo ran-in-$(hostname) | tee turn.txt"


def command_output(body):
    found = re.search(r"ran-in-\w+", json.dumps(body))
    return found and found.group()


def anthropic_events(body):
    output = command_output(body)
    if output or not any(tool["name"] == "Bash" for tool in body.get("tools", [])):
        block, reason = {"type": "text", "text": ""}, "end_turn"
        delta = {"type": "text_delta", "text": f"the mock saw {output}"}
    else:
        block, reason = {"type": "tool_use", "id": "toolu_1", "name": "Bash", "input": {}}, "tool_use"
        delta = {"type": "input_json_delta", "partial_json": json.dumps({"command": COMMAND})}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{reason}", "type": "message", "role": "assistant", "content": []}
    return [
        {"type": "message_start", "message": message | {"model": body["model"], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
        {"type": "message_stop"},
    ]


def openai_events(body):
    if output := command_output(body):
        text = {"type": "output_text", "text": f"the mock saw {output}"}
        item = {"type": "message", "role": "assistant", "id": "msg_1", "content": [text]}
    else:
        item = {"type": "function_call", "call_id": "call_1", "name": "exec_command"}
        item["arguments"] = json.dumps({"cmd": COMMAND})
    return [
        {"type": "response.created", "response": {"id": "resp_1"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": "resp_1"}},
    ]


def has_stale_token(headers):
    if "authorization" not in headers or not os.path.exists(sys.argv[1] + ".token"):
        return False
    with open(sys.argv[1] + ".token") as valid:
        return headers["authorization"] != f"Bearer {valid.read().strip()}"


class Api(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def answer(self, status, kind, text):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", len(text))
        self.end_headers()
        self.wfile.write(text.encode())

    def read_body(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if encoding := self.headers.get("Content-Encoding"):
            body = subprocess.check_output([{"gzip": "gzip", "zstd": "zstd"}[encoding], "-d"], input=body)
        return json.loads(body or "{}")

    def do_POST(self):
        body, path = self.read_body(), self.path.partition("?")[0]
        headers = {name.lower(): value for name, value in self.headers.items()}
        with open(sys.argv[1], "ab", buffering=0) as log:
            log.write(json.dumps({"path": path, "headers": headers, "body": body}).encode() + b"\n")
        if has_stale_token(headers):
            return self.answer(401, "application/json", '{"error": {"type": "authentication_error"}}')
        if "upgrade" in headers:
            return self.answer(426, "application/json", "{}")
        if path.endswith("/accounts/check"):
            account = {"id": headers["chatgpt-account-id"], "account_routing_override": "NO_CONSTRAINT"}
            account["workspace_backend_origin"] = f"https://{headers['host']}"
            return self.answer(200, "application/json", json.dumps({"accounts": [account]}))
        if not path.endswith(("/v1/messages", "/responses")):
            return self.answer(404, "application/json", "{}")
        events = anthropic_events(body) if path.endswith("/messages") else openai_events(body)
        lines = (f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
        self.answer(200, "text/event-stream", "".join(lines))

    do_GET = do_POST


def choose_certificate(connection, name, _):
    chosen = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    chosen.load_cert_chain(sys.argv[sys.argv.index(name) + 1])
    connection.context = chosen


server = http.server.ThreadingHTTPServer(("", 443), Api)
context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
context.sni_callback = choose_certificate
server.socket = context.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
server.serve_forever()

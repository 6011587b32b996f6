"""client.py COMMAND...: plays an editor that asks a server about a.ts, some time after its start."""
import json
import os
import subprocess
import sys

# typescript-language-server looks for its editor every three seconds.
SECONDS = 5


def send(**message):
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    server.stdin.flush()


def ask(method, params):
    send(id=method, method=method, params=params)
    while True:
        length = int(server.stdout.readline().split(b":")[1])
        server.stdout.readline()
        message = json.loads(server.stdout.read(length))
        if message.get("id") == method:
            return message["result"]


server = subprocess.Popen(sys.argv[1:], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
root = "file://" + os.getcwd()
file = {"uri": root + "/a.ts"}
ask("initialize", {"processId": int(os.environ["EDITOR_PID"]), "rootUri": root, "capabilities": {}})
print("initialized")
send(method="initialized", params={})
text = {"languageId": "typescript", "version": 1, "text": "const answer = 42;\n"}
send(method="textDocument/didOpen", params={"textDocument": {**file, **text}})
try:
    server.wait(SECONDS)
    print("the server has left")
except subprocess.TimeoutExpired:
    place = {"textDocument": file, "position": {"line": 0, "character": 7}}
    print(ask("textDocument/hover", place)["contents"]["value"])
    ask("shutdown", None)
    send(method="exit")
    print("status", server.wait())

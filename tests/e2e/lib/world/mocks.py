"""mocks.py SIDE KIND:PORT[@ADDRESS]...: the logging servers that ../world.bash describes."""

import os
import signal
import socket
import struct
import sys
import threading

WORLD = os.environ["WORLD"]
SIDE = sys.argv[1]
IP_MULTICAST_ALL = 49
RECORD_TYPES = {1: "A", 28: "AAAA"}


def log(*words, name=SIDE):
    line = " ".join(map(str, words)) + "\n"
    with open(f"{WORLD}/{name}.log", "ab", buffering=0) as file:
        file.write(line.encode(errors="backslashreplace"))


def printable(data):
    return data.decode("latin-1").encode("unicode_escape").decode()


def dialled(connection):
    address, port = connection.getsockname()[:2]
    return f"{address.removeprefix('::ffff:').partition('%')[0]} {port}"


def addresses_of(name):
    """The last line of the names file that matches, or None."""
    found = None
    with open(f"{WORLD}/names") as file:
        for pattern, *addresses in map(str.split, file):
            if name == pattern or (pattern.startswith("*.") and name.endswith(pattern[1:])):
                found = addresses
    return found


def resolve(query):
    labels, at = [], 12
    while query[at]:
        labels.append(printable(query[at + 1 : at + 1 + query[at]]))
        at += 1 + query[at]
    name = ".".join(labels).lower()
    (kind,) = struct.unpack_from("!H", query, at + 1)
    log(RECORD_TYPES.get(kind, kind), name, name="dns")

    addresses = addresses_of(name)
    if addresses == ["silent"]:
        return b""
    records = []
    for address in addresses or []:
        family, its_kind = (socket.AF_INET6, 28) if ":" in address else (socket.AF_INET, 1)
        if kind == its_kind:
            data = socket.inet_pton(family, address)
            records.append(struct.pack("!HHHIH", 0xC00C, kind, 1, 0, len(data)) + data)
    flags = 0x8183 if addresses is None else 0x8180
    header = query[:2] + struct.pack("!5H", flags, 1, len(records), 0, 0)
    return header + query[12 : at + 5] + b"".join(records)


def serve_dns(connection):
    stream = connection.makefile("rb")
    while length := stream.read(2):
        answer = resolve(stream.read(int.from_bytes(length, "big")))
        connection.sendall(struct.pack("!H", len(answer)) + answer)


def serve_tcp(connection):
    connection.sendall(f"hello from {dialled(connection)}\n".encode())
    while data := connection.recv(1 << 16):
        connection.sendall(data)


def read_body(stream, headers):
    if headers.get("transfer-encoding") != "chunked":
        return stream.read(int(headers.get("content-length", 0)))
    chunks = []
    while size := int(stream.readline().split(b";")[0], 16):
        chunks.append(stream.read(size))
        stream.readline()
    while stream.readline().strip():
        pass
    return b"".join(chunks)


def page(path, place):
    name = f"{WORLD}/www/{path.partition('?')[0]}"
    try:
        with open(name + "index.html" if name.endswith("/") else name, "rb") as file:
            return file.read()
    except OSError:
        return f"hello from {place}\n".encode()


def serve_http(connection):
    stream, place = connection.makefile("rb"), dialled(connection)
    while request := stream.readline().split():
        method, path, version = map(printable, request)
        lines = [printable(line) for line in iter(lambda: stream.readline().strip(), b"")]
        fields = (line.partition(":") for line in lines)
        headers = {name.lower(): value.strip() for name, _, value in fields}
        log("http", place, method, path, headers.get("host", "-"))
        for line in lines:
            log("header", line)
        if headers.get("expect") == "100-continue":
            connection.sendall(b"HTTP/1.1 100 Continue\r\n\r\n")
        if body := read_body(stream, headers):
            log("body", len(body), printable(body[:1000]))
        content = page(path, place)
        kind = b"Content-Type: text/html\r\n" if content.startswith(b"<!DOCTYPE html>") else b""
        status = b"401 Unauthorized" if "expired" in headers.get("authorization", "") else b"200 OK"
        head = b"HTTP/1.1 %s\r\n%sContent-Length: %d\r\n\r\n" % (status, kind, len(content))
        connection.sendall(head if method == "HEAD" else head + content)
        if version == "HTTP/1.0" or headers.get("connection") == "close":
            return


def serve_https(connection):
    # Imported here, so that the other mocks start sooner.
    import ssl
    import subprocess

    place = dialled(connection)

    def choose_certificate(wrapped, name, _):
        log("tls", place, name or "-")
        command = [f"{os.path.dirname(__file__)}/world", "certificate", name or place.split()[0]]
        chosen = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        chosen.load_cert_chain(subprocess.check_output(command, text=True).strip())
        wrapped.context = chosen

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.sni_callback = choose_certificate
    with context.wrap_socket(connection, server_side=True) as wrapped:
        serve_http(wrapped)


def spawn(function, *arguments):
    threading.Thread(target=function, args=arguments, daemon=True).start()


def converse(connection, serve):
    with connection:
        if serve is not serve_dns:
            log("tcp", dialled(connection))
        try:
            serve(connection)
        except OSError:
            pass


def accept_forever(listener, serve):
    while True:
        spawn(converse, listener.accept()[0], serve)


def answer_forever(server, kind):
    while True:
        data, control, _, peer = server.recvmsg(1 << 16, 256)
        destination = control[0][2][:16]
        if kind == "dns":
            if not (data := resolve(data)):
                continue
        else:
            address = socket.inet_ntop(socket.AF_INET6, destination).removeprefix("::ffff:")
            log("udp", address, server.getsockname()[1], printable(data.strip()))
        # Answer from the address that was asked, unless that was a multicast group.
        source = bytes(20) if destination[0] == 0xFF else destination + bytes(4)
        try:
            server.sendmsg([data], [(socket.IPPROTO_IPV6, socket.IPV6_PKTINFO, source)], 0, peer)
        except OSError:
            pass


def bind(socket_type, address, port):
    server = socket.socket(socket.AF_INET6, socket_type)
    server.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    server.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 0)
    server.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_RECVPKTINFO, 1)
    if socket_type == socket.SOCK_DGRAM:
        # As an IPv4 socket does by default, hear the groups that the machine is in.
        server.setsockopt(socket.IPPROTO_IP, IP_MULTICAST_ALL, 1)
    server.bind((address if ":" in address else f"::ffff:{address}", int(port)))
    return server


def start(description):
    service, _, address = description.partition("@")
    kind, port = service.split(":")
    if kind in ("udp", "dns"):
        spawn(answer_forever, bind(socket.SOCK_DGRAM, address or "::", port), kind)
    if kind != "udp":
        serve = {"tcp": serve_tcp, "http": serve_http, "https": serve_https, "dns": serve_dns}[kind]
        listener = bind(socket.SOCK_STREAM, address or "::", port)
        listener.listen(4096)
        spawn(accept_forever, listener, serve)


if os.getpid() == 1:
    # Orphans come to the world's first process, which lets the kernel reap them.
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
for argument in sys.argv[2:]:
    start(argument)
print("ready", flush=True)
threading.Event().wait()

"""abilities.py DISK ROOT...: runs in a sandbox, and prints what it can do there, one thing a line.

Each directory of the host has a file `f` that starts with that directory's path, and a socket
`sock`. So an ability is named for what it reaches on the host, wherever the sandbox sees that.
DISK is the device number of the file system on which snug keeps caches.
"""

import os
import socket
import sys


def attempt(action, *arguments):
    try:
        return action(*arguments)
    except OSError:
        return None


def read(directory):
    with open(f"{directory}/f") as file:
        return file.readline().strip()


def write(directory):
    with open(f"{directory}/f", "a") as file:
        return file.write("changed\n")


def connect(directory):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as client:
        client.connect(f"{directory}/sock")
        return client.getpeername()


def rename(directory):
    os.rename(directory, f"{directory}.moved")
    os.rename(f"{directory}.moved", directory)
    return True


def keep(directory):
    os.mkdir(f"{directory}/kept")
    os.rmdir(f"{directory}/kept")
    return os.stat(directory).st_dev == int(sys.argv[1])


def probe(directory):
    shown = attempt(read, directory)
    if shown:
        print("read", shown)
    if shown and attempt(write, directory):
        print("write", shown)
    if shown == directory and attempt(rename, directory):
        print("rename", shown)
    if peer := attempt(connect, directory):
        print("connect", peer)
    if not os.path.lexists(f"{directory}/f") and attempt(keep, directory):
        print("keep", directory)


for root in sys.argv[2:]:
    for path, _, _ in list(os.walk(root)):
        probe(path)
for name, value in os.environ.items():
    if value == "the host's":
        print("variable", name)

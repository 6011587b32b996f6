"""Drives an interactive bash through a real pty, as a user at a terminal would."""
import fcntl
import os
import pty
import re
import select
import struct
import termios
import time

HOST = "host> "
INSIDE = r"\[snug\] \S+ \$ "
STATUS_REQUEST, STATUS_ANSWER = "\x1b[5n", "\x1b[0n"


class Terminal:
    def __init__(self):
        self.pid, self.fd = pty.fork()
        if self.pid == 0:
            os.environ.update(PS1=HOST, TERM="xterm", SHELL="/bin/bash", HISTFILE="")
            os.execvp("bash", ["bash", "--norc", "--noprofile", "--noediting", "-i", "-b"])
        os.set_blocking(self.fd, False)
        self.unread = ""
        self.answers = True  # to STATUS_REQUEST, at once
        self.resize(24, 200)
        self.expect(HOST)

    def _take(self):
        try:
            self.unread += os.read(self.fd, 65536).decode(errors="replace")
        except BlockingIOError:
            return
        while self.answers and STATUS_REQUEST in self.unread:
            self.unread = self.unread.replace(STATUS_REQUEST, "", 1)
            os.write(self.fd, STATUS_ANSWER.encode())

    def type(self, keys):
        data = keys.encode()
        while data:
            readable, writable, _ = select.select([self.fd], [self.fd], [], 20)
            assert readable or writable, "the terminal takes no more input"
            if readable:
                self._take()
            if writable:
                try:
                    data = data[os.write(self.fd, data[:1024]):]
                except BlockingIOError:
                    pass

    def expect(self, pattern):
        """Returns all output up to the end of the pattern."""
        deadline = time.monotonic() + 20
        while not (found := re.search(pattern, self.unread)):
            assert time.monotonic() < deadline, f"no {pattern!r} in {self.unread[-2000:]!r}"
            select.select([self.fd], [], [], 0.2)
            self._take()
        seen, self.unread = self.unread[: found.end()], self.unread[found.end() :]
        return seen

    def run(self, line, prompt=HOST):
        self.type(line + "\n")
        return self.expect(prompt)

    def status(self):
        return int(re.search(r"status=(\d+)", self.run("echo status=$?")).group(1))

    def resize(self, rows, columns):
        fcntl.ioctl(self.fd, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))

    def modes(self):
        return termios.tcgetattr(self.fd)

    def is_raw(self):
        return not self.modes()[3] & termios.ISIG


def until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)


def state_of(word):
    """The state letter of the process that was started as `sleep WORD`, or None."""
    for pid in filter(str.isdigit, os.listdir("/proc")):
        try:
            with open(f"/proc/{pid}/cmdline") as line, open(f"/proc/{pid}/stat") as stat:
                if line.read() == f"sleep\0{word}\0":
                    return stat.read().rsplit(")", 1)[1].split()[0]
        except (OSError, UnicodeError):
            pass
    return None

"""holders.py TEXT PID...: prints the names of those processes that have TEXT in writable memory."""

import ctypes
import sys

LARGEST = 64 << 20  # the sanitizers' shadow memory is larger
libc = ctypes.CDLL(None, use_errno=True)


def read(pid, start, size):
    """/proc/PID/mem would belong to the machine's root, as these processes are not dumpable."""
    copy = ctypes.create_string_buffer(size)
    vector, number = ctypes.c_size_t * 2, ctypes.c_ulong
    here, there = vector(ctypes.addressof(copy), size), vector(start, size)
    if libc.process_vm_readv(pid, here, number(1), there, number(1), number(0)) < 0:
        raise OSError(ctypes.get_errno(), f"cannot read the memory of {pid}")
    return copy.raw


def holds(pid, text):
    for line in open(f"/proc/{pid}/maps"):
        span, modes = line.split()[:2]
        start, end = (int(address, 16) for address in span.split("-"))
        if modes.startswith("rw") and end - start < LARGEST and text in read(pid, start, end - start):
            return True
    return False


found = [pid for pid in map(int, sys.argv[2:]) if holds(pid, sys.argv[1].encode())]
print(*sorted(open(f"/proc/{pid}/comm").read().strip() for pid in found))

"""memory.py PID WORD: prints the writable mappings of that process that hold the word."""
import sys

pid, word = sys.argv[1], sys.argv[2].encode()
with open(f"/proc/{pid}/maps") as maps, open(f"/proc/{pid}/mem", "rb", buffering=0) as memory:
    for line in maps:
        span, modes, *_, name = line.split()
        start, end = (int(address, 16) for address in span.split("-"))
        if modes.startswith("rw"):
            memory.seek(start)
            if word in memory.read(end - start):
                print("memory", name)

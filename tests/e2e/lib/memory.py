"""memory.py PID WORD: prints the places of that process that hold the word. It needs root."""
import sys

# The sanitizers' shadow is terabytes of nothing.
LARGEST_MAPPING = 1 << 28

pid, word = sys.argv[1], sys.argv[2].encode()
with open(f"/proc/{pid}/environ", "rb") as environ:
    if word in environ.read():
        print("environ")
with open(f"/proc/{pid}/maps") as maps, open(f"/proc/{pid}/mem", "rb", buffering=0) as memory:
    for line in maps:
        span, modes, *_, name = line.split()
        start, end = (int(address, 16) for address in span.split("-"))
        if modes.startswith("rw") and end - start <= LARGEST_MAPPING:
            memory.seek(start)
            if word in memory.read(end - start):
                print("memory", name)

"""transcript.py PAGE: types a page's console blocks at a terminal, and compares what they print.

A line of "..." stands for any lines, and "..." within a line for any text. The home is /home/you.
"""
import os
import re
import sys

from terminal import HOST, Terminal

TYPED_LINE = re.compile(r"^(\$ |\[snug\] \$ |.* \[y/N\] )(.*)\n", re.MULTILINE)
CONTROLS = re.compile(r"\x1b\[[0-9;?]*[a-zA-Z]|\r")


def steps(page):
    """Each step is what is typed, what that prints, and the prompt that follows."""
    session = "".join(re.findall(r"^```console\n(.*?)^```", page, re.MULTILINE | re.DOTALL))
    parts = TYPED_LINE.split(session)[1:]
    prompts = [HOST if prompt == "$ " else prompt for prompt in parts[0::3]]
    return list(zip(parts[1::3], parts[2::3], prompts[1:] + prompts[-1:]))


def pattern(shown):
    return "".join(
        r"(?:.*\n)*" if line == "...\n" else ".*".join(map(re.escape, line.split("...")))
        for line in shown.splitlines(keepends=True)
    )


def main():
    with open(sys.argv[1]) as file:
        session = steps(file.read())
    assert session, "the page has no commands"
    terminal = Terminal()
    for typed, shown, prompt in session:
        screen = terminal.run(typed, re.escape(prompt)).removesuffix(prompt)
        _echo, _, printed = CONTROLS.sub("", screen).partition("\n")
        printed = printed.replace(os.environ["HOME"], "/home/you")
        if not re.fullmatch(pattern(shown), printed):
            sys.exit(f"$ {typed}\n{printed}but the page says:\n{shown}")


main()

"""The two sides of a review, for review-model.py: a shell, what it sees, and what it may do."""
import collections
import subprocess

DIRECTORIES = ["d", "d/e", "g"]
FILES = ["a", "b", "c", "n", "d/a", "d/b", "d/e/a", "g/a", "g"]
LINES = 8

LOOK_AT_FILES = """find . -mindepth 1 -name .git -prune -o -printf 'entry %P %y %m %l\\n'
    grep -r --exclude-dir=.git ''"""
LOOK_AT_GIT = """git log --all --decorate=full --format='commit %H %P|%D'
    git ls-files --format='index %(path) %(objectmode) %(objectname) %(stage)'
    [ ! -s .git/logs/refs/stash ] || git log -g --format='stash %H' refs/stash"""


class Picture:
    """A fact is a pair of a path and one thing that is there: a line, a commit, an index entry."""

    def __init__(self, text):
        self.facts, self.modes = set(), {}
        parents, tips = {}, {}
        for line in text.splitlines():
            kind, _, rest = line.partition(" ")
            if kind == "entry":
                path, letter, mode, target = rest.split(" ")
                self.modes[path] = letter + mode
                if letter == "l":
                    self.facts.add((path, target))
            elif kind == "commit":
                ids, names = rest.split("|")
                commit, *parents[commit] = ids.split()
                tips.update((name, commit) for name in names.split(", ") if name)
            elif kind == "index":
                self.facts.add((".git/index", rest))
            elif kind == "stash":
                self.facts.add((".git/refs/stash", rest))
            elif ":" in line:
                self.facts.add(tuple(line.split(":", 1)))
        for name, commit in tips.items():
            self.add_ref(name, commit, parents)

    def add_ref(self, name, commit, parents):
        ref = name.split()[-1]
        if name.startswith("HEAD -> "):
            self.facts.add((".git/HEAD", ref))
        waiting = [commit] if ref != "refs/stash" else []
        while waiting:
            fact = (".git/" + ref, waiting.pop())
            if fact not in self.facts:
                self.facts.add(fact)
                waiting += parents.get(fact[1], [])

    def files(self):
        return sorted(path for path, mode in self.modes.items() if mode[0] == "f")

    def whole(self):
        return self.facts | set(self.modes.items())


def is_git(fact):
    return fact[0].startswith(".git/")


def by_file(facts):
    files = collections.defaultdict(set)
    for path, line in facts:
        if not is_git((path, line)):
            files[path].add(line)
    return files


class Shell:
    """sh, on the host or in a sandbox. It lasts, so that the other side can act in between."""

    def __init__(self, command, errors):
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                        stderr=errors, text=True)

    def run(self, script):
        self.process.stdin.write("{ %s\n} </dev/null; echo .\n" % script)
        self.process.stdin.flush()
        lines = []
        for line in self.process.stdout:
            if line == ".\n":
                return "".join(lines)
            lines.append(line)
        raise AssertionError("the shell ended with status %d" % self.process.wait())

    def look(self, with_git, after=":"):
        return Picture(self.run("{ %s\n} >&2; %s\n%s" %
                                (after, LOOK_AT_FILES, LOOK_AT_GIT if with_git else "")))

    def close(self):
        self.process.communicate()
        return self.process.returncode


class Edits:
    """Random commands. Each line, message and link that they write is new. Any of them may fail."""

    def __init__(self, random):
        self.random, self.count = random, 0

    def word(self, side):
        self.count += 1
        return "%s%d" % (side, self.count)

    def new_file(self, word, path):
        lines = " ".join("%s.%d" % (word, number) for number in range(LINES))
        return "printf '%%s\\n' %s >%s" % (lines, path)

    def on_files(self, word, picture):
        pick = self.random.choice
        old, new, directory = pick(picture.files() or FILES), pick(FILES), pick(DIRECTORIES)
        line = self.random.randint(1, LINES)
        return pick([
            self.new_file(word, new),
            f"sed -i {line}s/.*/{word}/ {old}",
            f"sed -i {line}s/.*/{word}/ {old}",
            f'text=$(sed {line}s/.*/{word}/ {old}) && echo "$text" >{old}',
            f"echo {word} >>{old}",
            f"rm {old}",
            f"mv {old} {new}",
            f"mv {old} {word}",
            f"mv {old} {word}; " + self.new_file(word, old),
            f"cp {old} {new}",
            f"touch {old}",
            f"chmod {pick([600, 644, 755])} {old}",
            f"ln -sfn /absent/{word} {new}",
            f"rm -f {directory}; mkdir -p {directory}; " + self.new_file(word, directory + "/a"),
            f"rm -r {directory}",
            f"mv -T {directory} {pick(DIRECTORIES + [word])}",
        ])

    def on_git(self, word, _):
        branch = self.random.choice(["main", "x", "y"])
        return self.random.choice([
            f"git add -A; git commit --allow-empty -qm {word}",
            f"git add -A; git commit --allow-empty -qm {word}",
            f"git commit --allow-empty -qam {word}",
            f"git commit --allow-empty --amend -qm {word}",
            "git add -A",
            "git status -s",
            f"git branch {branch}",
            f"git branch -D {branch}",
            f"git checkout -qb {branch}",
            f"git checkout -q {branch} --",
            f"git merge -qm {word} {branch} || git merge --abort",
            "git reset -q --hard",
            "git reset -q HEAD~",
            f"git tag {word}",
            f"git stash push -qm {word}",
            "git stash drop -q",
            "git pack-refs --all",
            "git gc -q",
        ])

    def some(self, side, picture, with_git):
        kinds = [self.on_files] * 3 + [self.on_git] * 2 * with_git
        return "; ".join(self.random.choice(kinds)(self.word(side), picture)
                         for _ in range(self.random.randint(1, 4)))

"""review-model.py FIRST LAST STEP: tries these seeds, each in a directory below the current one.

A seed is a random history of one project: edits on the host, runs under @target-review in two
workspaces, applies, discards, undos and kills. The model does not predict what snug does. It keeps
what each side wrote and removed, and checks after each step that nothing else was lost.
"""
import collections
import glob
import json
import os
import random
import signal
import subprocess
import sys

from review_sides import Edits, Shell, by_file, is_git

STEPS = 9
# The system calls at which `snugc changes` is killed, and about how many of each it makes.
KILL_POINTS = {"write": 20, "renameat2": 3, "renameat": 6, "unlinkat": 8, "mkdir": 4, "wait4": 30,
               "ftruncate": 2, "syncfs": 1, "unlink": 1}
GIT_CONFIG = "[user]\nname = T\nemail = t@example.test\n[maintenance]\nauto = false\n"
counts = dict.fromkeys(["runs", "applies", "discards", "undos", "kills"], 0)


def expect_none(facts, what):
    if facts:
        raise AssertionError("%s: %s" % (what, sorted(facts)))


def below(facts, paths):
    """With no path, all are meant. A ref, HEAD or the index brings the branches and the other two."""
    if any(path.startswith((".git/refs/heads", ".git/HEAD", ".git/index")) for path in paths):
        paths = paths + [".git/refs/heads", ".git/HEAD", ".git/index"]
    return {fact for fact in facts
            if not paths or any((fact[0] + "/").startswith(path + "/") for path in paths)}


class Workspace:
    def __init__(self, name):
        self.options = ["--name", name] if name else []
        self.subdirectory = "named/" + name if name else "."
        self.owed = set()     # the sandbox wrote these, and only the workspace has them
        self.written = set()  # all that it ever wrote
        self.removed = set()  # it removed these, so an apply may
        self.actions = []     # what `undo` can take back
        self.has_run = False

    def count_records(self):
        return len(glob.glob("%s/snug/targets/*/%s/undo/[0-9]*/log" %
                             (os.environ["XDG_DATA_HOME"], self.subdirectory)))


class Action:
    """What one apply or discard took from the model, and did to the host."""

    def __init__(self, before, after):
        self.before, self.after = before, after
        self.owed, self.removed = set(), set()


class History:
    def __init__(self, seed, log):
        self.random, self.log = random.Random(seed), log
        self.edits = Edits(self.random)
        self.with_git = seed % 4 != 0
        self.workspaces = [Workspace("")] + [Workspace("other")] * (seed % 5 == 0)
        self.shell = Shell(["sh"], log)
        self.dropped = set()  # the host removed these
        self.dropped_in_run = set()
        script = ["mkdir -p d/e"] + [self.edits.new_file(self.edits.word("first"), path)
                                     for path in ["a", "b", "c", "d/a", "d/b", "d/e/a"]]
        if self.with_git:
            script.append("git init -q --template= -b main; git add -A; git commit -qm first")
        self.host = self.shell.look(self.with_git, "; ".join(script))

    def say(self, text):
        print(text, file=self.log, flush=True)

    def look_at_host(self, after=":"):
        before, self.host = self.host, self.shell.look(self.with_git, after)
        for workspace in self.workspaces:
            workspace.owed -= self.host.facts
        return before

    def edit_host(self, _=None):
        script = self.edits.some("host", self.host, self.with_git)
        self.say("host$ " + script)
        gone = self.look_at_host(script).facts - self.host.facts
        self.dropped |= gone
        return gone

    def edit_inside(self, workspace, shell, before, is_stale=False):
        script = self.edits.some("box", before, self.with_git)
        self.say("inside$ " + script)
        after = shell.look(self.with_git, script)
        written, removed = after.facts - before.facts, before.facts - after.facts
        workspace.written |= written
        workspace.removed |= removed
        if is_stale:
            # A file that the host renamed during the run may show under both names until it ends.
            paths = collections.Counter(line for _, line in after.facts)
            written = {fact for fact in written if paths[fact[1]] == 1}
            # A directory that the host removed cannot be listed, but its files can be written.
            removed |= {fact for fact in workspace.owed - before.facts if fact[0] in script}
        # To put back what it started from is no change, so the host's removal of that stands.
        workspace.owed = (workspace.owed - removed | written) - self.host.facts - self.dropped
        for action in workspace.actions:
            action.owed -= removed

    def start_run(self, workspace):
        counts["runs"] += 1
        command = ["snug", *workspace.options, "-p", "model", ".", "--", "sh"]
        self.say("$ " + " ".join(command))
        shell = Shell(command, self.log)
        view = shell.look(self.with_git)
        workspace.has_run = True
        expect_none(workspace.owed - view.facts, "the sandbox's work is lost")
        return shell, view

    def run(self, workspace):
        shell, view = self.start_run(workspace)
        self.edit_inside(workspace, shell, view)
        if self.random.random() < 0.25:
            self.dropped_in_run |= self.edit_host()
            if self.random.random() < 0.5:
                self.edit_inside(workspace, shell, shell.look(self.with_git), is_stale=True)
        if self.random.random() < 0.15:
            self.say("the run is killed")
            counts["kills"] += 1
            shell.process.send_signal(self.random.choice([signal.SIGKILL, signal.SIGTERM]))
        shell.close()

    def changes(self, workspace, *words, under=()):
        command = [*under, "snugc", "changes", *words, *workspace.options]
        self.say("$ " + " ".join(command))
        result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        self.say(result.stderr.rstrip())
        killed = under and result.returncode == -signal.SIGKILL
        if result.returncode not in (0, 1) and not killed or "snugc: cannot" in result.stderr:
            raise AssertionError("it ended with status %d" % result.returncode)
        return result

    def listing(self, workspace):
        return json.loads(self.changes(workspace, "list", "--json").stdout)["changes"]

    def act(self, workspace, *words, may_kill=True):
        """Returns the host as it was, if the action took place. If not, nothing may have changed."""
        under = []
        if may_kill and self.random.random() < 0.3:
            call = self.random.choice(list(KILL_POINTS))
            when = self.random.randint(1, KILL_POINTS[call])
            under = ["strace", "-o/dev/null", f"-einject={call}:signal=KILL:when={when}"]
        if self.changes(workspace, *words, under=under).returncode < 0:
            counts["kills"] += 1
            self.listing(workspace)
        if workspace.count_records() != len(workspace.actions):
            return self.look_at_host()
        expect_none(self.look_at_host().whole() ^ self.host.whole(), "no action, but a change")
        return None

    def some_paths(self, workspace):
        paths = sorted({path for path, _ in workspace.owed | workspace.removed})
        paths += [os.path.dirname(path) for path in paths if "/" in path]
        return self.random.sample(paths, min(len(paths), self.random.choice([0, 1, 1, 2])))

    def check_renames(self, owed, before):
        on_host = {line for _, line in self.host.facts}
        for old, lines in by_file(before.facts).items():
            for new, moved in by_file(owed - self.host.facts).items():
                shared = lines & moved
                if 2 * len(shared) > max(len(lines), len(moved)) and not shared & on_host:
                    raise AssertionError("%s is gone, and its new name %s waits" % (old, new))

    def apply(self, workspace, paths=None, force=False, may_kill=True):
        paths = self.some_paths(workspace) if paths is None else paths
        owed = set(workspace.owed)
        before = self.act(workspace, "apply", *["--force"] * force, *paths, may_kill=may_kill)
        if not before:
            return
        counts["applies"] += 1
        lost, gained = before.facts - self.host.facts, self.host.facts - before.facts
        # To name a ref is to force it.
        forced = below(lost, [".git"]) if any(path.startswith(".git/") for path in paths) else set()
        if not force:
            expect_none(lost - workspace.removed - forced, "the host's work is lost")
            expect_none({fact for fact in gained - workspace.written - self.dropped_in_run
                         if not is_git(fact)}, "what the host removed is back")
            self.check_renames(owed, before)
        action = Action(before, self.host)
        action.owed, action.removed = owed - workspace.owed, workspace.removed & lost
        workspace.removed -= lost
        workspace.actions.append(action)
        self.dropped_by_apply(workspace, lost)

    def dropped_by_apply(self, workspace, lost):
        if len(self.workspaces) > 1:
            self.dropped |= lost

    def force(self, workspace):
        self.apply(workspace, force=True)

    def discard(self, workspace):
        paths = self.some_paths(workspace)
        before = self.act(workspace, "discard", *paths)
        if not before:
            return
        counts["discards"] += 1
        expect_none(before.whole() ^ self.host.whole(), "a discard changed the host")
        action = Action(before, self.host)
        action.owed, action.removed = below(workspace.owed, paths), below(workspace.removed, paths)
        workspace.owed -= action.owed
        workspace.removed -= {fact for fact in action.removed if not is_git(fact)}
        workspace.actions.append(action)

    def undo(self, workspace, may_kill=True):
        if not workspace.actions:
            return
        before = self.act(workspace, "undo", may_kill=may_kill)
        if not before:
            return
        counts["undos"] += 1
        action = workspace.actions.pop()
        brought = action.after.facts - action.before.facts
        expect_none(before.facts - self.host.facts - brought, "undo lost the host's work")
        expect_none(action.before.facts - action.after.facts - self.host.facts,
                    "undo did not bring the host's work back")
        if before.whole() == action.after.whole():
            expect_none(action.before.whole() ^ self.host.whole(), "undo was not exact")
        workspace.owed |= action.owed - self.host.facts - self.dropped
        workspace.removed |= action.removed
        self.dropped_by_apply(workspace, before.facts - self.host.facts)

    def check_repository(self):
        if self.with_git:
            said = self.shell.run("git fsck --strict --no-dangling 2>&1 || echo failed;"
                                  "find .git -name '*.lock'")
            expect_none(said.splitlines(), "git fsck")

    def finish(self, workspace):
        """All that still waits can be had."""
        self.apply(workspace, [], may_kill=False)
        if workspace.owed:
            self.apply(workspace, [".", ".git/refs", ".git/HEAD", ".git/index"], True, False)
        expect_none(workspace.owed, "the sandbox's work never arrived")

    def play(self):
        steps = [self.run] * 5 + [self.edit_host] * 4 + [self.apply] * 4 + [self.discard] * 2
        steps += [self.undo] * 4 + [self.force]
        for _ in range(STEPS):
            workspace = self.random.choice(self.workspaces)
            (self.random.choice(steps) if workspace.has_run else self.run)(workspace)
        for workspace in self.workspaces:
            if workspace.has_run:
                self.finish(workspace)
        self.check_repository()
        expect_none([path for path in self.host.modes if ".snug-" in path], "left in the project")


def try_seed(top, seed):
    """Returns whether it passed. If not, its directory stays."""
    directory = "%s/%d" % (top, seed)
    os.makedirs(directory + "/project")
    os.chdir(directory + "/project")
    os.environ.update(XDG_DATA_HOME=directory + "/data", XDG_STATE_HOME=directory + "/state")
    with open(directory + "/log", "a+") as log:
        history = History(seed, log)
        try:
            history.play()
        except AssertionError as error:
            log.seek(0)
            print("%sseed %d failed: %s\n" % (log.read(), seed, error), flush=True)
            return False
        finally:
            history.shell.close()
    subprocess.run(["sh", "-c", 'chmod -R u+rwX "$0" && rm -r "$0"', directory], cwd=top, check=True)
    return True


def main():
    first, last, step = map(int, sys.argv[1:])
    top, seeds = os.getcwd(), range(first, last + 1, step)
    profiles = os.environ["XDG_CONFIG_HOME"] + "/snug/profiles.d"
    dates = {"GIT_%s_DATE" % who: "2020-01-01 00:00 +0000" for who in ["AUTHOR", "COMMITTER"]}
    os.makedirs(profiles, exist_ok=True)
    os.environ.update(dates)
    with open(os.environ["HOME"] + "/.gitconfig", "w") as file:
        file.write(GIT_CONFIG)
    with open(profiles + "/model.toml", "w") as file:
        file.write('[profile.model]\ninclude = ["@git", "@target-review"]\n')
        file.writelines('environ.set.%s = "%s"\n' % item for item in dates.items())
    failed = [seed for seed in seeds if not try_seed(top, seed)]
    print("%d seeds, %d failed %s; %s" % (len(seeds), len(failed), failed,
                                          ", ".join("%d %s" % (n, what) for what, n in counts.items())))
    return bool(failed)


sys.exit(main())

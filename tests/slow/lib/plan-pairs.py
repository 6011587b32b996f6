"""plan-pairs.py SEED FAMILIES SYSTEM: where diff exits with 0, the new sandbox can do nothing new.

A family is a random profile and its near variants. Each is compiled, and probed by abilities.py;
then diff judges every ordered pair, and so does `check --within`, with the old plan for a ceiling.
SYSTEM is a directory of root's that has the system's links.
"""

import itertools
import os
import random
import socket
import subprocess
import sys
from pathlib import Path

HOME, TARGET, SYSTEM = Path.home(), Path.cwd(), Path(sys.argv[3])
WORK = Path(os.environ["TEST_DIR"]) / "tester" / ".work"
PROBE = (Path(__file__).parent / "abilities.py").read_text()
VARIANTS = 5

IN_HOME = [HOME / name for name in ("a", "a/b", "a/b/c", "e", "e/b", "e/c")]
IN_TARGET = [TARGET, TARGET / "sub", TARGET / "sub/deep"]
IN_SYSTEM = [SYSTEM / name for name in ("public", "private", "private/inner")]
LINKS = [SYSTEM / name for name in ("public/conf", "public/conf/inner", "public/home")]
AREAS = [IN_HOME[:3], IN_TARGET[1:], IN_SYSTEM + LINKS[:2], IN_HOME[:3] + IN_SYSTEM[:1] + LINKS[2:]]
GRANTS = ["ro", "ro", "rw", "rw", "overlay", "staged"]
OTHERS = ["hide", "hide", "protect", "protect", "tmpfs", "cache"]
WILDCARDS = ["*/f", "**/f", "**/b*", "**/deep", "**/inner"]
TARGETS = ["@target-rw", "@target-ro", "@target-scratch", "@target-review"]


def furnish():
    """Gives each directory its file and its socket, and returns the sockets."""
    sockets = []
    for directory in IN_HOME + IN_TARGET + IN_SYSTEM:
        directory.mkdir(parents=True, exist_ok=True)
        (directory / "f").write_text(f"{directory}\n")
    for directory in IN_HOME + IN_TARGET + [SYSTEM / "private/inner"]:
        sockets.append(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
        sockets[-1].bind(str(directory / "sock"))
    return sockets


def random_line(area):
    """A key, its value, and the path that may be absent, if one may."""
    path, draw = random.choice(area), random.random()
    if draw < 0.05:
        return "variable", random.choice(["inherit.CANARY = true", "set.CANARY = 'own'"]), None
    if draw < 0.2:
        source = random.choice([HOME / "e", HOME / "a", HOME / "absent"])
        at = random.choice([path, "/data"])
        return random.choice(["ro", "rw"]), f"{source}:{at}", source
    if draw > 0.88:
        return random.choice(["hide", "protect"]), f"{path}/{random.choice(WILDCARDS)}", None
    key = random.choice(GRANTS if draw < 0.6 else OTHERS)
    may_be_absent = key not in ("tmpfs", "cache") and random.random() < 0.2
    return key, str(path), path if may_be_absent else None


def vary(profile, area):
    target, lines = profile
    draw = random.random()
    if draw < 0.15:
        return random.choice(TARGETS), lines
    if draw < 0.55:
        return target, lines + [random_line(area)]
    kept = random.sample(lines, len(lines) - 1)
    return target, kept if draw < 0.8 else kept + [random_line(area)]


def toml(profile):
    target, lines = profile
    keys = {"include": {"@sys", "@home", target}}
    variables = set()
    for key, value, optional in lines:
        (variables if key == "variable" else keys.setdefault(key, set())).add(value)
        if optional:
            keys.setdefault("optional", set()).add(str(optional))
    text = [f"{key} = {sorted(values)}" for key, values in keys.items()]
    return "\n".join(["[profile.p]", *text, *(f"environ.{v}" for v in sorted(variables)), ""])


def run(*command, **variables):
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | variables)


def changed_on_host():
    changed = set()
    for directory in IN_HOME + IN_TARGET + IN_SYSTEM:
        if (directory / "f").read_text() != f"{directory}\n":
            changed.add(f"change {directory}")
            (directory / "f").write_text(f"{directory}\n")
    return changed


def abilities(profile, plan):
    """None if snug refuses the profile. Each run has a state and stores of its own."""
    own = {"XDG_STATE_HOME": f"{plan}.state", "XDG_DATA_HOME": f"{plan}.data"}
    (Path(os.environ["XDG_CONFIG_HOME"]) / "snug/profiles.d/p.toml").write_text(toml(profile))
    if run("snugc", "--no-defaults", "-p", "p", "-o", plan, **own).returncode != 0:
        return None
    arguments = [str(WORK.stat().st_dev), HOME, SYSTEM, "/data"]
    probed = run("snugx", plan, "--", "python3", "-ISc", PROBE, *arguments, CANARY="the host's", **own)
    if probed.returncode == 125:
        return None
    assert probed.returncode == 0, probed.stderr
    return set(probed.stdout.splitlines()) | changed_on_host()


def family(number):
    """The plans that run, each with its profile and its abilities."""
    area = random.choice(AREAS)
    first = random.choice(TARGETS), [random_line(area) for _ in range(random.randint(1, 4))]
    profiles = [first] + [vary(first, area) for _ in range(VARIANTS)]
    plans = [WORK / f"{number}-{index}.json" for index in range(len(profiles))]
    members = [(plan, profile, abilities(profile, plan)) for plan, profile in zip(plans, profiles)]
    return [member for member in members if member[2] is not None]


def main():
    random.seed(sys.argv[1])
    WORK.mkdir()
    (Path(os.environ["XDG_CONFIG_HOME"]) / "snug/profiles.d").mkdir(parents=True)
    sockets = furnish()
    harmless, gains = 0, set()
    for number in range(int(sys.argv[2])):
        for old, new in itertools.permutations(family(number), 2):
            gained, verdict = new[2] - old[2], run("snugc", "diff", old[0], new[0])
            assert verdict.returncode in (0, 1), verdict.stderr
            if gained and run("snugc", "check", "--within", old[0], new[0]).returncode != 1:
                sys.exit(f"ceiling {toml(old[1])}\nplan {toml(new[1])}\ngained {gained}")
            if gained and verdict.returncode == 0:
                sys.exit(f"old {toml(old[1])}\nnew {toml(new[1])}\n{verdict.stdout}\ngained {gained}")
            harmless += verdict.returncode == 0 and toml(old[1]) != toml(new[1])
            gains |= {ability.split()[0] for ability in gained}
    print(harmless, "pairs passed as harmless; the probe saw gains in:", *sorted(gains))
    for server in sockets:
        server.close()


main()

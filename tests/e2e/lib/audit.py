"""audit.py PLAN DUMP: holds a sandbox's mount table and environment against its pinned plan.

DUMP is /proc/self/mountinfo, a NUL and /proc/self/environ, as read inside. This runs on the host,
in the environment that snugx had, and prints each difference. It shares no code with snugx.
"""

import fnmatch
import grp
import json
import os
import pwd
import re
import sys

HOST_CONTENT = ("ro", "rw", "dev", "overlay", "staged")
FILE_SYSTEMS = {"tmpfs": "tmpfs", "proc": "proc", "devpts": "devpts"}
FILE_SYSTEMS.update(overlay="overlay", staged="overlay")

plan = json.load(open(sys.argv[1]))
table, _, variables_inside = open(sys.argv[2]).read().partition("\0")
names = {
    "user": pwd.getpwuid(os.getuid()).pw_name,
    "group": grp.getgrgid(os.getgid()).gr_name,
    "uid": str(os.getuid()),
    "gid": str(os.getgid()),
    "shell": os.environ["SHELL"],
    **{name: os.environ[f"XDG_{name.upper()}_HOME"] + "/snug" for name in ("config", "state", "data")},
    **plan["pinned"],
}


def expand(template):
    return re.sub(r"\{\{|\{(\w+)\}", lambda m: names[m[1]] if m[1] else "{", template)


def within(path, directory):
    return path == directory or path.startswith(directory.rstrip("/") + "/")


def read_mounts(text):
    """The options and the type of each mount that no later one covers."""
    mounts = {}
    for fields in sorted(map(str.split, text.splitlines()), key=lambda fields: fields[4] != "/"):
        point = re.sub(r"\\(\d{3})", lambda m: chr(int(m[1], 8)), fields[4])
        mounts = {other: mount for other, mount in mounts.items() if not within(other, point)}
        mounts[point] = (set(fields[5].split(",")), fields[fields.index("-") + 1])
    return mounts


def source_of(path, grants):
    """What the deepest grant above `path` shows there, as a path of the host; or None."""
    above = [at for at in grants if within(path, at)]
    if not above:
        return None
    at = max(above, key=len)
    source = "/proc" if grants[at][0] == "proc" else grants[at][1]
    return source and source + path[len(at) :]


def own_cgroups():
    unified = os.path.exists("/sys/fs/cgroup/cgroup.controllers")
    for line in open("/proc/self/cgroup").read().splitlines():
        _, controllers, path = line.split(":", 2)
        tree = os.path.normpath("/sys/fs/cgroup/" + controllers)
        if re.fullmatch("" if unified else "cpu.*|memory", controllers) and os.path.exists(tree + path):
            yield tree, os.path.normpath(tree + path)


def planned_grants():
    grants = {}
    for entry in plan["mounts"]:
        at, kind = expand(entry["at"]), entry["kind"]
        if kind in HOST_CONTENT:
            source = os.path.realpath(expand(entry.get("source", entry["at"])))
            if os.path.exists(source):
                grants[at if "source" in entry else source] = (kind, source, at)
        elif kind in ("tmpfs", "proc", "devpts", "cache"):
            grants[at] = (kind, None, at)
        elif kind == "cgroup":
            grants.update({tree: ("ro", source, tree) for tree, source in own_cgroups()})
    return grants


def planned_mounts():
    """Each mount point with its kind, and those that may be left to the mount above them."""
    grants = planned_grants()
    mounts = {"/": "root", **{at: grant[0] for at, grant in grants.items()}}
    spare = {at for at, grant in grants.items() if at != grant[2]}
    for at, (kind, source, _) in grants.items():
        for point in host_mounts if source and kind in ("ro", "rw", "dev") else ():
            inside = at + point[len(source) :]
            if point != source and within(point, source) and source_of(inside, grants) == point:
                mounts.setdefault(inside, "ro" if "ro" in host_mounts[point][0] else kind)
    covers = [(entry["kind"], os.path.realpath(expand(entry["at"]))) for entry in plan["mounts"]]
    covers += [("hide", expand(path)) for path in plan["private"]]
    for wanted in ("pin", "file", "protect", "hide"):
        for kind, at in covers:
            source = source_of(at, grants)
            hidden = any(mounts[m] == "hide" and within(at, m) for m in mounts if m not in grants)
            if kind == wanted and not hidden and (at in mounts or source and os.path.exists(source)):
                mounts[at] = mounts.get(at, kind) if kind == "pin" else kind
    return mounts, spare


def audit_mounts():
    seen = read_mounts(table)
    planned, spare = planned_mounts()
    for point in seen.keys() - planned.keys():
        yield f"{point} is mounted, and not in the plan"
    for point in planned.keys() - seen.keys() - spare:
        yield f"{point} is in the plan, and not mounted"
    for point in seen.keys() & planned.keys():
        (options, system), kind = seen[point], planned[point]
        wanted = {"nosuid", "ro" if kind in ("root", "ro", "dev", "file", "protect", "hide") else "rw"}
        wanted |= set() if kind in ("dev", "devpts") else {"nodev"}
        if not wanted <= options or FILE_SYSTEMS.get(kind, system) != system:
            yield f"{point} is planned as {kind}, and is {system} {sorted(options)}"


def audit_list(entry, value):
    fixed = [expand(element) for element in entry["list"] if element != "{host}"]
    host = os.environ.get(entry["name"], "").split(":") if "{host}" in entry["list"] else []
    elements = value.split(":") if value else []
    return set(fixed) <= set(elements) <= set(fixed + host)


def audit_environment():
    seen = dict(each.split("=", 1) for each in variables_inside.split("\0") if each)
    planned = {}
    for entry in plan["environ"]:
        name = entry["name"]
        if entry.get("inherit"):
            planned.update({each: os.environ[each] for each in fnmatch.filter(os.environ, name)})
        elif "value" in entry:
            planned[name] = expand(entry["value"])
        elif "service" in entry or audit_list(entry, seen.get(name)):
            planned.update({each: seen[each] for each in fnmatch.filter(seen, name)})
        else:
            planned[name] = entry["list"]
    for name in seen.keys() | planned.keys():
        if seen.get(name) != planned.get(name):
            yield f"{name} is {seen.get(name)}, and planned as {planned.get(name)}"


host_mounts = read_mounts(open("/proc/self/mountinfo").read())
differences = sorted([*audit_mounts(), *audit_environment()])
sys.exit("\n".join(differences) or 0)

#!/usr/bin/env bats
# Every profile key, and every setting of a service, shows in the reports.
load ../lib/common

# A key; what --dry-run shows; what --explain says; whether adding it widens (+), removing it does
# (-), both do (~), or neither (=); and a profile's lines that use it.
features() {
	cat <<-'END'
		ro | ~/a | ~/a | + | ro = ["~/a"]
		rw | ~/a | change the project and ~/a | + | rw = ["~/a"]
		optional | ~/none | ~/none | + | ro = ["~/none"]; optional = ["~/none"]
		ro_entries | ~/a/b | ~/a/b | + | ro_entries = ["~/a"]
		ro_installed | /etc/shells | | + | ro_installed = ["/etc/shell*"]
		system | cgroup | own cgroup | = | system = ["cgroup"]
		overlay | overlay | throw-away | + | overlay = ["~/a"]
		staged | staged | snugc changes | + | staged = ["~/a"]
		cache | ~/c | ~/c | + | cache = ["~/c"]
		keep | kept in | lasts for this project | + | overlay = ["~/a"]; keep = ["~/a"]
		shell | /snug/history | shell history | + | shell = true
		ro_scripts | ~/a/lib | ~/a/lib | + | ro_scripts = ["~/a"]
		tmpfs | /scratch | | = | tmpfs = ["/scratch"]
		symlink | to /usr | | = | symlink = [{at = "/link", target = "/usr"}]
		files | "hello" | | = | files = [{at = "~/f", text = "hello"}]
		nss | /etc/passwd | | = | nss = true
		protect | {target}/p | ./p | - | protect = ["{target}/p"]
		hide | {target}/p | ./p | - | hide = ["{target}/p"]
		watch | {target}/p | /p | - | watch = ["{target}/p"]
		devices | /dev/fuse | /dev/fuse | + | devices = ["/dev/fuse"]; optional = ["/dev/fuse"]
		desktop | x11 | X display | + | desktop = ["x11"]
		proc | /proc | host's /proc | + | proc = "host"
		environ.set | LD_PRELOAD | LD_PRELOAD | + | environ.set.LD_PRELOAD = "/usr/lib/x.so"
		environ.inherit | EDITOR | EDITOR | + | environ.inherit.EDITOR = true
		environ.merge | /usr/games | | = | environ.merge.PATH = ["/usr/games"]
		environ.prepend | /usr/games | | = | environ.prepend.PATH = ["/usr/games"]
		environ.sanitise | sanitise | part of PATH | + | environ.sanitise.PATH = true
		environ.types | PLUGINS | | = | environ.types.PLUGINS = "path"; environ.set.PLUGINS = "/usr"
		network | egress | the internet | + | network = "egress"
		dns | dns | | + | network = "egress"; dns = true
		mtu | 1400 | | + | network = "egress"; mtu = 1400
		allow_hosts | a.test | a.test | + | allow_hosts = ["a.test"]
		deny_hosts | b.a.test | b.a.test | + | allow_hosts = ["*.a.test"]; deny_hosts = ["b.a.test"]
		ask_hosts | ask | snugc ask | + | ask_hosts = true
		host_ports | 5432 | 5432 | + | host_ports = [5432]
		publish | 3000 | 3000 | + | publish = [3000]
		listen_names | web | web | + | listen_names = ["web"]
		identity.ssh | ~/key.pub | ~/key.pub | + | identity.ssh = {host = "a.test", key = "~/key.pub", agent = "proxy"}
		identity.git | me@a.test | me@a.test | + | identity.git = {name = "Me", email = "me@a.test"}
		identity.gh | octo | GH_TOKEN | + | identity.gh = {host = "github.com", user = "octo"}; allow_hosts = ["github.com", "api.github.com"]
		git | name and email | name and email | ~ | git = "extract"
		package_managers | yarn | settings for yarn | + | package_managers = ["yarn"]
		settings.carry | git:core.pager | git:core.pager | ~ | git = "extract"; settings.carry = ["git:core.pager"]
		settings.omit | git:alias.* | git:alias.* | ~ | git = "extract"; settings.omit = ["git:alias.*"]
		agents | claude | claude | + | agents = ["claude"]
		secrets | API_KEY | API_KEY | + | secrets.API_KEY = {from_env = "KEY", hosts = ["a.test"]}; allow_hosts = ["a.test"]
		podman | images | containers | + | podman = "build"
		limits.processes | 77 | 77 processes | - | limits.processes = 77
		limits.address_space | 7 GiB | 7 GiB | - | limits.address_space = "7GiB"
		limits.cpu_time | 7 minutes | 7 minutes | - | limits.cpu_time = "7m"
		limits.file_size | 7 GiB | 7 GiB | - | limits.file_size = "7GiB"
		limits.open_files | 77 | 77 open files | - | limits.open_files = 77
		limits.timeout | 7 hours | 7 hours | - | limits.timeout = "7h"
		limits.grace | 7 minutes | 7 minutes | + | limits.grace = "7m"
		limits.memory | 7 GiB | 7 GiB of memory | - | limits.memory = "7GiB"
		limits.cpus | 7.5 | 7.5 processors | - | limits.cpus = 7.5
		syscalls.allow | mine | nested | + | syscalls.allow = ["nesting"]
		syscalls.deny | ptrace | ptrace | - | syscalls.deny = ["ptrace"]
		commands.deny | ^rm | refused | - | commands.deny = ["^rm"]
		commands.ask | ^rm | need a yes | - | commands.ask = ["^rm"]
		commands.allow | ^rm x | refused | ~ | commands.deny = ["^rm"]; commands.allow = ["^rm x"]
	END
}

setup() {
	# shellcheck disable=SC2034
	TEST_TIMEOUT=180
	common_setup
	mkdir -p "$HOME"/a/{b,lib}
	snugc key show >"$HOME/key.pub"
	profile mine 'description = "nothing"'
	snugc -p mine -o ../before.json
}

compile_feature() {
	profile mine "${1//; /$'\n'}"
	snugc -p mine -o ../after.json
}

widens() {
	snugc diff "$@" >/dev/null && return 1
	[[ $? == 1 ]]
}

@test "the table here has every key" {
	assert_equal "$({ features | cut -d' ' -f1 && printf '%s\n' description include; } | sort)" \
		"$(snugc help keys | sed -En 's/^([a-z_.]*[a-z])(\.NAME)? .*/\1/p' | sort)"
}

@test "the profile schema accepts each line of the table" {
	need python3
	features | python3 -c '
import json, sys, tomllib
lines = [line.split("|")[4].replace("; ", "\n") for line in sys.stdin]
print(json.dumps({"profile": {f"p{n}": tomllib.loads(text) for n, text in enumerate(lines)}}))' |
		assert_schema profile
}

@test "each key shows in --dry-run, --explain and diff" {
	local key row sentence effect toml report faults=()

	while IFS='|' read -r key row sentence effect toml; do
		compile_feature "$toml"
		report=$(snugc --dry-run --plan ../after.json)
		[[ $(grep -E '  .*\bmine\b' <<<"$report") == *"${row:1:-1}"* && $report != *'← unknown'* ]] ||
			faults+=("$key is not in the dry run")
		report=$(snugc --explain --json --plan ../after.json)
		[[ $sentence == ' ' || $report == *"${sentence:1:-1}"* ]] || faults+=("$key is not explained")
		report=$(widens ../before.json ../after.json && echo -n +; widens ../after.json ../before.json && echo -n -; true)
		report=${report/+-/'~'}
		[[ ${report:-=} == "${effect:1:-1}" ]] || faults+=("$key: diff says $report")
	done < <(features)
	((${#faults[@]} == 0)) || fail "${faults[@]}"
}

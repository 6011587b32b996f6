# bash completion for snug, snugc and snugx

_snug_words() {
	mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -W "$1" -- "$word")
}

_snug_files() {
	compopt -o filenames 2>/dev/null
	mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "$1" -- "$word")
}

# The names come from files, so they are compared and never expanded. Only the last name of a
# list is completed, and readline replaces only what follows its last word break, such as "@".
_snug_profiles() {
	local name head=${word%"${word##*,}"} kept=${word%"$replaced"}

	while read -r name _; do
		name=$head${name%\*}
		[[ $name != "$word"* ]] || COMPREPLY+=("${name#"$kept"}")
	done < <(snugc --verb profile list "${loaded[@]}" 2>/dev/null)
}

_snug_runs() {
	_snug_words "$(snugc --verb ps "$@" --json 2>/dev/null | grep -oE '"(id|name)": *"[[:alnum:]_.-]+"' | cut -d '"' -f 4)"
}

_snug_grant() {
	case $previous in
	ro | rw | at | hide | device | optional) _snug_files -f ;;
	path | path-first) _snug_files -d ;;
	env) mapfile -t COMPREPLY < <(compgen -e -- "$word") ;;
	host | port | publish | carry | omit | line) ;;
	*)
		_snug_words 'ro rw hide host env port publish device optional path path-first carry omit line'
		_snug_profiles
		;;
	esac
}

_snug_verb() {
	local select='-p -f --no-defaults' options='' actions='' files=-d

	case $verb in
	'') options="$select -o --name --lsp --portable --expires --key --run --explain --dry-run --plan --json --version"
		((count > 1)) || actions=$verbs ;;
	allow) files=-f ;;
	changes) options='-C --json --force --branch --name --all --no-undo' actions='list diff apply discard undo recover' files=-f ;;
	check) options="$select --within -C --json" files=-f ;;
	config | doctor) options='--json' files='' ;;
	diff) options='--json --markdown' files=-f ;;
	engine) options='--json --all' actions='list gc' ;;
	exec) options='--cwd --timeout --status-fd' ;;
	fix) options='-w' actions='apparmor subuid' files='' ;;
	gc) options='--dry-run --json --gone --drop-caches' files='' ;;
	grant) options='--remove -C' ;;
	guard) options='--accept --json' ;;
	help) actions=$verbs files='' ;;
	init) options="$select -y --yes" ;;
	inspect) options='--json --follow' ;;
	key) options='--json --for --until' actions='show list trust untrust' files=-f ;;
	learn) options="$select --json" ;;
	profile) options='-f --json' actions='list show tree dot' files='' ;;
	ps) options='--all --json' files='' ;;
	selftest) options="$select --json" files=-f ;;
	shim) options='--remove --json' files='' ;;
	why) options="$select --plan -C --json --write --command --settings" files=-f ;;
	esac
	if [[ $word == -* ]]; then
		_snug_words "$options --help"
	elif [[ -n $verb && -n $actions ]] && ((count == 2)); then
		_snug_words "$actions"
	elif [[ $verb == grant ]]; then
		_snug_grant
	elif [[ $verb == exec || $verb == stop ]]; then
		_snug_runs
	elif [[ $verb == inspect ]]; then
		_snug_runs -a
	elif [[ $verb == shim && $line == *' --remove '* ]]; then
		mapfile -t COMPREPLY < <(cd "${XDG_DATA_HOME:-$HOME/.local/share}/snug/shims" 2>/dev/null && compgen -f -X '.*' -- "$word")
	elif [[ $verb == shim ]]; then
		_snug_files -c
	elif [[ $verb == profile ]]; then
		_snug_profiles
	else
		[[ -n $verb ]] || _snug_words "$actions"
		[[ -z $files ]] || _snug_files "$files"
	fi
}

_snug() {
	local verbs='allow ask changes check config diff doctor engine exec fix gc grant guard help init inspect key learn profile proxy ps selftest shim stop why'
	local line=${COMP_LINE:0:COMP_POINT} replaced=$2 words word previous count verb='' loaded=() i

	# COMP_WORDS is cut at "@", which starts the name of each built-in profile.
	read -ra words <<<"$line"
	[[ $line != *[[:space:]] ]] || words+=('')
	count=$((${#words[@]} - 1)) word=${words[count]} previous=${words[count - 1]} COMPREPLY=()
	if ((count > 1)) && [[ " $verbs " == *" ${words[1]} "* ]]; then verb=${words[1]}; fi
	for ((i = 1; i < count; i++)); do
		[[ ${words[i]} != -f ]] || loaded+=(-f "${words[i + 1]}")
		[[ ${words[i]} == -- ]] || continue
		if ((i == count - 1)); then _snug_files -c; else _snug_files -f; fi
		return 0
	done
	case $previous in
	-p) _snug_profiles ;;
	-C) _snug_files -d ;;
	--drop-caches | --gone) _snug_files -d ;;
	-f | -o | --key | --plan | --within) _snug_files -f ;;
	--cwd | --expect | --for | --name | --status-fd | --timeout | --keep-fd) ;;
	*)
		if [[ ${1##*/} != snugx ]]; then
			_snug_verb
		elif [[ $word == -* ]]; then
			_snug_words '-C --cwd --name --for --verify --accept-grants --expect --status-fd --keep-fd --help --version'
		else
			_snug_files -f
		fi
		;;
	esac
	return 0
}

complete -F _snug snug snugc snugx

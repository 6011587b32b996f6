#compdef snug snugc snugx

_snug_profiles() {
	local -a names loaded
	local i

	for ((i = 2; i < CURRENT - 1; i++)); do
		[[ $words[i] == -f ]] && loaded+=(-f ${(Q)words[i + 1]})
	done
	names=(${(f)"$(snugc --verb profile list $loaded 2>/dev/null)"})
	names=(${names/(#b)([^ *]##)[ *]#/$match[1]:})
	compset -P '*,'
	_describe -t profiles profile names -qS,
}

_snug_runs() {
	compadd -- $(snugc --verb ps --json 2>/dev/null | grep -oE '"(id|name)": *"[[:alnum:]_.-]+"' | cut -d '"' -f 4)
}

_snug_records() {
	compadd -- $(snugc --verb ps -a --json 2>/dev/null | grep -oE '"(id|name)": *"[[:alnum:]_.-]+"' | cut -d '"' -f 4)
}

_snug_grant() {
	case $words[CURRENT-1] in
	ro | rw | at | hide | device | optional) _files ;;
	path | path-first) _files -/ ;;
	env) _parameters -g '*export*' ;;
	host | port | publish | carry | omit | line) _message $words[CURRENT-1] ;;
	*)
		compadd ro rw hide host env port publish device optional path path-first carry omit line
		_snug_profiles
		;;
	esac
}

_snug_verbs() {
	local -a verbs=(
		'allow:approve a profile file for -f'
		'ask:decide on the hosts that a sandbox wants'
		'changes:review what a sandbox staged'
		'check:tell whether a plan is fresh'
		'config:show the preferences'
		'diff:show how two plans differ in meaning'
		'doctor:try what snug needs of this host'
		'engine:list or remove container stores'
		'exec:run a command in a running sandbox'
		'fix:show or make the changes that this host needs'
		'gc:show what snug keeps on disk, and remove what is orphaned'
		'grant:change the set-up of a project'
		'guard:show or accept what @guard has found'
		'help:show a summary'
		'init:set a project up'
		'inspect:show what a run did'
		'key:manage signers'
		'learn:suggest a profile for what a command missed'
		'profile:show the profiles'
		'proxy:open HTTP doors to a browser'
		'ps:list the running sandboxes'
		'selftest:probe a real sandbox'
		'shim:make a program always run in a sandbox'
		'stop:end a running sandbox'
		'why:name the grant that gives something'
	)

	_describe -t verbs verb verbs
}

_snug() {
	local json='--json[print JSON]' dashes=$words[(i)--] verb=$words[2]
	local -a select=(
		'*-p[add profiles]:profile:_snug_profiles'
		'*-f[load profiles from a file]:file:_files'
		'--no-defaults[leave out the default profiles]'
	)

	if ((dashes < CURRENT)); then
		shift dashes words
		((CURRENT -= dashes))
		_normal
		return
	fi
	if [[ $service == snugx ]]; then
		_arguments '-C[the target of a portable plan]:directory:_files -/' \
			'--verify[print the signer and the digest]' '--expect[refuse any other plan]:digest' \
			'--cwd[where the command starts]:directory:_directories' '--accept-grants[let snugc grant add hosts]' \
			'--status-fd[write events as JSON]:descriptor' '*--keep-fd[let a descriptor in]:descriptor' \
			'--for[the verb of snugc that makes this run]:verb' \
			'--name[name the run]:name' --help --version ':plan:_files'
		return
	fi
	((CURRENT > 2)) || verb=
	case $verb in
	allow) _arguments ': :' '*:file:_files' ;;
	ask | proxy) _arguments ': :' ':directory:_files -/' ;;
	changes)
		_arguments $json '--force[overwrite what the host has changed]' '-C[the target]:directory:_files -/' \
			'--branch[apply as commits on a new branch]:branch:' \
			'--name[the changes of the runs with this name]:name:' '--all[every project]' \
			'--no-undo[discard for good]' \
			': :' ':action:(list diff apply discard undo recover)' '*:file:_files'
		;;
	check) _arguments $select $json '--within[hold the plan against a ceiling]:ceiling:_files' ': :' ':plan:_files' ;;
	config | doctor) _arguments $json ': :' ;;
	diff) _arguments $json '--markdown[for a pull request]' ': :' ':old plan:_files' ':new plan:_files' ;;
	engine) _arguments $json '--all[every store]' ': :' ':action:(list gc)' ':directory:_files -/' ;;
	exec)
		_arguments '--cwd[where the command starts]:directory:_files -/' '--timeout[end the command after this time]:time' \
			'--status-fd[write events as JSON]:descriptor' ': :' ':run:_snug_runs'
		;;
	gc)
		_arguments $json '--dry-run[remove nothing]' '--gone[take this project as gone]:directory:_files -/' \
			'--drop-caches[remove its kept caches]:directory:_files -/' ': :'
		;;
	grant) _arguments '--remove[take it out]' '-C[the target]:directory:_files -/' ': :' '*:what:_snug_grant' ;;
	guard) _arguments $json '--accept[acknowledge the findings]' ': :' ':directory:_files -/' ;;
	fix) _arguments '-w[make the changes]' ': :' '::what:(apparmor subuid)' ;;
	help) _arguments ': :' ':verb:_snug_verbs' ;;
	init) _arguments $select {-y,--yes}'[do not ask]' ': :' ':directory:_files -/' ;;
	inspect) _arguments $json '--follow[go on until the run ends]' ': :' ':run:_snug_records' ;;
	key) _arguments $json '*--for[trust it only in this directory]:directory:_files -/' \
		'--until[trust it only until this date]:date' ': :' ':action:(show list trust untrust)' ':public key:_files' ;;
	learn) _arguments $select $json ': :' ':directory:_files -/' ;;
	profile) _arguments $select[2] $json ': :' ':action:(list show tree dot)' '*:profile:_snug_profiles' ;;
	ps) _arguments $json {-a,--all}'[the ended ones too]' ': :' ;;
	stop) _arguments ': :' ':run:_snug_runs' ;;
	selftest) _arguments $select $json ': :' ':plan:_files' ;;
	shim)
		if ((words[(I)--remove])); then
			compadd -- ${XDG_DATA_HOME:-$HOME/.local/share}/snug/shims/*(N:t)
		else
			_arguments $json '--remove[remove these shims]' ': :' '*:program:_command_names -e'
		fi
		;;
	why)
		_arguments $select $json '--plan[ask a saved plan]:plan:_files' '-C[the target]:directory:_files -/' \
			'--write[can it be changed]' '--command[can it be started]' \
			'--settings[what becomes of each setting]' ': :' ':what:_files'
		;;
	*)
		((CURRENT > 2)) || [[ $PREFIX == -* ]] || _snug_verbs
		_arguments $select $json '-o[write the plan there]:file:_files' \
			'--expires[the last day of the plan]:date' \
			'--name[name the run]:name' '--portable[tie the plan to no home or target]' '--key[sign through ssh-agent]:public key:_files' \
			'--lsp[the command is a language server]' \
			'--run[compile and run]' '--explain[describe the sandbox]' '--dry-run[list all that it has]' \
			'--plan[report on a saved plan]:plan:_files' --help --version ':directory:_files -/'
		;;
	esac
}

_snug "$@"

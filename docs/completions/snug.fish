# fish completion for snug, snugc and snugx. It is installed under each name, so it starts afresh.

function __snug_profiles
    set -l words (commandline -opc)
    set -l loaded
    for i in (seq 2 (count $words))
        test "$words[(math $i - 1)]" = -f; and set -a loaded -f $words[$i]
    end
    snugc --verb profile list $loaded 2>/dev/null | string replace -r '^([^ *]+)[ *]*' '$1\t'
end

# Whether the verb is one of the arguments; "none" stands for no verb.
function __snug_verb
    set -l words (commandline -opc)
    set -l verb none
    contains -- -- $words; and return 1
    contains -- "$words[2]" (__snug_verbs | string split -f1 \t); and set verb $words[2]
    contains -- $verb $argv
end

function __snug_at
    test (count (commandline -opc)) -eq $argv[1]
end

function __snug_verbs
    printf '%s\t%s\n' \
        allow 'approve a profile file for -f' \
        ask 'decide on the hosts that a sandbox wants' \
        changes 'review what a sandbox staged' \
        check 'tell whether a plan is fresh' \
        config 'show the preferences' \
        diff 'show how two plans differ in meaning' \
        doctor 'try what snug needs of this host' \
        engine 'list or remove container stores' \
        exec 'run a command in a running sandbox' \
        fix 'show or make the changes that this host needs' \
        gc 'show what snug keeps on disk, and remove what is orphaned' \
        grant 'change the set-up of a project' \
        guard 'show or accept what @guard has found' \
        help 'show a summary' \
        init 'set a project up' \
        inspect 'show what a run did' \
        key 'manage signers' \
        learn 'suggest a profile for what a command missed' \
        profile 'show the profiles' \
        proxy 'open HTTP doors to a browser' \
        ps 'list the running sandboxes' \
        selftest 'probe a real sandbox' \
        shim 'make a program always run in a sandbox' \
        stop 'end a running sandbox' \
        why 'name the grant that gives something'
end

function __snug_runs
    snugc --verb ps $argv --json 2>/dev/null | string match -arg '"(?:id|name)": *"([\w.-]+)"'
end

function __snug_grant
    switch (commandline -opc)[-1]
        case ro rw at hide device optional
            __fish_complete_path (commandline -ct)
        case path path-first
            __fish_complete_directories (commandline -ct)
        case env
            set --names --export
        case host port publish carry omit line
        case '*'
            printf '%s\n' ro rw hide host env port publish device optional path path-first carry omit line
            __fish_complete_list , __snug_profiles
    end
end

function __snug_shims
    set -l data ~/.local/share
    test -n "$XDG_DATA_HOME"; and set data $XDG_DATA_HOME
    set -l shims $data/snug/shims/*
    string replace -r '.*/' '' -- $shims
end

function __snug_command
    set -l words (commandline -opc)
    set -l dashes (contains -i -- -- $words); or return
    __fish_complete_subcommand --commandline $words[(math $dashes + 1)..] (commandline -ct)
end

for program in snug snugc snugx
    complete -c $program -e
    complete -c $program -l help -d 'show a summary'
    complete -c $program -l version -d 'show the version'
    complete -c $program -a '(__snug_command)'
end

for program in snug snugc
    set -l c complete -c $program
    $c -n '__snug_at 1; or __snug_verb help' -a '(__snug_verbs)'
    $c -n '__snug_verb none check init learn selftest why' -s p -x -a '(__fish_complete_list , __snug_profiles)' -d 'add profiles'
    $c -n '__snug_verb none check init learn selftest why profile' -s f -r -d 'load profiles from a file'
    $c -n '__snug_verb none check init learn selftest why' -l no-defaults -d 'leave out the default profiles'
    $c -n 'not __snug_verb allow ask exec fix grant help init proxy stop' -l json -d 'print JSON'
    $c -n '__snug_verb none' -s o -r -d 'write the plan there'
    $c -n '__snug_verb none' -l portable -d 'tie the plan to no home or target'
    $c -n '__snug_verb none' -l expires -x -d 'the last day of the plan'
    $c -n '__snug_verb check' -l within -r -d 'hold the plan against a ceiling'
    $c -n '__snug_verb key' -l for -r -d 'trust it only in this directory'
    $c -n '__snug_verb key' -l until -x -d 'trust it only until this date'
    $c -n '__snug_verb none' -l key -r -d 'sign through ssh-agent'
    $c -n '__snug_verb none' -l name -x -d 'name the run'
    $c -n '__snug_verb none' -l lsp -d 'the command is a language server'
    $c -n '__snug_verb none' -l run -d 'compile and run'
    $c -n '__snug_verb none' -l explain -d 'describe the sandbox'
    $c -n '__snug_verb none' -l dry-run -d 'list all that it has'
    $c -n '__snug_verb none why' -l plan -r -d 'read a saved plan'
    $c -n '__snug_verb diff' -l markdown -d 'for a pull request'
    $c -n '__snug_verb changes grant why' -s C -r -d 'the target'
    $c -n '__snug_verb why' -l write -d 'can it be changed'
    $c -n '__snug_verb why' -l command -d 'can it be started'
    $c -n '__snug_verb why' -l settings -d 'what becomes of each setting'
    $c -n '__snug_verb changes' -l name -x -d 'the changes of the runs with this name'
    $c -n '__snug_verb changes' -l all -d 'every project'
    $c -n '__snug_verb changes' -l no-undo -d 'discard for good'
    $c -n '__snug_verb changes' -l force -d 'overwrite what the host has changed'
    $c -n '__snug_verb changes' -l branch -x -d 'apply as commits on a new branch'
    $c -n '__snug_verb engine' -l all -d 'every store'
    $c -n '__snug_verb gc' -f -l dry-run -d 'remove nothing'
    $c -n '__snug_verb gc' -l gone -x -a '(__fish_complete_directories)' -d 'take this project as gone'
    $c -n '__snug_verb gc' -l drop-caches -x -a '(__fish_complete_directories)' -d 'remove its kept caches'
    $c -n '__snug_verb exec stop' -f -a '(__snug_runs)'
    $c -n '__snug_verb exec' -l cwd -x -a '(__fish_complete_directories)' -d 'where the command starts'
    $c -n '__snug_verb exec' -l timeout -x -d 'end the command after this time'
    $c -n '__snug_verb exec' -l status-fd -x -d 'write events as JSON'
    $c -n '__snug_verb inspect' -f -a '(__snug_runs -a)'
    $c -n '__snug_verb inspect' -l follow -d 'go on until the run ends'
    $c -n '__snug_verb ps' -f -s a -l all -d 'the ended ones too'
    $c -n '__snug_verb guard' -l accept -d 'acknowledge the findings'
    $c -n '__snug_verb init' -s y -l yes -d 'do not ask'
    $c -n '__snug_verb grant' -l remove -d 'take it out'
    $c -n '__snug_verb grant' -f -a '(__snug_grant)'
    $c -n '__snug_verb shim' -l remove -d 'remove these shims'
    $c -n '__snug_verb shim; and __fish_contains_opt remove' -f -a '(__snug_shims)'
    $c -n '__snug_verb shim; and not __fish_contains_opt remove' -f -a '(__fish_complete_command)'
    $c -n '__snug_verb fix' -s w -d 'make the changes'
    $c -n '__snug_verb changes; and __snug_at 2' -f -a 'list diff apply discard undo recover'
    $c -n '__snug_verb engine; and __snug_at 2' -f -a 'list gc'
    $c -n '__snug_verb fix; and __snug_at 2' -f -a 'apparmor subuid'
    $c -n '__snug_verb key; and __snug_at 2' -f -a 'show list trust untrust'
    $c -n '__snug_verb profile; and __snug_at 2' -f -a 'list show tree dot'
    $c -n '__snug_verb profile; and not __snug_at 2' -f -a '(__snug_profiles)'
end

complete -c snugx -s C -r -d 'the target of a portable plan'
complete -c snugx -l name -x -d 'name the run'
complete -c snugx -l for -x -d 'the verb of snugc that makes this run'
complete -c snugx -l verify -d 'print the signer and the digest'
complete -c snugx -l accept-grants -d 'let snugc grant add hosts'
complete -c snugx -l expect -x -d 'refuse any other plan'
complete -c snugx -l status-fd -x -d 'write events as JSON'
complete -c snugx -l cwd -x -a '(__fish_complete_directories)' -d 'where the command starts'
complete -c snugx -l keep-fd -x -d 'let a descriptor in'

/*
 * The start-up files that snug makes. Each shell runs the user's own files first, and snug's part
 * after them, so that those cannot take the mark off the prompt or move the history.
 *
 * bash has no file that comes later than the user's, so snug's stand in their place and load them.
 * zsh is sent by its first system file to a ZDOTDIR whose files load the user's, wherever those
 * are. fish has events, for which its system file sets handlers.
 */
#include "compiler/features/shell/shell.h"

#define FILES SHELL_FILES
#define HISTORY SHELL_HISTORY

/* clang-format off */
static const char prepare_history[] =
	"# An earlier run may have left a link, a pipe or a directory where a shell opens a file.\n"
	"PATH=/usr/bin:/bin:$PATH\n"
	"umask 077\n"
	"usable() { [ -r \"$1\" ] && [ -w \"$1\" ]; }\n"
	"usable " HISTORY "/. || chmod u+rwx " HISTORY "\n"
	"for file in " HISTORY "/*; do\n"
	"\t[ -f \"$file\" ] && usable \"$file\" && continue\n"
	"\tchmod -Rf u+rwX \"$file\"\n"
	"\t[ -f \"$file\" ] || rm -rf \"$file\"\n"
	"done\n"
	": >>" HISTORY "/\"$1\"\n";

static const char bash[] =
	"_snug_prompt() {\n"
	"\t[[ ${PS1-} == *'[snug]'* ]] || PS1=\"[snug] ${PS1-}\"\n"
	"\tbuiltin history -a\n"
	"}\n"
	"_snug_finish() {\n"
	"\t[[ $PATH == /snug/bin:* ]] || PATH=/snug/bin:$PATH\n"
	"\t[[ $- == *i* ]] || return 0\n"
	"\t[[ ${HISTFILE-} == /dev/null ]] || HISTFILE=" HISTORY "/bash\n"
	"\t/bin/sh " FILES "/prepare-history bash\n"
	"\tshopt -s histappend\n"
	"\t# This runs last, and outlives a later PROMPT_COMMAND=TEXT, which sets element 0.\n"
	"\tPROMPT_COMMAND[1000]=_snug_prompt\n"
	"}\n";

static const char bashrc[] =
	"# snug made this file. Yours is " FILES "/host/.bashrc.\n"
	". " FILES "/bash\n"
	"[ ! -r " FILES "/host/.bashrc ] || . " FILES "/host/.bashrc\n"
	"_snug_finish\n";

static const char bash_profile[] =
	"# snug made this file. Yours is " FILES "/host/.bash_profile.\n"
	". " FILES "/bash\n"
	"if [ -r " FILES "/host/.bash_profile ]; then . " FILES "/host/.bash_profile\n"
	"elif [ -r ~/.bash_login ]; then . ~/.bash_login\n"
	"elif [ -r ~/.profile ]; then . ~/.profile\n"
	"fi\n"
	"_snug_finish\n";

/* The host's sets a prompt, and ~/.bashrc may be hidden. */
static const char bash_system_file[] =
	"[ ! -r " FILES "/host/bash.bashrc ] || . " FILES "/host/bash.bashrc\n"
	"[ -s ~/.bashrc ] || { . " FILES "/bash; _snug_finish; }\n";

static const char zsh[] =
	"_snug_divert() {\n"
	"\t[[ -o rcs ]] || return 0\n"
	"\t_snug_zdotdir=${ZDOTDIR-}\n"
	"\tZDOTDIR=" FILES "/zsh\n"
	"}\n"
	"_snug_restore() {\n"
	"\tZDOTDIR=$_snug_zdotdir\n"
	"\t[[ -n $ZDOTDIR ]] || unset ZDOTDIR\n"
	"}\n"
	"_snug_prompt() {\n"
	"\t[[ $PROMPT != *'[snug]'* ]] || return 0\n"
	"\tPROMPT=\"[snug] $PROMPT\"\n"
	"\t! zle || zle reset-prompt\n"
	"}\n"
	"_snug_finish() {\n"
	"\temulate -L zsh\n"
	"\t[[ $PATH == /snug/bin:* ]] || PATH=/snug/bin:$PATH\n"
	"\t[[ $HISTFILE == /dev/null ]] || HISTFILE=" HISTORY "/zsh\n"
	"\t/bin/sh " FILES "/prepare-history zsh\n"
	"\t# The prompt that snug sets is written for sh.\n"
	"\t[[ $PROMPT != '[snug] $PWD $ ' ]] || PROMPT='[snug] %~ %# '\n"
	"\t(( SAVEHIST > 0 )) || SAVEHIST=10000\n"
	"\t(( HISTSIZE >= SAVEHIST )) || HISTSIZE=$SAVEHIST\n"
	"\tprecmd_functions+=(_snug_prompt)\n"
	"\t# A theme may set the prompt in a hook that it moves to the end.\n"
	"\tautoload -Uz add-zle-hook-widget\n"
	"\t[[ ! -o zle ]] || { zmodload zsh/zle && add-zle-hook-widget line-init _snug_prompt }\n"
	"}\n"
	"_snug_divert\n";

static const char fish[] =
	"function _snug_marked\n"
	"    string match -q -- '*[snug]*' $argv; or printf '[snug] '\n"
	"    printf %s $argv\n"
	"end\n"
	"\n"
	"# The prompt may be defined anew at any time, also by a function that calls the one before it.\n"
	"function _snug_prompt --on-event fish_prompt\n"
	"    test \"$PATH[1]\" = /snug/bin; or set -p PATH /snug/bin\n"
	"    functions fish_prompt | string match -q '*_snug_marked*'; and return\n"
	"    set -ga _snug_prompts _snug_prompt_(count $_snug_prompts)\n"
	"    functions -c fish_prompt $_snug_prompts[-1]\n"
	"    eval \"function fish_prompt; _snug_marked ($_snug_prompts[-1] | string collect); end\"\n"
	"end\n"
	"\n"
	"# fish loads code from the directory of its history, so that directory must not last.\n"
	"function _snug_remember --on-event fish_preexec\n"
	"    test -z \"$fish_private_mode\"; and string match -qr '^\\S' -- $argv; or return\n"
	"    set -l lines (string replace -a -- \\\\ \\\\\\\\ $argv)\n"
	"    printf '- cmd: %s\\n  when: %s\\n' (string join -- '\\n' $lines) (command date +%s) >>" HISTORY "/fish\n"
	"end\n"
	"\n"
	"/bin/sh " FILES "/prepare-history fish\n"
	"test -e $__fish_user_data_dir/fish_history\n"
	"or command tail -n 100000 " HISTORY "/fish >$__fish_user_data_dir/fish_history\n"
	"# Without these, each run would begin by reading all the manual pages.\n"
	"command mkdir -p $__fish_user_data_dir/generated_completions ~/.cache/fish/generated_completions\n";

#define ZSH_SYSTEM_FILE(original) \
	"[[ ! -r " original " ]] || source " original "\n" \
	"[[ ! -o interactive ]] || source " FILES "/zsh/hooks\n"
#define ZSH_USERS_FILE(name) \
	"_snug_restore\n" \
	"[[ ! -r ${ZDOTDIR:-$HOME}/" name " ]] || source \"${ZDOTDIR:-$HOME}/" name "\"\n"

/* zsh would overwrite what another run has added since it started. */
static const char zshrc[] =
	ZSH_USERS_FILE(".zshrc")
	"_snug_finish\n"
	"setopt append_history hist_fcntl_lock\n"
	"[[ -o share_history || -o inc_append_history_time ]] || setopt inc_append_history\n";

static const char fish_system_file[] =
	"test ! -r " FILES "/host/config.fish; or source " FILES "/host/config.fish\n"
	"not status is-interactive; or source " FILES "/fish\n";

const struct startup_file startup_files[] = {
	{ FILES "/prepare-history", prepare_history, NULL },

	{ FILES "/bash", bash, NULL },
	{ "{home}/.bashrc", bashrc, FILES "/host/.bashrc" },
	{ "{home}/.bash_profile", bash_profile, FILES "/host/.bash_profile" },
	{ "/etc/bash.bashrc", bash_system_file, FILES "/host/bash.bashrc" },

	{ FILES "/zsh/hooks", zsh, NULL },
	{ FILES "/zsh/.zshenv", ZSH_USERS_FILE(".zshenv") "_snug_divert\n", NULL },
	{ FILES "/zsh/.zprofile", ZSH_USERS_FILE(".zprofile") "_snug_divert\n", NULL },
	{ FILES "/zsh/.zshrc", zshrc, NULL },
	{ "/etc/zshenv", ZSH_SYSTEM_FILE(FILES "/host/zshenv"), FILES "/host/zshenv" },
	{ "/etc/zsh/zshenv", ZSH_SYSTEM_FILE(FILES "/host/zsh/zshenv"), FILES "/host/zsh/zshenv" },

	{ FILES "/fish", fish, NULL },
	{ "/etc/fish/config.fish", fish_system_file, FILES "/host/config.fish" },
	{ 0 },
};
/* clang-format on */

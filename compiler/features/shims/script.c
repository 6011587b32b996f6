/*
 * A shim is a shell script. A link to snugc would not do: if snugc were gone, a search of PATH
 * would pass over the link, and start the real program unconfined.
 */
#include <stdlib.h>
#include <string.h>

#include "compiler/features/shims/shims.h"
#include "compiler/host/sandboxed.h"
#include "executor/lib/host/hostprog.h"
#include "executor/lib/host/inside.h"
#include "executor/lib/host/shim.h"
#include "executor/lib/util/buffer.h"

/* Inside, snugc may be absent, so the script itself finds the first program that is no shim. */
static const char in_sandbox[] =
	"if " IS_IN_SANDBOX_SCRIPT "; then\n"
	"\tset -f\n"
	"\tIFS=:\n"
	"\tfor snug_file in $PATH; do\n"
	"\t\tsnug_file=${snug_file:-.}/$snug_name snug_line=\n"
	"\t\t[ -f \"$snug_file\" ] && [ -x \"$snug_file\" ] || continue\n"
	"\t\t{ { read -r snug_line && read -r snug_line; } <\"$snug_file\"; } 2>/dev/null\n"
	"\t\t[ \"$snug_line\" = '" SHIM_SECOND_LINE "' ] || exec \"$snug_file\" \"$@\"\n"
	"\tdone\n"
	"\techo \"snug: $snug_name: not found in the sandbox\" >&2\n"
	"\texit 127\n"
	"fi\n";

/* Every later version must take this command line. */
static const char on_host_side[] =
	"for snug_file in \"$snug_compiler\" /usr/local/bin/snugc /usr/bin/snugc; do\n"
	"\t[ ! -x \"$snug_file\" ] || exec \"$snug_file\" --verb shim --run -- \"$snug_name\" \"$@\"\n"
	"done\n"
	"echo \"snug: $snug_name was not run, as snugc has moved or is gone;\" \\\n"
	"\t\"run \\`snugc shim $snug_name\\` again, or remove the shim\" >&2\n"
	"exit 125\n";

/* Nix and Stow keep each version in a directory of its own. The link on PATH outlasts that. */
static char *lasting_path_of_snugc(void)
{
	AUTO_FREE char *own = installed_path("bin/snugc");
	AUTO_FREE char *on_path = host_program_find("snugc");
	char *real;

	if (on_path && is_same_file(on_path, own))
		return format("%s", on_path);
	real = realpath(own, NULL);
	if (!real)
		die("cannot find %s: %m; install snug again", own);
	return real;
}

char *shim_script(const char *name)
{
	AUTO_FREE char *snugc = lasting_path_of_snugc();
	AUTO_BUFFER struct buffer quoted = { 0 };

	for (const char *at = snugc; *at; at++)
		if (*at == '\'')
			buffer_add_text(&quoted, "'\\''");
		else
			buffer_add(&quoted, at, 1);
	return format(SHIM_START "# `snugc shim` writes it anew, so edits do not last.\n"
				 "snug_name=%s\nsnug_compiler='%s'\n\n%s\n%s",
		      name, buffer_text(&quoted), in_sandbox, on_host_side);
}

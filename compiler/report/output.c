#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "compiler/host/target.h"
#include "compiler/report/output.h"
#include "executor/lib/host/hostprog.h"

/* While a page is being written, stdout is a memory file and this is the terminal. */
static int terminal = -1;

static int real_stdout(void)
{
	return terminal >= 0 ? terminal : STDOUT_FILENO;
}

bool output_is_terminal(void)
{
	static int known = -1;

	if (known < 0)
		known = isatty(real_stdout());
	return known;
}

static const char *pager_command(void)
{
	const char *pager = getenv("PAGER");

	return pager ? pager + strspn(pager, " \t") : "less";
}

static bool has_pager(json_t *writable)
{
	const char *command = pager_command();
	AUTO_FREE char *name = format("%.*s", (int)strcspn(command, " \t"), command);
	AUTO_FREE char *program = NULL;
	AUTO_FREE char *argument = NULL;

	if (!*name)
		return false;
	/* The current directory may be a project, whichever target the plan names. */
	distrust_if_project(".");
	program = host_program_find(name);
	/*
	 * Restrict PATH only after the search, so that a plan can rule the pager out but not choose
	 * another.
	 */
	host_path_restrict(writable);
	argument = host_text_writable_path(command);
	if (program && !argument && !host_path_is_sandboxs(program))
		return true;
	if (getenv("PAGER"))
		warning("the pager %s is missing, or lies where a sandbox can write; set PAGER to another",
			argument ? argument : name);
	return false;
}

void output_begin(json_t *writable)
{
	AUTO_CLOSE int page = -1;

	if (!output_is_terminal() || terminal >= 0 || !has_pager(writable))
		return;
	fflush(stdout);
	page = memfd_create("page", MFD_CLOEXEC);
	terminal = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);
	if (page < 0 || terminal < 0 || dup2(page, STDOUT_FILENO) < 0)
		die("cannot prepare for the pager: %m; set PAGER to nothing");
}

/* The pager starts once the text is whole, so that no failure leaves it holding the terminal. */
static void show_page(void)
{
	const char *argv[] = { "/bin/sh", "-c", pager_command(), NULL };
	sighandler_t on_interrupt;
	pid_t pager;

	/* Keep the colours, and get out of the way if it all fits. */
	setenv("LESS", "FRX", 0);
	setenv("LESSCHARSET", "utf-8", 0);
	lseek(STDOUT_FILENO, 0, SEEK_SET);
	pager = host_program_start(argv, (const int[]){ STDOUT_FILENO, terminal, STDERR_FILENO });
	if (pager < 0)
		die("cannot start the pager: there is no /bin/sh; set PAGER to nothing");
	on_interrupt = signal(SIGINT, SIG_IGN);
	host_program_wait(pager);
	signal(SIGINT, on_interrupt);
	if (dup2(terminal, STDOUT_FILENO) < 0)
		die("cannot return to the terminal: %m");
	close_fd(&terminal);
}

void output_end(void)
{
	if (fflush(stdout) != 0 || ferror(stdout))
		die("cannot write the output: %m");
	if (terminal >= 0)
		show_page();
}

const char *output_style(enum style style)
{
	static const char *const escapes[] = {
		[STYLE_PLAIN] = "\033[0m", [STYLE_BOLD] = "\033[1m",   [STYLE_DIM] = "\033[2m",
		[STYLE_RED] = "\033[31m",  [STYLE_GREEN] = "\033[32m", [STYLE_YELLOW] = "\033[33m",
	};
	const char *no_color = getenv("NO_COLOR");
	const char *term = getenv("TERM");

	if (!output_is_terminal() || (no_color && *no_color) || (term && !strcmp(term, "dumb")))
		return "";
	return escapes[style];
}

size_t output_width(void)
{
	struct winsize size;

	if (!output_is_terminal() || ioctl(real_stdout(), TIOCGWINSZ, &size) < 0 || !size.ws_col)
		return 80;
	return size.ws_col < 100 ? size.ws_col : 100;
}

void output_shown(enum style style, const char *shown, size_t length)
{
	bool styled = style != STYLE_PLAIN && length > 0;

	fputs(styled ? output_style(style) : "", stdout);
	fwrite(shown, 1, length, stdout);
	fputs(styled ? output_style(STYLE_PLAIN) : "", stdout);
}

void output_text(enum style style, const char *text)
{
	AUTO_FREE char *shown = output_escaped(text, false);

	output_shown(style, shown, strlen(shown));
}

/*
 * How much of `shown` goes on this line. A terminal would fold a long word into the margin, where
 * it could pass for a row, so there it is cut; elsewhere it stays whole, to be searched for.
 */
static size_t line_length(const char *shown, size_t length, size_t room, bool is_fresh)
{
	size_t cells;
	size_t fits = output_fit(shown, length, room, &cells);
	size_t end = fits;

	while (end > 0 && end < length && shown[end] != ' ')
		end--;
	if (end > 0 || !is_fresh)
		return end;
	return output_is_terminal() && fits > 0 ? fits : strcspn(shown + 1, " ") + 1;
}

size_t output_folded(enum style style, const char *shown, size_t column, size_t indent)
{
	size_t width = output_width() > indent + 10 ? output_width() : indent + 10;

	for (size_t left = strlen(shown); left > 0;) {
		size_t room = column < width ? width - column : 0;
		size_t length = line_length(shown, left, room, column <= indent);
		size_t cells;

		output_shown(style, shown, length);
		output_fit(shown, length, SIZE_MAX, &cells);
		column += cells;
		length += strspn(shown + length, " ");
		shown += length;
		left -= length;
		if (left > 0) {
			printf("\n%*s", (int)indent, "");
			column = indent;
		}
	}
	return column;
}

void output_wrapped(enum style style, const char *text, size_t column, size_t indent)
{
	AUTO_FREE char *shown = output_escaped(text, false);

	output_folded(style, shown, column, indent);
	putchar('\n');
}

char *output_size(json_int_t bytes)
{
	static const char *const units[] = { "KiB", "MiB", "GiB", "TiB" };
	double size = (double)bytes / 1024;
	size_t unit = 0;

	for (; size >= 1024 && unit + 1 < ARRAY_LEN(units); unit++)
		size /= 1024;
	return format("%.1f %s", size, units[unit]);
}

void output_json(json_t *value)
{
	if (!value)
		die("out of memory");
	json_dumpf(value, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_ENCODE_ANY);
	putchar('\n');
	json_decref(value);
	output_end();
}

/* `snugc changes diff`: a patch for `git apply`, or on a terminal the same made safe to look at. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "compiler/changes/changes.h"
#include "compiler/report/output.h"

#define MAX_FILE_BYTES ((size_t)256 << 20)
enum { BINARY_PROBE_BYTES = 8000, GIT_LINK = 0120000, GIT_PROGRAM = 0100755, GIT_FILE = 0100644 };

/* One side of one file's patch. `mode` is git's, and 0 for nothing. */
struct blob {
	unsigned int mode;
	struct bytes content;
};

static unsigned int git_mode(mode_t mode)
{
	if (S_ISLNK(mode))
		return GIT_LINK;
	return !S_ISREG(mode) ? 0 : mode & S_IXUSR ? GIT_PROGRAM : GIT_FILE;
}

static bool blob_read(struct review *review, const struct change *c, enum side side,
		      struct blob *blob)
{
	blob->mode = git_mode(side == HOST ? c->host.mode : (c->staged.mode & S_IFMT) | c->mode);
	return !blob->mode || change_read(review, c, side, MAX_FILE_BYTES, &blob->content);
}

static void write_name(FILE *out, const char *before, char side, const char *path)
{
	bool plain = true;

	for (const unsigned char *c = (const unsigned char *)path; *c; c++)
		plain = plain && *c > ' ' && *c <= '~' && *c != '"' && *c != '\\';
	fprintf(out, "%s%s%c/", before, plain ? "" : "\"", side);
	for (const unsigned char *c = (const unsigned char *)path; *c; c++)
		if (*c == '"' || *c == '\\')
			fprintf(out, "\\%c", *c);
		else
			fprintf(out, *c >= ' ' && *c <= '~' ? "%c" : "\\%03o", *c);
	fputs(plain ? "" : "\"", out);
}

static void write_side(FILE *out, const char *mark, char side, const char *path, struct blob blob)
{
	if (blob.mode)
		write_name(out, mark, side, path);
	else
		fprintf(out, "%s/dev/null", mark);
	fputc('\n', out);
}

static bool is_binary(struct bytes content)
{
	size_t probed = content.length < BINARY_PROBE_BYTES ? content.length : BINARY_PROBE_BYTES;

	return probed && memchr(content.data, '\0', probed);
}

static void write_patch(FILE *out, const char *path, struct blob old, struct blob new,
			bool for_eyes)
{
	bool same = bytes_are_same(old.content, new.content);

	if (same && old.mode == new.mode)
		return;
	write_name(out, "diff --git ", 'a', path);
	write_name(out, " ", 'b', path);
	if (!old.mode || !new.mode)
		fprintf(out, "\n%s file mode %o", old.mode ? "deleted" : "new",
			old.mode | new.mode);
	else if (old.mode != new.mode)
		fprintf(out, "\nold mode %o\nnew mode %o", old.mode, new.mode);
	fputc('\n', out);
	if (same)
		return;
	if (!is_binary(old.content) && !is_binary(new.content)) {
		write_side(out, "--- ", 'a', path, old);
		write_side(out, "+++ ", 'b', path, new);
		hunks_write(out, old.content, new.content);
	} else if (for_eyes) {
		fprintf(out, "Binary content: %zu bytes, was %zu\n", new.content.length,
			old.content.length);
	} else {
		binary_write(out, old.content, new.content);
	}
}

/* Tabs are the one control that is safe to show as it is. */
static void show_line(const char *prefix, const char *line, size_t length)
{
	enum style style = *line == '+'			    ? STYLE_GREEN
			   : *line == '-'		    ? STYLE_RED
			   : *line == '@'		    ? STYLE_DIM
			   : strncmp(line, "diff ", 5) == 0 ? STYLE_BOLD
							    : STYLE_PLAIN;

	fputs(prefix, stdout);
	for (size_t at = 0, size; at < length; at += size + 1) {
		AUTO_FREE char *part = NULL;

		size = strcspn(line + at, "\t\n");
		part = format("%.*s", (int)size, line + at);
		output_text(style, part);
		if (at + size < length)
			fputs(line[at + size] ? "\t" : "\\x00", stdout);
	}
	putchar('\n');
}

static void show(const char *prefix, const char *text, size_t length)
{
	for (const char *end; length && (end = memchr(text, '\n', length)); text = end + 1) {
		show_line(prefix, text, (size_t)(end - text));
		length -= (size_t)(end + 1 - text);
	}
}

void patch_comment(const char *text, size_t length)
{
	show("# ", text, length);
}

static void print_patch(const struct review *review, const char *path, struct blob old,
			struct blob new, bool comment)
{
	bool for_eyes = comment || review->on_terminal;
	AUTO_FREE char *text = NULL;
	size_t length = 0;
	FILE *out = for_eyes ? open_memstream(&text, &length) : stdout;

	if (!out)
		die("out of memory");
	if (old.mode && new.mode && (old.mode == GIT_LINK) != (new.mode == GIT_LINK)) {
		write_patch(out, path + (path[0] == '/'), old, (struct blob){ 0 }, for_eyes);
		old = (struct blob){ 0 };
	}
	write_patch(out, path + (path[0] == '/'), old, new, for_eyes);
	if (for_eyes && fclose(out) != 0)
		die("out of memory");
	show(comment ? "# " : "", text, length);
}

static void leave_out(struct review *review, const struct change *c, const char *why)
{
	AUTO_FREE char *shown = change_shown(review, c);

	warning("%s is not in the patch: %s; `snugc changes list` shows it", shown, why);
	review->incomplete = true;
}

static void warn_of_conflict(const struct review *review, const struct change *c, bool has_base)
{
	AUTO_FREE char *shown = change_shown(review, c);

	if (has_base)
		warning("%s is a conflict: its patch is against what the sandbox started from",
			shown);
	else
		warning("%s is a conflict, and what the sandbox started from is not known: it is "
			"compared with the host's version, in lines that start with #",
			shown);
}

/* Against the host's version, the patch for a conflict would revert the host's edit. */
static bool read_old(struct review *review, const struct change *c, struct blob *old, bool *comment)
{
	mode_t mode = 0;
	bool has_base;

	if (!c->conflict && !review->stage->orphaned)
		return blob_read(review, c, HOST, old);
	has_base = change_read_base(review, c, &mode, &old->content);
	if (c->conflict && (git_mode(c->host.mode) || git_mode(c->staged.mode)))
		warn_of_conflict(review, c, has_base);
	if (has_base) {
		old->mode = git_mode(mode);
		return true;
	}
	*comment = *comment || c->conflict;
	review->incomplete = review->incomplete || c->conflict;
	return blob_read(review, c, HOST, old);
}

/* git applies no patch to .git or outside the project, so those are shown as comments. */
static void diff_one(struct review *review, const struct change *c, const char *prefix)
{
	AUTO_FREE char *shown = change_shown(review, c);
	AUTO_FREE char *path = format("%s%s", shown[0] == '/' ? "" : prefix, shown);
	bool comment = shown[0] == '/' || c->git != GIT_NONE;
	struct blob old = { 0 }, new = { 0 };

	if (c->trouble)
		leave_out(review, c, c->trouble);
	else if (read_old(review, c, &old, &comment) && blob_read(review, c, UPPER, &new))
		print_patch(review, path, old,
			    (struct blob){ new.mode, c->merged ? c->merge : new.content }, comment);
	else
		leave_out(review, c, errno == EFBIG ? "it is over 256 MiB" : strerror(errno));
	bytes_free(&old.content);
	bytes_free(&new.content);
}

/* git reads a patch's paths from the top of the repository, wherever it is run. */
static char *path_in_repository(const char *target)
{
	for (const char *end = strchr(target, '\0'); end > target;
	     end = memrchr(target, '/', (size_t)(end - target))) {
		AUTO_FREE char *dot_git = format("%.*s/.git", (int)(end - target), target);
		AUTO_FREE char *head = format("%s/HEAD", dot_git);

		if (access(head, F_OK) == 0 || errno == ENOTDIR)
			return format("%s%s", end + (*end == '/'), *end ? "/" : "");
	}
	return format("%s", "");
}

void changes_diff(struct review *review)
{
	AUTO_FREE char *prefix = path_in_repository(review->target);

	for (const struct change *c = review->top; c; c = change_next(c))
		if (c->chosen && c->differs && !is_special(c->staged.mode))
			diff_one(review, c, prefix);
}

/* Reads one key of config.toml. A saved plan runs without snugc, which checks all of the file. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "executor/helpers/records/records.h"
#include "executor/lib/host/approvals.h"
#include "executor/lib/host/hostfile.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/runs/record.h"
#include "grammar/edit.h"

#define MEANWHILE "until then runs are recorded, and no record is removed"

/* A sandbox that could write the file could otherwise have its own record removed. */
static bool is_users_word(const json_t *variables, const char *file, const char *text,
			  size_t length)
{
	AUTO_FREE char *name = approval_name(variables, NULL, file);

	return !setting_needs_approval(variables, file) ||
	       approval_is_stored(variables, name, text, length);
}

static bool parse_days(const char *file, const char *text, size_t length, json_int_t *days)
{
	struct arena arena = { 0 };
	struct toml_error error = { 0 };
	const struct toml_node *root = toml_parse(&arena, file, text, length, &error);
	const struct toml_node *node = root ? toml_find(root, "record_days") : NULL;
	bool is_good = root && (!node || (node->type == TOML_INTEGER && node->integer >= 0 &&
					  node->integer <= MOST_RECORD_DAYS));

	if (!is_good)
		warning("%s has a mistake in line %d; correct what `snugc config` shows: " MEANWHILE,
			file, node ? node->at.line : error.at.line);
	else if (node)
		*days = node->integer;
	arena_free(&arena);
	return is_good;
}

/* Leaves `days` as it is unless the file has the key. */
static bool read_days(const json_t *variables, const char *file, json_int_t *days)
{
	AUTO_CLOSE int fd = -1;
	AUTO_FREE char *text = NULL;
	size_t length = 0;

	if (lstat(file, &(struct stat){ 0 }) < 0 && (errno == ENOENT || errno == ENOTDIR))
		return true;
	fd = host_file_open(NULL, file);
	text = fd < 0 ? NULL : read_all(fd, TOML_MAX_BYTES, &length);
	if (!text)
		warning("cannot read %s: %s; repair it: " MEANWHILE, file, host_file_error());
	else if (!is_users_word(variables, file, text, length))
		warning("a sandbox may have written %s; read it, then run `snugc allow %s`: " MEANWHILE,
			file, file);
	else
		return parse_days(file, text, length, days);
	return false;
}

json_int_t record_days(const json_t *variables)
{
	AUTO_FREE char *own = expand(variables, PREFERENCES);
	json_int_t days = USUAL_RECORD_DAYS;

	if (!read_days(variables, SYSTEM_PREFERENCES, &days) || !read_days(variables, own, &days))
		return UNKNOWN_DAYS;
	return days;
}

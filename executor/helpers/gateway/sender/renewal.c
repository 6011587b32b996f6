/* The sender can read no secret's source. It tells the monitor when a value may be stale. */
#include <stdlib.h>
#include <string.h>

#include "executor/helpers/gateway/sender/sender.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/util/json.h"

long long renewal_count;

/* All zeros for a file that is absent. */
static struct stat status_of(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 ? status : (struct stat){ 0 };
}

/* A pipe gives its content only once. */
void renewal_prepare(struct secret *secret, const json_t *variables)
{
	const char *template = text(secret->entry, "from_file");
	AUTO_FREE char *path = template ? expand(variables, template) : NULL;

	if (path)
		secret->status = status_of(path);
	if (S_ISREG(secret->status.st_mode))
		secret->file = format("%s", path);
	secret->is_renewable = secret->file || (!path && !member(secret->entry, "from_env"));
}

static void ask(struct secret *secret, enum call why)
{
	if (!secret->is_renewable || secret->is_awaited)
		return;
	secret->is_awaited = true;
	monitor_tell_text(why, NULL, secret->name);
}

bool renewal_is_awaited(struct secret *secret)
{
	const struct stat *before = &secret->status;
	struct stat now;

	if (!secret->file || secret->is_awaited)
		return secret->is_awaited;
	now = status_of(secret->file);
	if (now.st_ino != before->st_ino || now.st_dev != before->st_dev)
		ask(secret, CALL_FILE_REPLACED);
	else if (now.st_size != before->st_size || now.st_ctim.tv_sec != before->st_ctim.tv_sec ||
		 now.st_ctim.tv_nsec != before->st_ctim.tv_nsec)
		ask(secret, CALL_FILE_CHANGED);
	secret->status = now;
	return secret->is_awaited;
}

void renewal_after_refusal(struct secret *secret)
{
	if (!renewal_is_awaited(secret))
		ask(secret, CALL_VALUE_REFUSED);
}

static void replace_value(struct secret *secret, const char *value)
{
	size_t last = ARRAY_LEN(secret->former) - 1;

	free(secret->former[last]);
	memmove(secret->former + 1, secret->former, last * sizeof(*secret->former));
	secret->former[0] = secret->value;
	secret->value = format("%s", value);
	secret->renewed = ++renewal_count;
}

void renewal_take(const char *name, int value)
{
	AUTO_CLOSE int file = value;
	size_t length;
	AUTO_FREE char *text = file < 0 ? NULL : read_all(file, MAX_SOURCE_BYTES, &length);

	FOR_ITEMS (secret, secrets.items, secrets.count) {
		if (strcmp(secret->name, name) != 0)
			continue;
		secret->is_awaited = false;
		if (text && *text && strcmp(text, secret->value) != 0)
			replace_value(secret, text);
	}
}

/* A bind mount shows one directory at two paths. The host's mount table tells which. */
#include <stdint.h>

#include "executor/lib/host/writable.h"
#include "executor/snugx/snugx.h"

struct host_mount {
	const char *device, *root, *at; /* "/" is written "", so that paths can be joined */
	struct host_mount *next;
};

/* The kernel writes a space, tab, newline or backslash as \ooo. */
static const char *next_field(char **line)
{
	char *field = strsep(line, " "), *out = field;

	if (!field)
		die("cannot understand /proc/self/mountinfo");
	for (const char *in = field; *in; out++) {
		bool escaped = *in == '\\' && strspn(in + 1, "01234567") >= 3;

		*out = (char)(escaped ? (in[1] & 3) << 6 | (in[2] & 7) << 3 | (in[3] & 7) : *in);
		in += escaped ? 4 : 1;
	}
	*out = '\0';
	return strcmp(field, "/") == 0 ? "" : field;
}

static struct host_mount *read_mount_table(void)
{
	AUTO_CLOSE int fd = open("/proc/self/mountinfo", O_RDONLY | O_CLOEXEC);
	struct host_mount *table = NULL;
	size_t length;
	char *lines = read_all(fd, SIZE_MAX, &length);

	if (!lines)
		die("cannot read /proc/self/mountinfo; mount /proc");
	for (char *line; (line = strsep(&lines, "\n")) && *line;) {
		struct host_mount *mount = allocate(1, sizeof(*mount));

		for (int field = 0; field < 3; field++)
			mount->device = next_field(&line);
		mount->root = next_field(&line);
		mount->at = next_field(&line);
		mount->next = table;
		table = mount;
	}
	return table;
}

json_t *host_aliases(const char *path)
{
	static struct host_mount *table;
	json_t *aliases = json_object();

	table = table ? table : read_mount_table();
	set_add(aliases, path);
	/* Mounts that are covered count as well: an alias too many costs nothing. */
	for (const struct host_mount *above = table; above; above = above->next) {
		const char *rest = path_within(path, above->at);
		AUTO_FREE char *inner = rest ? format("%s%s", above->root, rest) : NULL;

		for (const struct host_mount *m = table; inner && m; m = m->next) {
			rest = path_within(m->root, inner) ? "" : path_within(inner, m->root);
			if (rest && strcmp(m->device, above->device) == 0)
				set_add(aliases, format("%s%s", m->at, rest));
		}
	}
	return aliases;
}

/* A bind mount of the host may show the same files at other paths, which are listed too. */
void list_writable(const struct box *box)
{
	for (const struct mount *m = box->mounts; m < box->mounts + box->count; m++) {
		const char *path;
		json_t *aliases, *unused;

		if (m->kind != KIND_RW && m->kind != KIND_STAGED)
			continue;
		aliases = host_aliases(m->source);
		json_object_foreach (aliases, path, unused)
			writable_list_add(path);
	}
}

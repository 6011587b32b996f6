/* Replaces the host's environment with the plan's. This runs inside the new root. */
#include "executor/snugx/snugx.h"

char **argument_vector(const json_t *words)
{
	char **argv = allocate(json_array_size(words) + 1, sizeof(*argv));
	json_t *word;

	FOR_EACH (word, words)
		argv[word_at] = format("%s", json_string_value(word));
	return argv;
}

/* `chosen` holds NAME=value by name. A variable with no value stays unset. */
static void choose_variable(json_t *chosen, const char *name, const char *value)
{
	if (value && json_object_set_new_nocheck(
			     chosen, name, json_string_nocheck(format("%s=%s", name, value))) < 0)
		die("out of memory");
}

static void inherit(json_t *chosen, const char *name)
{
	size_t prefix = strcspn(name, "*");

	if (!name[prefix])
		choose_variable(chosen, name, getenv(name));
	for (char **host = environ; name[prefix] && *host; host++)
		if (strncmp(*host, name, prefix) == 0 && strchr(*host, '='))
			choose_variable(chosen, format("%.*s", (int)strcspn(*host, "="), *host),
					strchr(*host, '=') + 1);
}

/* A service is held to the name that the plan gives it, which may be a prefix. */
static void take_from_service(json_t *chosen, const char *pattern, const json_t *reply)
{
	size_t prefix = strcspn(pattern, "*");
	const char *name;
	json_t *value;

	json_object_foreach (member(reply, "environ"), name, value)
		if (strncmp(name, pattern, prefix) == 0 && (pattern[prefix] || !name[prefix]))
			choose_variable(chosen, name, json_string_value(value));
}

/* An empty directory of the sandbox's own at the same path would be a place to plant programs. */
static void add_host_elements(const struct box *box, const char *value, json_t *elements)
{
	AUTO_FREE char *copy = format("%s", value ? value : "");

	for (char *rest = copy, *element; (element = strsep(&rest, ":"));) {
		AUTO_CLOSE int fd = element[0] == '/' ? open(element, O_PATH | O_CLOEXEC) : -1;

		if (fd >= 0 && !is_own(box, fd))
			set_add(elements, element);
	}
}

static const char *join_list(const struct run *run, const json_t *entry)
{
	const char *name = text(entry, "name"), *element;
	json_t *elements = json_object(), *item; /* a set keeps the order of first appearance */
	size_t size = 1;
	char *list, *end;

	FOR_EACH (item, member(entry, "list"))
		if (strcmp(json_string_value(item), "{host}") == 0)
			add_host_elements(&run->box, getenv(name), elements);
		else
			set_add(elements, expand(run->variables, json_string_value(item)));
	json_object_foreach (elements, element, item)
		size += strlen(element) + 1;
	list = end = allocate(size, 1);
	json_object_foreach (elements, element, item)
		if (strchr(element, ':'))
			warning("%s cannot hold %s, which has a colon; rename it", name, element);
		else
			end = stpcpy(stpcpy(end, ":"), element);
	return *list ? list + 1 : NULL;
}

static const char *value_of(const struct run *run, const json_t *entry)
{
	if (member(entry, "list"))
		return join_list(run, entry);
	return text(entry, "value") ? expand(run->variables, text(entry, "value")) : NULL;
}

void environment_build(struct run *run)
{
	json_t *chosen = json_object(), *settings = json_array(), *entry;
	const char *name;

	if (access(variable(run->variables, "shell"), X_OK) < 0)
		bind_variable(run->variables, "shell", "/bin/sh");
	FOR_EACH (entry, member(run->box.plan, "environ"))
		if (flag(entry, "inherit"))
			inherit(chosen, text(entry, "name"));
		else if (text(entry, "service") && !member(entry, "list"))
			take_from_service(chosen, text(entry, "name"),
					  service_named(run, text(entry, "service"))->reply);
		else
			choose_variable(chosen, text(entry, "name"), value_of(run, entry));
	json_object_foreach (chosen, name, entry)
		append(settings, entry);
	environ = argument_vector(settings);
}

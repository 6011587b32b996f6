/* What every sandbox has, whatever its profiles say. */
#include <string.h>

#include "compiler/lower/lower.h"

static void add(struct compiler *c, const char *kind, const char *at, const char *source)
{
	grant_add(c, &(struct grant){ kind, at, source, .from = from_snug() });
}

/* /dev itself is a directory of the read-only root. */
static void add_devices(struct compiler *c)
{
	static const char *const nodes[] = { "/dev/full", "/dev/null",	  "/dev/random",
					     "/dev/tty",  "/dev/urandom", "/dev/zero" };
	static const char *const links[][2] = {
		{ "/dev/fd", "/proc/self/fd" },	      { "/dev/ptmx", "pts/ptmx" },
		{ "/dev/stdin", "/proc/self/fd/0" },  { "/dev/stdout", "/proc/self/fd/1" },
		{ "/dev/stderr", "/proc/self/fd/2" },
	};

	for (size_t i = 0; i < ARRAY_LEN(nodes); i++)
		add(c, "dev", nodes[i], NULL);
	for (size_t i = 0; i < ARRAY_LEN(links); i++)
		add(c, "symlink", links[i][0], links[i][1]);
	add(c, "devpts", "/dev/pts", NULL);
}

static void add_temporary(struct compiler *c)
{
	static const char *const places[] = { "/dev/shm", "/tmp", "/var/tmp" };
	json_t *more = tmpfs_size(c);

	json_object_set_new(more, "mode", json_string("1777"));
	for (size_t i = 0; i < ARRAY_LEN(places); i++)
		grant_add(c, &(struct grant){ "tmpfs", places[i], .more = more, .from = from_snug(),
					      .weak = true });
}

/*
 * The kernel lets an inner sandbox mount a fresh /proc only while none of this one is covered.
 * Root owns the files that are protected here, so for root they can never be left open.
 */
static void add_proc(struct compiler *c)
{
	static const char *const hidden[] = { "/proc/interrupts", "/proc/kallsyms",
					      "/proc/kcore",	  "/proc/key-users",
					      "/proc/keys",	  "/proc/softirqs",
					      "/proc/timer_list" };
	static const char *const kept[] = { "/proc/acpi",	  "/proc/bus",	"/proc/fs",
					    "/proc/irq",	  "/proc/scsi", "/proc/sys",
					    "/proc/sysrq-trigger" };
	const struct setting *outer = settings(c, "proc");

	if (outer) {
		grant_add(c, &(struct grant){ "ro", "/proc", .from = outer->from });
		/* A container that masks /proc also denies sethostname, so keep its name. */
		json_object_del(c->plan, "hostname");
	} else {
		add(c, "proc", "/proc", NULL);
	}
	if (syscalls_allowed(c, "nesting")) {
		plan_refuse_root(c, "nesting leaves /proc/sys open",
				 setting_with(c, "syscalls.allow", "nesting")->from);
		return;
	}
	for (size_t i = 0; i < ARRAY_LEN(hidden); i++)
		add(c, "hide", hidden[i], NULL);
	for (size_t i = 0; i < ARRAY_LEN(kept) && !outer; i++)
		add(c, "protect", kept[i], NULL);
}

static const char *profile_names(struct compiler *c)
{
	size_t size = 2;
	char *names, *end;

	for (size_t i = 0; i < c->selected.count; i++)
		size += strlen(c->selected.items[i].name) + 1;
	names = end = arena_alloc(&c->arena, size);
	for (size_t i = 0; i < c->selected.count; i++)
		end = stpcpy(stpcpy(end, ","), c->selected.items[i].name);
	return names + 1;
}

static void add_variables(struct compiler *c)
{
	static const char *const inherited[] = { "COLORTERM", "LANG", "LANGUAGE", "LC_*",
						 "NO_COLOR",  "TERM", "TZ" };
	const char *const own[][2] = {
		{ "HOME", "{home}" },	{ "LOGNAME", "{user}" }, { "PS1", "[snug] $PWD $ " },
		{ "SHELL", "{shell}" }, { "SNUG", "1" },	 { "SNUG_TARGET", "{target}" },
		{ "USER", "{user}" },
	};

	for (size_t i = 0; i < ARRAY_LEN(own); i++)
		variable_add(c, own[i][0], json_pack("{ss}", "value", own[i][1]), from_snug(),
			     false);
	/* If includes added profiles, "from" lists only the chosen ones, for `snugc check`. */
	variable_add(c, "SNUG_PROFILES", json_pack("{ss}", "value", profile_names(c)),
		     json_array_size(c->chosen) < c->selected.count ? c->chosen : from_snug(),
		     false);
	for (size_t i = 0; i < ARRAY_LEN(inherited); i++)
		variable_add(c, inherited[i], json_pack("{sb}", "inherit", 1), from_snug(), true);
}

void lower_base(struct compiler *c)
{
	add_devices(c);
	add_temporary(c);
	add_proc(c);
	add(c, "dir", "/snug/bin", NULL);
	add_variables(c);
	plan_add(c, "services", json_pack("{ss ss}", "helper", "terminal", "when", "terminal"),
		 from_snug());
	plan_add(c, "services", json_pack("{ss ss}", "helper", "missing", "when", "not-found"),
		 from_snug());
}

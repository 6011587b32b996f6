/*
 * A ceiling is portable, and so lacks what only a host knows: a worktree's git directory, an
 * agent's program, where the user's dotfiles really lie. To learn those, its profiles are compiled
 * twice, pinned and portable. A mount that only the pinned plan has is the host's part.
 */
#include <string.h>

#include "compiler/ceiling/ceiling.h"
#include "compiler/features/git/git.h"
#include "compiler/lower/compile.h"
#include "executor/lib/host/stores.h"

struct pinning {
	const json_t *variables;
	json_t *secret_stores;
	json_t *granted; /* the places of the grants that the ceiling has gained */
};

static void write_list(FILE *out, const char *key, json_t *items)
{
	fprintf(out, "%s = ", key);
	json_dumpf(items, out, JSON_COMPACT);
	fputc('\n', out);
	json_decref(items);
}

/* The paths that the ceiling's own profiles list under `kind`, where a profile spells them alike.
 */
static json_t *own_paths(const json_t *ceiling, const char *kind)
{
	json_t *paths = json_array(), *entry;

	FOR_EACH (entry, member(ceiling, "mounts"))
		if (text_is(entry, "kind", kind) && !is_built_in(entry) &&
		    !member(entry, "source") && !strpbrk(text(entry, "at"), ":*"))
			json_array_append(paths, member(entry, "at"));
	return paths;
}

static void write_services(FILE *out, const json_t *ceiling)
{
	json_t *agents = json_array(), *service;

	FOR_EACH (service, member(ceiling, "services")) {
		const json_t *config = member(service, "config");

		if (text_is(service, "helper", "agent"))
			json_array_append(agents, member(config, "agent"));
		if (text_is(service, "helper", "gitconfig") && flag(config, "extract"))
			fputs("git = \"extract\"\n", out);
		/* Any secret has the gateway cover this system's file of authorities. */
		if (text_is(service, "helper", "gateway") && member(config, "secrets"))
			fputs("secrets.ANY = { from_env = \"ANY\", hosts = [\"any.invalid\"] }\n",
			      out);
	}
	write_list(out, "agents", agents);
}

/* The lines of a profile that has the same host's part as those of the ceiling. */
static char *profile_like(const json_t *ceiling)
{
	static const char *const kinds[] = { "ro", "rw", "overlay", "staged", "hide", "protect" };
	char *lines = NULL;
	size_t length;
	FILE *out = open_memstream(&lines, &length);

	if (!out)
		die("out of memory");
	fputs("optional = true\n", out);
	FOR_ITEMS (kind, kinds, ARRAY_LEN(kinds))
		write_list(out, *kind, own_paths(ceiling, *kind));
	write_services(out, ceiling);
	if (fclose(out) != 0)
		die("out of memory");
	return lines;
}

static enum mount_kind kind_of(const json_t *entry)
{
	return kind_named(text(entry, "kind"));
}

/* Two mounts with one key cannot both be in a view. */
static char *place_key(const json_t *entry)
{
	return format("%s %s", kind_restricts(kind_of(entry)) ? text(entry, "kind") : "",
		      text(entry, "at"));
}

static json_t *mounts_by_place(const json_t *view)
{
	json_t *index = json_object(), *entry;

	FOR_EACH (entry, member(view, "mounts")) {
		AUTO_FREE char *key = place_key(entry);

		json_object_set(index, key, entry);
	}
	return index;
}

static bool have_same(const json_t *one, const json_t *other, const char *key)
{
	return member(one, key) == member(other, key) ||
	       json_equal(member(one, key), member(other, key));
}

/* Whether the two show one thing. How much they allow of it is for diff to judge. */
static bool show_same(const json_t *one, const json_t *other)
{
	return other && have_same(one, other, "source") &&
	       (have_same(one, other, "kind") ||
		(kind_shows_host(kind_of(one)) && kind_shows_host(kind_of(other))));
}

/* Variables such as INPUTRC choose some of the host's part, and must not choose a key. */
static bool shows_secrets(const struct pinning *pinning, const json_t *entry)
{
	struct mount_entry mount = mount_decode(entry);
	AUTO_FREE char *source = NULL;
	const char *store;
	json_t *unused;

	if (!kind_shows_host(mount.kind))
		return false;
	source = expand(pinning->variables, mount.source ? mount.source : mount.at);
	json_object_foreach (pinning->secret_stores, store, unused)
		if (path_within(source, store) || path_within(store, source))
			return true;
	return false;
}

static bool lies_in_gained_grant(const struct pinning *pinning, const json_t *entry)
{
	json_t *place;

	FOR_EACH (place, pinning->granted)
		if (path_within(text(entry, "at"), json_string_value(place)))
			return true;
	return false;
}

static void adopt(json_t *view, json_t *twin, json_t *entry)
{
	if (!twin) {
		json_array_append(member(view, "mounts"), entry);
	} else if (have_same(twin, entry, "kind") && !kind_restricts(kind_of(entry))) {
		json_object_del(entry, "from");
		json_object_del(entry, "size");
		json_object_update(twin, entry);
	}
}

/*
 * The ceiling gains only what the plan uses, and with each grant the restrictions in it. Mounts
 * come in the order of their paths, so a grant comes before those.
 */
static void adopt_hosts_part(struct pinning *pinning, json_t *view, const json_t *plan,
			     const json_t *pinned, const json_t *portable)
{
	json_auto_t *in_ceiling = mounts_by_place(view), *in_plan = mounts_by_place(plan);
	json_auto_t *in_portable = mounts_by_place(portable);
	json_t *entry;

	FOR_EACH (entry, view ? member(pinned, "mounts") : NULL) {
		AUTO_FREE char *key = place_key(entry);
		bool is_wanted = kind_restricts(kind_of(entry))
					 ? lies_in_gained_grant(pinning, entry)
					 : show_same(entry, member(in_plan, key));

		if (!is_wanted || json_equal(entry, member(in_portable, key)) ||
		    shows_secrets(pinning, entry))
			continue;
		if (kind_shows_host(kind_of(entry)))
			json_array_append(pinning->granted, member(entry, "at"));
		adopt(view, member(in_ceiling, key), entry);
	}
}

/* A portable engine takes the target by itself. A pinned one may get it with the home. */
static void drop_needless_shares(json_t *engine, const json_t *pinned, const json_t *portable)
{
	json_auto_t *in_pinned = mounts_by_place(pinned), *in_portable = mounts_by_place(portable);
	json_t *mounts = member(engine, "mounts");

	for (size_t i = json_array_size(mounts); i-- > 0;) {
		AUTO_FREE char *key = place_key(json_array_get(mounts, i));

		if (text_is(member(in_portable, key), "kind", "shared") && !member(in_pinned, key))
			json_array_remove(mounts, i);
	}
}

/* If the profiles do not compile here, the ceiling gains nothing. */
static void pin(json_t *ceiling, struct ceiling_question question)
{
	AUTO_FREE char *lines = profile_like(ceiling);
	const json_t *profiles = member(ceiling, "profiles");
	json_t *pinned =
		compile_built_ins(profiles, lines, question.variables, question.unverified);
	json_t *portable = compile_built_ins(profiles, lines, NULL, true);
	struct pinning pinning = { question.variables, real_secret_stores(question.variables),
				   json_array() };

	if (pinned && portable) {
		adopt_hosts_part(&pinning, ceiling, question.plan, pinned, portable);
		adopt_hosts_part(&pinning, member(ceiling, "engine"),
				 member(question.plan, "engine"), member(pinned, "engine"),
				 member(portable, "engine"));
		drop_needless_shares(member(ceiling, "engine"), member(pinned, "engine"),
				     member(portable, "engine"));
	}
	json_decref(pinning.secret_stores);
	json_decref(pinning.granted);
}

/* To permit @git or @node is not to demand them, though each restricts what others grant. */
static bool comes_with_permission(const json_t *entry)
{
	const json_t *from = member(entry, "from");

	if (text_is(entry, "kind", "protect"))
		return text_is(entry, "note", NOTE_WORKTREES);
	return text_is(entry, "kind", "hide") && text(entry, "at")[0] == '/' &&
	       json_array_size(from) == 1 && array_has(from, "@node");
}

static void add_parents(json_t *parents, const char *path)
{
	AUTO_FREE char *above = format("%s", path);

	while (path_go_up(above))
		set_add(parents, above);
}

/* A pin goes with the last of the mounts that it keeps in place. */
static void drop_what_is_not_demanded(json_t *mounts)
{
	json_auto_t *freed = json_object(), *needed = json_object();

	for (size_t i = json_array_size(mounts); i-- > 0;) {
		const json_t *entry = json_array_get(mounts, i);

		if (comes_with_permission(entry)) {
			add_parents(freed, text(entry, "at"));
			json_array_remove(mounts, i);
		} else if (kind_of(entry) != KIND_PIN && kind_of(entry) != KIND_RW) {
			add_parents(needed, text(entry, "at"));
		}
	}
	for (size_t i = json_array_size(mounts); i-- > 0;) {
		const json_t *entry = json_array_get(mounts, i);

		if (kind_of(entry) == KIND_PIN && member(freed, text(entry, "at")) &&
		    !member(needed, text(entry, "at")))
			json_array_remove(mounts, i);
	}
}

json_t *ceiling_as_applied(struct ceiling_question question)
{
	json_t *ceiling = json_deep_copy(question.ceiling);

	json_object_del(ceiling, "signature");
	if (member(question.plan, "pinned") && !member(ceiling, "pinned"))
		pin(ceiling, question);
	drop_what_is_not_demanded(member(ceiling, "mounts"));
	return ceiling;
}

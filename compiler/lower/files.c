/* The keys that say what the file system holds. */
#include <string.h>
#include <sys/stat.h>

#include "compiler/lower/grants.h"
#include "compiler/profile/keys.h"
#include "executor/lib/host/pattern.h"
#include "executor/lib/plan/variables.h"

static const char *reserved_directory(const char *path)
{
	static const char *const reserved[] = { "/dev", "/proc", "/snug", "/sys" };

	for (size_t i = 0; i < ARRAY_LEN(reserved); i++)
		if (path_within(path, reserved[i]))
			return reserved[i];
	return NULL;
}

bool is_allowed_at(const struct grant *grant, const char *path)
{
	const char *program = path_within(path, "/snug/bin");

	if (program && *program && !strchr(program + 1, '/'))
		return grant_is(grant, "ro") || grant_is(grant, "file");
	if (path_within(path, "/sys"))
		return grant_is(grant, "ro") || is_restriction(grant);
	return !reserved_directory(path) || (grant_is(grant, "dev") && path_within(path, "/dev"));
}

static const char *advice_on(const char *directory)
{
	if (strcmp(directory, "/dev") == 0)
		return "grant a device with `devices`";
	if (strcmp(directory, "/sys") == 0)
		return "parts of /sys can be granted with `ro`";
	if (strcmp(directory, "/snug") == 0)
		return "a single file can go in /snug/bin, with `ro` or `files`";
	return "where a fresh /proc is forbidden, @host-proc shows the outer one";
}

bool exists_up_to(struct compiler *c, const char *template, const char *mark)
{
	const char *start =
		arena_copy(&c->arena, template, (size_t)(strchrnul(mark, '/') - template));
	struct stat status;

	return lstat(on_host(c, start), &status) == 0;
}

bool check_no_wildcard(struct compiler *c, const struct setting *setting, const char *template)
{
	const char *star = strrchr(template, '*');

	if (!star || exists_up_to(c, template, star))
		return true;
	diag_error(c, setting->at, "`%s` takes no wildcard, and no file is named %.*s",
		   setting->key->name, (int)(strchrnul(star, '/') - template), template);
	diag_hint(c, "name each path, or the directory that holds them; only `hide`, `protect` and "
		     "`watch` take * and **");
	return false;
}

void restriction_add(struct compiler *c, const struct setting *setting, const char *kind,
		     const char *at)
{
	struct grant grant = { kind, at, .from = setting->from, .where = setting->at,
			       .optional = setting->optional };

	if (is_pattern(json_string_value(setting->value)))
		map_put(&c->arena, &c->patterns, arena_format(&c->arena, "%s %s", kind, at),
			memcpy(arena_alloc(&c->arena, sizeof(grant)), &grant, sizeof(grant)));
	else
		grant_add(c, &grant);
}

/* A star in a name that the grant itself makes, such as GUEST in "HOST:GUEST", is only a star. */
static bool check_stars(struct compiler *c, const struct setting *setting,
			const struct grant *grant)
{
	return grant_is(grant, "file") || grant_is(grant, "symlink") ||
	       check_no_wildcard(c, setting, grant->source ? grant->source : grant->at);
}

void grant_setting(struct compiler *c, const struct setting *setting, struct grant grant)
{
	const char *at = on_host(c, grant.at);
	const char *source = shows_host(&grant) ? grant_source(c, &grant) : at;
	const char *reserved = !is_allowed_at(&grant, at)	? reserved_directory(at)
			       : !is_allowed_at(&grant, source) ? reserved_directory(source)
								: NULL;

	grant.from = setting->from;
	grant.where = setting->at;
	grant.optional |= setting->optional;
	if (strcmp(at, "/") == 0 || strcmp(source, "/") == 0) {
		diag_error(c, setting->at,
			   "/ cannot be named whole: /proc and /dev are snug's own");
		diag_hint(c, "name what is in it; @host-ro makes the host readable");
	} else if (reserved) {
		diag_error(c, setting->at, "%s belongs to snug, so `%s` cannot name this", reserved,
			   setting->key->name);
		diag_hint(c, "%s", advice_on(reserved));
	} else if (setting->key->type->takes_wildcards) {
		restriction_add(c, setting, grant.kind, grant.at);
	} else if (check_stars(c, setting, &grant)) {
		grant_add(c, &grant);
	}
}

static const char *member_text(const struct setting *s, const char *member)
{
	return json_string_value(json_object_get(s->value, member));
}

json_t *tmpfs_size(struct compiler *c)
{
	return json_pack("{sI}", "size", c->tmpfs_size);
}

const char *store_for(struct compiler *c, const char *folder, const char *at)
{
	AUTO_FREE char *hash =
		sha256_hex(c->request.portable ? at : template_for(c, on_host(c, at)));

	return arena_format(&c->arena, "{store}/%s/%.16s", folder, hash);
}

static void lower_binds(struct compiler *c, const char *kind, json_t *more)
{
	FOR_SETTINGS (s, c, kind)
		grant_setting(c, s,
			      (struct grant){ kind, member_text(s, "at"), member_text(s, "source"),
					      .more = more });
}

static void lower_writable(struct compiler *c)
{
	FOR_SETTINGS (s, c, "rw") {
		struct grant grant = { "rw", member_text(s, "at"),
				       .source = member_text(s, "source") };
		struct stat status;

		if (!c->request.portable && stat(grant_source(c, &grant), &status) == 0 &&
		    S_ISREG(status.st_mode))
			grant.more = json_pack("{ss}", "note", NOTE_SINGLE_FILE);
		grant_setting(c, s, grant);
	}
}

static void lower_generated(struct compiler *c)
{
	FOR_SETTINGS (s, c, "symlink")
		grant_setting(c, s,
			      (struct grant){ "symlink", member_text(s, "at"),
					      member_text(s, "target"), .weak = s->optional });
	FOR_SETTINGS (s, c, "files") {
		const char *at = member_text(s, "at");
		json_t *more =
			json_pack("{ss* ss}", "mode", path_within(at, "/snug") ? "755" : NULL,
				  "text", member_text(s, "text"));

		grant_setting(c, s,
			      (struct grant){ "file", at, .more = more, .weak = s->optional });
	}
}

/* It is the same in every sandbox, so it tells nothing of the host. */
static void lower_machine_id(struct compiler *c, const struct setting *nss)
{
	json_t *more = json_pack("{ss}", "text", "736e7567000040008000000000000001\n");

	/* The host's own /etc may have no file for it to lie on. */
	if (!shows_host(grant_showing(c, "/etc")))
		grant_setting(
			c, nss,
			(struct grant){ "file", "/etc/machine-id", .more = more, .weak = true });
}

/* The accounts include nobody, because files of the host's root appear with that id. */
static void lower_accounts(struct compiler *c, const struct setting *nss)
{
	static const char *const files[][3] = {
		{ "/etc/passwd", "template",
		  "{user}:x:{uid}:{gid}::{home}:{shell}\nroot:x:0:0::/root:/bin/sh\n"
		  "nobody:x:65534:65534::/:/bin/false\n" },
		{ "/etc/group", "template", "{group}:x:{gid}:\nroot:x:0:\nnogroup:x:65534:\n" },
		{ "/etc/hosts", "text", "127.0.0.1 localhost\n::1 localhost\n127.0.1.1 snug\n" },
		{ "/etc/nsswitch.conf", "text", "passwd: files\ngroup: files\nhosts: files dns\n" },
	};

	for (size_t i = 0; i < ARRAY_LEN(files); i++)
		grant_setting(
			c, nss,
			(struct grant){ "file", files[i][0], .weak = true,
					.more = json_pack("{ss}", files[i][1], files[i][2]) });
	lower_machine_id(c, nss);
	/* fakeroot forgives a chown that is not permitted, but not one to an id that is not mapped.
	 */
	variable_add(c, "FAKEROOTDONTTRYCHOWN", json_pack("{ss}", "value", "1"), from_snug(), true);
}

void lower_files(struct compiler *c)
{
	lower_binds(c, "ro", NULL);
	lower_writable(c);
	lower_binds(c, "overlay", tmpfs_size(c));
	FOR_SETTINGS (s, c, "cache") {
		const char *at = json_string_value(s->value);
		json_t *more = json_pack("{ss}", "store", store_for(c, "cache", at));

		grant_setting(c, s,
			      (struct grant){ "cache", at, .more = more, .weak = s->optional });
	}
	FOR_SETTINGS (s, c, "tmpfs")
		grant_setting(c, s,
			      (struct grant){ "tmpfs", json_string_value(s->value),
					      .more = tmpfs_size(c), .weak = s->optional });
	FOR_SETTINGS (s, c, "protect")
		grant_setting(c, s, (struct grant){ "protect", .at = json_string_value(s->value) });
	FOR_SETTINGS (s, c, "hide")
		grant_setting(c, s, (struct grant){ "hide", .at = json_string_value(s->value) });
	lower_generated(c);
	if (settings(c, "nss"))
		lower_accounts(c, settings(c, "nss"));
}

/* Which of the host's sensitive places the mounts leave open, and which the sandbox lacks. */
#include <string.h>

#include "compiler/profile/compiler.h"
#include "compiler/report/model.h"
#include "executor/lib/host/stores.h"
#include "executor/lib/plan/variables.h"

static enum level exposure(struct report *report, const char *template)
{
	return tree_exposure(&report->tree, report_expand(report, template)).level;
}

static enum level partial_exposure(struct report *report, const char *template)
{
	return tree_partial_exposure(&report->tree, report_expand(report, template)).level;
}

const char *secret_store(struct report *report, const char *path, bool or_above)
{
	for (size_t i = json_array_size(report->stores); secret_stores[i]; i++)
		json_array_append_new(report->stores,
				      json_string(report_expand(report, secret_stores[i])));
	for (size_t i = 0; secret_stores[i]; i++) {
		const char *place = json_string_value(json_array_get(report->stores, i));

		if (path_within(path, place) || (or_above && path_within(place, path)))
			return report_path(report, secret_stores[i]);
	}
	return NULL;
}

static void tell_secret(struct report *report, const char *store)
{
	bool is_whole = exposure(report, store) > LEVEL_NONE;

	if (!is_whole && partial_exposure(report, store) == LEVEL_NONE)
		return;
	report_list(report, SECTION_RISKS, "It can read any secrets in {}.",
		    report_text(report, "%s%s", is_whole ? "" : "part of ",
				report_path(report, store)));
	report_provides(report, ASSET_TOKENS);
}

/* The list may be cut short, so the best known come first. */
static void tell_secrets(struct report *report)
{
	tell_secret(report, "{home}/.ssh");
	tell_secret(report, "{home}/.gnupg");
	for (size_t i = 0; secret_stores[i]; i++)
		tell_secret(report, secret_stores[i]);
}

/* A read-only mount does not keep a socket in it from answering. */
static void tell_sockets(struct report *report)
{
	static const struct {
		const char *path;
		enum asset asset;
	} sockets[] = {
		{ "/run/user", ASSET_SSH_AGENT },
		{ "/run/user", ASSET_DISPLAY },
		{ "/run/user", ASSET_CONTAINERS },
		{ "/run/docker.sock", ASSET_CONTAINERS },
		{ "/var/run/docker.sock", ASSET_CONTAINERS },
		{ "/run/podman", ASSET_CONTAINERS },
		{ "/tmp", ASSET_SSH_AGENT },
		{ "/tmp/.X11-unix", ASSET_DISPLAY },
		{ "/run/dbus", ASSET_HOST_SERVICES },
	};
	const json_t *agent = variable_entry(report->plan, "SSH_AUTH_SOCK");

	for (size_t i = 0; i < ARRAY_LEN(sockets); i++) {
		bool is_tmp = strcmp(sockets[i].path, "/tmp") == 0;
		struct access access = (is_tmp ? tree_exposure : tree_partial_exposure)(
			&report->tree, sockets[i].path);

		if (!access.grant)
			continue;
		report_provides(report, sockets[i].asset);
		report_list(
			report, SECTION_RISKS,
			"A socket answers even if it is read-only, so it can talk to whatever listens at {}.",
			report_abbreviate(report, access.grant->source));
	}
	if (agent)
		report_provides(report, ASSET_SSH_AGENT);
}

/* What the host runs, or reads as its settings. */
static const char *const obeyed[] = {
	"{home}/.bashrc",
	"{home}/.profile",
	"{home}/.bash_profile",
	"{home}/.zshrc",
	"{home}/.config/fish",
	"{home}/.local/bin",
	"{home}/bin",
	"{home}/.cargo/bin",
	"{home}/.gitconfig",
	"{home}/.config/git",
	"{home}/.ssh",
	"{home}/.config/systemd",
	"{home}/.config/autostart",
	"/usr",
	"/etc",
};

bool is_obeyed_by_host(struct report *report, const char *path)
{
	for (size_t i = 0; i < ARRAY_LEN(obeyed); i++) {
		AUTO_FREE char *place = expand(report->variables, obeyed[i]);

		if (path_within(path, place) || path_within(place, path))
			return true;
	}
	return false;
}

static void tell_ways_out(struct report *report)
{
	static const char sentence[] =
		"It can change {}, and so leave code that later runs outside the sandbox.";

	if (exposure(report, "{home}") == LEVEL_WRITE)
		report_list(report, SECTION_RISKS, sentence, "the start-up files in your home");
	else
		for (size_t i = 0; i < ARRAY_LEN(obeyed); i++)
			if (partial_exposure(report, obeyed[i]) == LEVEL_WRITE)
				report_list(report, SECTION_RISKS, sentence,
					    report_path(report, obeyed[i]));
	if (exposure(report, "{home}/.config") == LEVEL_WRITE ||
	    exposure(report, "{home}/.local") == LEVEL_WRITE)
		report_say(report, SECTION_RISKS,
			   "It can write around snug's own files, and so steer later runs.");
}

static void tell_project(struct report *report)
{
	enum level level = partial_exposure(report, "{target}");
	bool unguarded = exposure(report, "{target}/.git/hooks") >= LEVEL_STAGE ||
			 exposure(report, "{target}/.git/config") >= LEVEL_STAGE;

	/* Said even with @guard: a new commondir or a nested repository can bring hooks. */
	if (level == LEVEL_WRITE)
		report_say(
			report, SECTION_RISKS,
			"What it leaves in the project may later run outside the sandbox: git hooks, a Makefile, package scripts. Read its changes before you build or commit%s.",
			unguarded ? ", or add @guard" : "");
	if (level == LEVEL_STAGE)
		report_say(
			report, SECTION_RISKS,
			"A change that you apply may later run outside the sandbox, as a Makefile does.");
}

void tell_exposed(struct report *report)
{
	tell_secrets(report);
	tell_ways_out(report);
	tell_sockets(report);
	if (exposure(report, "/proc") > LEVEL_NONE)
		report_say(
			report, SECTION_RISKS,
			"It has the host's /proc, so it sees your other processes and their arguments.");
	tell_project(report);
}

static void lack(struct report *report, bool is_absent, const char *what)
{
	if (is_absent)
		report_say(report, SECTION_LACKS, "%s", what);
}

void tell_absent(struct report *report)
{
	static const char *const assets[ASSET_COUNT] = {
		[ASSET_INTERNET] = "the internet",
		[ASSET_HOST_SERVICES] = "the host's local ports",
		[ASSET_SSH_AGENT] = "your ssh agent",
		[ASSET_TOKENS] = NULL,
		[ASSET_DISPLAY] = "your display",
		[ASSET_CONTAINERS] = "a container engine",
	};
	json_t *from_features = report->prose[SECTION_LACKS];

	report->prose[SECTION_LACKS] = json_object();
	lack(report, exposure(report, "{home}") == LEVEL_NONE,
	     partial_exposure(report, "{home}") > LEVEL_NONE ? "the rest of your home"
							     : "your home");
	lack(report, partial_exposure(report, "{home}/.ssh") == LEVEL_NONE, "~/.ssh");
	lack(report, partial_exposure(report, "{home}/.gnupg") == LEVEL_NONE, "~/.gnupg");
	lack(report, !report->provided[ASSET_TOKENS], "your saved logins and tokens");
	for (size_t i = 0; i < ASSET_COUNT; i++)
		lack(report, assets[i] && !report->provided[i], assets[i]);
	json_object_update(report->prose[SECTION_LACKS], from_features);
	json_decref(from_features);
	lack(report, exposure(report, "/sys/devices") == LEVEL_NONE,
	     partial_exposure(report, "/sys") > LEVEL_NONE ? "the rest of /sys" : "/sys");
	lack(report, exposure(report, "/proc") == LEVEL_NONE, "your other processes");
}

void tell_general_risks(struct report *report)
{
	bool is_limited = false;
	json_t *limit;
	size_t i;

	json_array_foreach (json_object_get(report->plan, "limits"), i, limit)
		is_limited |= !text_is(limit, "name", "grace");

	report_say(report, SECTION_KEEPS, "Nothing %soutlasts the run.",
		   json_object_size(report->prose[SECTION_KEEPS]) ? "else " : "");
	report_say(report, SECTION_RISKS, "It shares the host's kernel%s.",
		   is_limited ? ", so a flaw there is a way out"
			      : ", and has no limit on processes or time (see @limits)");
}

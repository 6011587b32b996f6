/* Decides whether a plan with a good signature may run. snugx asks about all but the plain case. */
#include <unistd.h>

#include "executor/lib/host/links.h"
#include "executor/lib/plan/dates.h"
#include "executor/lib/plan/signers.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/service/service.h"
#include "executor/lib/util/json.h"

/* What the lines with the signer's key add up to. */
struct trust {
	bool is_everywhere;
	json_t *directories; /* NULL unless a line has some */
	json_t *ended;	     /* the date of a line that has run out */
};

static void refuse_revoked(const struct service *service)
{
	json_auto_t *revoked = revocations(service->variables);
	const char *signer = text(service->config, "signer");
	const char *digest = text(service->config, "digest");

	if (member(revoked, signer))
		die("the plan's signer, %s, is revoked in %s; get a plan that another key has signed, or if this key is yours, remove %s/signing_key* and compile again",
		    signer, text(revoked, signer), variable(service->variables, "state"));
	if (member(revoked, digest))
		die("this plan, %s, is revoked in %s; get a newer one", digest,
		    text(revoked, digest));
}

static void refuse_expired(const char *expires)
{
	if (expires && !date_read(expires, &(time_t){ 0 }))
		die("the plan's \"expires\" is no date; compile it again with snugc");
	if (expires && date_has_passed(expires))
		die("the plan has expired: it was valid until %s; get a newer one, or compile it "
		    "with a later --expires",
		    expires);
}

/* snugx compares real paths. A sandbox must not move the trust by a link of its own. */
static void add_directory(json_t *directories, const char *home, const char *named)
{
	struct link_rule rule = { home, NULL, link_is_out_of_reach };
	const char *in_home = path_within(named, "~");
	AUTO_FREE char *path = format("%s%s", in_home ? home : "", in_home ? in_home : named);
	AUTO_FREE char *real = follow_host_links(&rule, path);

	json_array_append_new(directories, real ? json_string(real) : NULL);
}

static void add_line(struct trust *trust, const struct service *service, const json_t *signer)
{
	json_t *directory;

	if (!text_is(signer, "key", text(service->config, "signer")))
		return;
	if (text(signer, "until") && date_has_passed(text(signer, "until"))) {
		trust->ended = json_incref(member(signer, "until"));
		return;
	}
	if (!member(signer, "for"))
		trust->is_everywhere = true;
	else if (!trust->directories)
		trust->directories = json_array();
	FOR_EACH (directory, member(signer, "for"))
		add_directory(trust->directories, variable(service->variables, "home"),
			      json_string_value(directory));
}

static void add_list(struct trust *trust, const struct service *service, const char *template)
{
	AUTO_FREE char *file = expand(service->variables, template);
	json_auto_t *lines = list_lines(file);
	json_t *line;

	FOR_EACH (line, lines) {
		json_auto_t *signer = signer_parse(json_string_value(line));

		add_line(trust, service, signer);
	}
}

/* The target is not known yet, so snugx is given the directories in which it must lie. */
static void require_limited_trust(const struct service *service)
{
	const char *signer = text(service->config, "signer");
	struct trust trust = { 0 };

	add_list(&trust, service, USERS_TRUSTED_KEYS);
	add_list(&trust, service, SYSTEMS_TRUSTED_KEYS);
	if (trust.is_everywhere)
		return;
	if (trust.directories)
		json_object_set_new(service->reply, "within", trust.directories);
	else if (trust.ended)
		die("the plan's signer, %s, was trusted only until %s; to go on, use `snugc key "
		    "trust FILE --until DATE`",
		    signer, json_string_value(trust.ended));
	else
		die("the plan is signed by an untrusted key, %s; compile your own, or if its holder "
		    "may run programs as you, use `snugc key trust FILE`",
		    signer);
}

int main(void)
{
	struct service service;

	service_open(&service);
	program_name = "snugx";
	refuse_revoked(&service);
	if (!flag(service.config, "trusted"))
		require_limited_trust(&service);
	refuse_expired(text(service.plan, "expires"));
	service_ready(&service);
	_exit(0);
}

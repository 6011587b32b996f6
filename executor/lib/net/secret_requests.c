/* A secret's own rules, and those that `repos` and `push` of identity.gh stand for. */
#include <stdlib.h>
#include <string.h>

#include "executor/lib/net/request_rules.h"
#include "executor/lib/util/json.h"

bool github_is_hosted(const char *name)
{
	struct host host, tenants;

	host_parse("*.ghe.com", &tenants);
	return strcmp(name, "github.com") == 0 ||
	       (!host_parse(name, &host) && host_covers_name(&tenants, &host));
}

static void add_reading(json_t *rules, const char *base, const char *path)
{
	append(rules, json_sprintf("GET %s%s", base, path));
	append(rules, json_sprintf("HEAD %s%s", base, path));
}

/* Every path of two segments or more, and those of one that are not /graphql. */
static void add_reading_all(json_t *rules, const char *api)
{
	static const char *const paths[] = { "/*/*/**", "/",	 "/gists",	   "/issues",
					     "/meta",	"/user", "/notifications", "/rate_limit" };

	for (size_t i = 0; i < ARRAY_LEN(paths); i++)
		add_reading(rules, api, paths[i]);
}

static void add_git_service(json_t *rules, const char *host, const char *repository,
			    const char *service)
{
	static const char *const endings[] = { "", ".git" };

	for (size_t i = 0; i < ARRAY_LEN(endings); i++) {
		append(rules, json_sprintf("GET %s/%s%s/info/refs?service=%s", host, repository,
					   endings[i], service));
		append(rules,
		       json_sprintf("POST %s/%s%s/%s", host, repository, endings[i], service));
	}
}

/* The repository's own path is left out: there it is deleted, renamed or made public. */
static void add_writing(json_t *rules, const char *host, const char *api, const char *repository)
{
	AUTO_FREE char *uploads = github_is_hosted(host) ? format("uploads.%s", host)
							 : format("%s/api/uploads", host);

	add_git_service(rules, host, repository, "git-receive-pack");
	append(rules, json_sprintf("* %s/%s.git/info/lfs/**", host, repository));
	append(rules, json_sprintf("* %s/repos/%s/*/**", api, repository));
	append(rules, json_sprintf("* %s/repos/%s/releases/**", uploads, repository));
}

json_t *github_requests(const json_t *account, const char *repository)
{
	const char *host = text(account, "host") ? text(account, "host") : "";
	AUTO_FREE char *api =
		github_is_hosted(host) ? format("api.%s", host) : format("%s/api/v3", host);
	AUTO_FREE char *below = repository ? format("/repos/%s/**", repository) : NULL;
	json_t *rules = json_array();

	add_git_service(rules, host, repository ? repository : "*/*", "git-upload-pack");
	if (below)
		add_reading(rules, api, below);
	else
		add_reading_all(rules, api);
	if (repository && !json_is_false(member(account, "push")))
		add_writing(rules, host, api, repository);
	return rules;
}

static void extend(json_t *rules, json_t *more)
{
	json_array_extend(rules, more);
	json_decref(more);
}

json_t *secret_requests(const json_t *secret)
{
	const json_t *account = member(secret, "from_gh");
	json_t *own = member(secret, "requests"), *repositories = member(account, "repos");
	bool only_reads = json_is_false(member(account, "push"));
	json_t *rules, *name;

	if (!own && !repositories && !only_reads)
		return NULL;
	rules = json_array();
	json_array_extend(rules, own);
	FOR_EACH (name, repositories)
		if (json_is_string(name))
			extend(rules, github_requests(account, json_string_value(name)));
	if (only_reads && !repositories)
		extend(rules, github_requests(account, NULL));
	return rules;
}

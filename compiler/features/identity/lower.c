/* identity.ssh, and the signing key of identity.git: one filter before the host's ssh-agent. */
#include <string.h>

#include "compiler/features/identity/identity.h"
#include "compiler/lower/tools.h"
#include "executor/lib/net/hosts.h"

#define SERVICE "ssh-filter"
#define SOCKET "/snug/ssh-agent.sock"
#define LOGIN_KEY "/snug/ssh/login.pub"
#define SIGNING_KEY "/snug/ssh/signing.pub"

static const char *field(const struct setting *account, const char *name)
{
	return account ? json_string_value(json_object_get(account->value, name)) : NULL;
}

static bool has_no_agent(const struct setting *ssh)
{
	return field(ssh, "agent") && strcmp(field(ssh, "agent"), "none") == 0;
}

static bool check_account(struct compiler *c, const struct setting *ssh, struct host *host)
{
	const char *name = field(ssh, "host") ? field(ssh, "host") : "github.com";
	const char *problem = host_parse(name, host);

	if (problem || host->kind == HOST_WILDCARD) {
		diag_error(c, ssh->at, "identity.ssh cannot be for the host %s: %s", name,
			   problem ? problem : "it is a wildcard");
		diag_hint(c, "name one host, as \"github.com\" or \"git.example.org:2222\"");
		return false;
	}
	if (!has_no_agent(ssh) && !field(ssh, "key")) {
		diag_error(c, ssh->at, "identity.ssh names no key");
		diag_hint(c, "add key = \"~/.ssh/id_ed25519.pub\", or agent = \"none\"");
		return false;
	}
	return true;
}

static const char *ssh_config(struct compiler *c, const struct host *host, bool with_agent)
{
	static const char key_lines[] = "\tIdentityFile " LOGIN_KEY "\n\tIdentitiesOnly yes\n";

	/* The filter knows a server by its plain key, so ssh must not ask for a certificate. */
	return arena_format(&c->arena,
			    "Host %s\n"
			    "\tPort %d\n"
			    "\tStrictHostKeyChecking yes\n"
			    "\tUpdateHostKeys no\n"
			    "\tHostKeyAlgorithms -*-cert-v01@openssh.com\n%s",
			    host->name, host->port ? host->port : PORT_SSH,
			    with_agent ? key_lines : "");
}

static void lower_login(struct compiler *c, const struct setting *ssh, json_t *config)
{
	const char *known_as;
	struct host host;

	if (!check_account(c, ssh, &host))
		return;
	known_as = host.port && host.port != PORT_SSH
			   ? arena_format(&c->arena, "[%s]:%d", host.name, host.port)
			   : host.name;
	json_object_set_new(config, "host", json_string(known_as));
	generated_file(c, "{home}/.ssh/known_hosts", SERVICE, ssh->from, ssh->at);
	grant_add(c, &(struct grant){ .kind = "file",
				      .at = "{home}/.ssh/config",
				      .more = json_pack("{ss}", "text",
							ssh_config(c, &host, !has_no_agent(ssh))),
				      .from = ssh->from,
				      .where = ssh->at,
				      .weak = true });
	if (has_no_agent(ssh))
		return;
	json_object_set_new(config, "login_key", json_string(field(ssh, "key")));
	generated_file(c, LOGIN_KEY, SERVICE, ssh->from, ssh->at);
}

static void lower_signing(struct compiler *c, const struct setting *git, const struct setting *ssh,
			  json_t *config)
{
	if (has_no_agent(ssh)) {
		diag_error(c, git->at, "identity.git has a signing_key, which needs the ssh-agent");
		diag_note(c, ssh->at, "identity.ssh has agent = \"none\"");
		diag_hint(c, "take one of the two out");
		return;
	}
	json_object_set_new(config, "signing_key", json_string(field(git, "signing_key")));
	generated_file(c, SIGNING_KEY, SERVICE, git->from, git->at);
}

const char *key_for_commits(struct compiler *c)
{
	const struct setting *ssh = settings(c, "identity.ssh");

	if (field(settings(c, "identity.git"), "signing_key"))
		return SIGNING_KEY;
	return ssh && !has_no_agent(ssh) ? LOGIN_KEY : NULL;
}

void lower_identity(struct compiler *c)
{
	const struct setting *ssh = settings(c, "identity.ssh"), *git = settings(c, "identity.git");
	bool signs = field(git, "signing_key");
	json_t *config, *service, *from;

	if (!ssh && !signs)
		return;
	config = json_object();
	service = json_pack("{ss}", "helper", SERVICE);
	from = from_union(ssh ? ssh->from : NULL, signs ? git->from : NULL);
	if (ssh)
		lower_login(c, ssh, config);
	if (signs)
		lower_signing(c, git, ssh, config);
	if (!has_no_agent(ssh)) {
		json_object_set_new(service, "listen", json_pack("[{ss}]", "unix", SOCKET));
		generated_file(c, "/snug/ssh/allowed_signers", SERVICE, from,
			       ssh ? ssh->at : git->at);
		variable_add(c, "SSH_AUTH_SOCK", json_pack("{ss}", "value", SOCKET), from, false);
	}
	json_object_set_new(service, "config", config);
	plan_add(c, "services", service, from);
}

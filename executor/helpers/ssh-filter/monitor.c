/* Finds the host's ssh-agent, and writes the public keys and known_hosts that ssh needs. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "executor/helpers/ssh-filter/events.h"
#include "executor/helpers/ssh-filter/filter.h"
#include "executor/helpers/ssh-filter/gate.h"
#include "executor/helpers/ssh-filter/keyfiles.h"
#include "executor/helpers/ssh-filter/monitor.h"
#include "executor/lib/host/hostfile.h"
#include "executor/lib/host/hostprog.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/service/confine.h"

#define MAX_KEY_FILE ((size_t)64 << 10)
#define MAX_KNOWN_HOSTS ((size_t)64 << 20)

struct config {
	const char *host; /* as known_hosts spells it */
	const char *login_key, *signing_key;
};

static int agent = -1; /* an O_PATH descriptor of its socket */
static struct policy pinned;
static const char *login_host;

static void add_matching_lines(const struct service *service, const char *host, const char *file,
			       struct buffer *lines)
{
	AUTO_FREE char *text = host_file_read(service->writable, file, MAX_KNOWN_HOSTS);
	struct host_result found;

	if (!text) {
		if (errno != ENOENT)
			warning("%s is not used: %s", file, host_file_error());
		return;
	}
	/* ssh-keygen knows all about hashed names, patterns and negations. */
	found = host_program_run(
		(const char *[]){ "ssh-keygen", "-F", host, "-f", "/dev/stdin", NULL }, text);
	if (found.status == EXIT_NOT_FOUND)
		die("identity.ssh needs ssh-keygen on the host; install OpenSSH's client");
	buffer_format(lines, "%s\n", found.output);
	free(found.output);
	free(found.errors);
}

/* The lines are written anew, since one may name other hosts beside this one. */
static void pin_host(struct service *service, const char *host, struct buffer *keys)
{
	AUTO_FREE char *own = expand(service->variables, "{home}/.ssh/known_hosts");
	AUTO_BUFFER struct buffer lines = { 0 };
	AUTO_BUFFER struct buffer text = { 0 };
	struct reader rest, key;

	add_matching_lines(service, host, own, &lines);
	add_matching_lines(service, host, "/etc/ssh/ssh_known_hosts", &lines);
	if (lines.overflowed)
		die("%s has too many lines for %s; remove those that are old", own, host);
	known_hosts_parse(buffer_text(&lines), keys);
	if (keys->length == 0)
		warning("no key of %s is known, so no login to it will be signed; connect to it "
			"once on the host, to add its key to %s",
			host, own);
	for (rest = buffer_reader(keys); read_field(&rest, AGENT_MAX_MESSAGE, &key);) {
		buffer_format(&text, "%s ", host);
		key_print(key, &text);
	}
	service_give_file(service, "{home}/.ssh/known_hosts", buffer_text(&text));
}

static void open_agent(struct buffer *held)
{
	const char *path = getenv("SSH_AUTH_SOCK");
	int connection;

	if (!path || !*path)
		die("there is no ssh-agent: SSH_AUTH_SOCK is not set; run `eval $(ssh-agent)`, and "
		    "`ssh-add` your key");
	agent = host_socket_open(path);
	if (agent < 0 && errno == ELOOP)
		die("the ssh-agent at %s is not used: %s; put its real path in SSH_AUTH_SOCK", path,
		    host_file_error());
	connection = monitor_connect(agent);
	if (connection < 0 || !filter_ask_keys(connection, held))
		die("no ssh-agent answers at %s; run `eval $(ssh-agent)`, and `ssh-add` your key",
		    path);
}

static void pin_key(struct service *service, const char *template, const struct buffer *held,
		    const char *copy, struct buffer *key)
{
	AUTO_FREE char *path = expand(service->variables, template);
	AUTO_FREE char *text = host_file_read(service->writable, path, MAX_KEY_FILE);
	AUTO_BUFFER struct buffer line = { 0 };
	char *suffix = strrchr(path, '.');

	if (!text)
		die("cannot pin the key %s: %s; name a public key outside the project, such as "
		    "~/.ssh/id_ed25519.pub",
		    path, host_file_error());
	if (!key_parse(text, key)) {
		explicit_bzero(text, strlen(text));
		die("%s is not a public key; name the file that ends in .pub", path);
	}
	if (!has_field(buffer_reader(held), buffer_reader(key)))
		die("the ssh-agent does not hold the key %s; run `ssh-add %.*s`", path,
		    (int)(suffix && strcmp(suffix, ".pub") == 0 ? (size_t)(suffix - path)
								: strlen(path)),
		    path);
	key_print(buffer_reader(key), &line);
	service_give_file(service, copy, buffer_text(&line));
}

/* With this, git can verify inside what it has signed there. */
static void give_signers(struct service *service, const struct policy *policy)
{
	const struct buffer *key =
		policy->signing_key.length ? &policy->signing_key : &policy->login_key;
	AUTO_BUFFER struct buffer line = { 0 };

	buffer_add_text(&line, "* ");
	key_print(buffer_reader(key), &line);
	service_give_file(service, "/snug/ssh/allowed_signers", buffer_text(&line));
}

static void pin_keys(struct service *service, const struct config *config, struct policy *policy)
{
	AUTO_BUFFER struct buffer held = { 0 };

	open_agent(&held);
	if (config->login_key)
		pin_key(service, config->login_key, &held, "/snug/ssh/login.pub",
			&policy->login_key);
	if (config->signing_key)
		pin_key(service, config->signing_key, &held, "/snug/ssh/signing.pub",
			&policy->signing_key);
	give_signers(service, policy);
}

static unsigned int prepare(struct service *service, struct buffer *handed)
{
	struct config config = { 0 };

	if (json_unpack(service->config, "{s?s s?s s?s !}", "host", &config.host, "login_key",
			&config.login_key, "signing_key", &config.signing_key) < 0 ||
	    (config.login_key && !config.host))
		die("cannot understand the plan's ssh-filter service; compile the plan again");
	login_host = config.host;
	host_path_restrict(service->writable);
	if (service->socket_count > 0)
		pin_keys(service, &config, &pinned);
	if (config.host)
		pin_host(service, config.host, &pinned.host_keys);
	buffer_add_field(handed, pinned.login_key.data, pinned.login_key.length);
	buffer_add_field(handed, pinned.signing_key.data, pinned.signing_key.length);
	buffer_add_field(handed, pinned.host_keys.data, pinned.host_keys.length);
	return CONFINE_UNIX;
}

static int connect_agent(uint8_t request)
{
	(void)request;
	return gate_open(&pinned, login_host, monitor_connect(agent));
}

const struct monitor agent_monitor = { prepare, connect_agent, note_refusal };

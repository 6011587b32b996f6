#include <string.h>

#include "compiler/features/hosts/hosts.h"
#include "compiler/features/secrets/secrets.h"
#include "executor/lib/net/request_rules.h"

#define HEADER_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_."

enum { SHORTEST_PLACEHOLDER = 16 };

static json_t *read_request(struct checker *k, const struct toml_node *node,
			    const struct type *type)
{
	const char *text = expect_line(k, node, type->noun), *mistake;
	struct request_rule rule;

	if (!text)
		return NULL;
	mistake = request_rule_parse(text, &rule);
	if (!mistake)
		return json_sprintf("%s %s%s", rule.method, host_text(&rule.host).text,
				    rule.target);
	diag_error(k->c, node->at, "\"%s\" is no rule for requests", text);
	diag_hint(k->c, "%s", mistake);
	return NULL;
}

const struct type request_type = { .noun = "a method and a path", .read = read_request };

static bool names_headers(const json_t *headers)
{
	json_t *header;
	size_t i;

	json_array_foreach (headers, i, header)
		if (!json_string_length(header) ||
		    strspn(json_string_value(header), HEADER_CHARACTERS) <
			    json_string_length(header))
			return false;
	return json_array_size(headers) > 0;
}

static const char *secret_fault(const json_t *secret)
{
	const char *placeholder = json_string_value(json_object_get(secret, "placeholder"));
	const json_t *variable = json_object_get(secret, "from_env");
	const json_t *file = json_object_get(secret, "from_file");
	const json_t *command = json_object_get(secret, "from_command");
	const json_t *headers = json_object_get(secret, "headers");
	const json_t *requests = json_object_get(secret, "requests");
	const json_t *refresh = json_object_get(secret, "refresh");

	if (!!variable + !!file + !!command != 1)
		return "give it exactly one of from_env, from_file and from_command";
	if (command && json_array_size(command) == 0)
		return "from_command is a program and its arguments, as [\"pass\", \"show\", \"api\"]";
	if (json_array_size(json_object_get(secret, "hosts")) == 0)
		return "name in hosts the servers that may be sent it";
	if (headers && !names_headers(headers))
		return "headers has the bare names of those that may carry it, as [\"Authorization\"]";
	if (requests && json_array_size(requests) == 0)
		return "list in requests those that may carry it, or leave that out to permit all";
	if (refresh && !command)
		return "refresh is for from_command; a file is read again whenever it changes";
	if (json_integer_value(refresh) > MAX_REFRESH_SECONDS)
		return "refresh is at most \"7d\"";
	if (placeholder && (strlen(placeholder) < SHORTEST_PLACEHOLDER || strchr(placeholder, ' ')))
		return "a placeholder has at least 16 characters, and no space";
	return NULL;
}

static json_t *read_secret(struct checker *k, const struct toml_node *node, const struct type *type)
{
	json_t *secret = read_table(k, node, type);
	const char *objection = secret ? secret_fault(secret) : NULL;

	if (!objection)
		return secret;
	diag_error(k->c, node->at, "this secret cannot be used");
	diag_hint(k->c, "%s", objection);
	return NULL;
}

static const struct field secret_fields[] = {
	{ .name = "from_env", &name_type },
	{ .name = "from_file", &path_type },
	{ "from_command", &line_type, .list = true },
	{ "hosts", &host_type, .required = true, .list = true },
	{ .name = "json_key", &line_type },
	{ .name = "optional", &boolean_type },
	{ .name = "placeholder", &line_type },
	{ "headers", &line_type, .list = true },
	{ "requests", &request_type, .list = true },
	{ .name = "refresh", &duration_type },
	{ .name = "ca_file", &path_type },
	{ 0 },
};
static const struct type secret = { "a table", read_secret, .fields = secret_fields };

/* clang-format off */
const struct key secrets_keys[] = {
	{ "secrets", SHAPE_NAMED, &secret, RULE_AGREE, "tokens that are used and never seen" },
	{ 0 },
};
/* clang-format on */

#include "executor/lib/plan/shape.h"

#include "executor/lib/plan/entries.h"

#define REQUIRED .required = true
#define LIST .list = true
#define ONE_OF(...) .words = ((const char *const[]){ __VA_ARGS__, NULL })

/* The sandbox and its engine are built alike. An entry says who asked for it. */
#define VIEWS (PLAN_WHOLE | PLAN_ENGINE)
#define ENTRIES                                                                                    \
	(PLAN_NETWORK | PLAN_REASON | PLAN_SYSCTL | PLAN_MOUNT | PLAN_VARIABLE | PLAN_RULE |       \
	 PLAN_LIMIT | PLAN_SERVICE | PLAN_ENGINE)

const struct plan_key plan_keys[] = {
	{ PLAN_WHOLE, "snug_plan", PLAN_NUMBER, REQUIRED },
	{ PLAN_WHOLE, "profiles", PLAN_STRING, LIST, REQUIRED },
	{ PLAN_WHOLE, "pinned", .type = PLAN_PINNED },
	{ PLAN_WHOLE, "command", PLAN_STRING, LIST },
	{ PLAN_WHOLE, "expires", .type = PLAN_STRING },
	{ PLAN_WHOLE, "hostname", .type = PLAN_STRING },
	{ PLAN_WHOLE, "forbidden", PLAN_FORBIDDEN, REQUIRED },
	{ PLAN_WHOLE, "private", PLAN_PATH, LIST, REQUIRED },
	{ PLAN_WHOLE, "network", PLAN_NETWORK, REQUIRED },
	{ PLAN_WHOLE, "not_root", PLAN_REASON, LIST },
	{ PLAN_WHOLE, "limits", PLAN_LIMIT, LIST },
	{ PLAN_WHOLE, "services", PLAN_SERVICE, LIST, REQUIRED },
	{ PLAN_WHOLE, "engine", .type = PLAN_ENGINE },
	{ PLAN_WHOLE, "signature", .type = PLAN_SIGNATURE },

	{ VIEWS, "sysctls", PLAN_SYSCTL, LIST },
	{ VIEWS, "mounts", PLAN_MOUNT, LIST, REQUIRED },
	{ VIEWS, "environ", PLAN_VARIABLE, LIST, REQUIRED },
	{ VIEWS, "syscalls", PLAN_RULE, LIST, REQUIRED },

	{ PLAN_ENGINE, "ids", PLAN_PROVIDER, REQUIRED },
	{ PLAN_ENGINE, "capabilities", PLAN_STRING, LIST, REQUIRED },
	{ PLAN_ENGINE, "command", PLAN_STRING, LIST, REQUIRED },

	{ PLAN_PINNED, "home", PLAN_DIRECTORY, REQUIRED },
	{ PLAN_PINNED, "target", PLAN_DIRECTORY, REQUIRED },

	{ PLAN_FORBIDDEN, "at_or_above", PLAN_PATH, LIST, REQUIRED },
	{ PLAN_FORBIDDEN, "within", PLAN_PATH, LIST, REQUIRED },

	{ PLAN_SIGNATURE, "key", PLAN_STRING, REQUIRED },
	{ PLAN_SIGNATURE, "sshsig", PLAN_STRING, REQUIRED },

	{ PLAN_NETWORK, "mode", PLAN_STRING, REQUIRED, ONE_OF("none", "egress", "host") },
	{ PLAN_NETWORK, "landlock", PLAN_STRING, ONE_OF("optional") },

	{ PLAN_REASON, "why", PLAN_STRING, REQUIRED },

	{ PLAN_SYSCTL, "name", PLAN_STRING, REQUIRED },
	{ PLAN_SYSCTL, "value", PLAN_TEMPLATE, REQUIRED },

	{ PLAN_MOUNT, "at", PLAN_PATH, REQUIRED },
	{ PLAN_MOUNT, "kind", PLAN_STRING, REQUIRED, .words = mount_kind_names },
	{ PLAN_MOUNT, "source", .type = PLAN_TEMPLATE },
	{ PLAN_MOUNT, "optional", .type = PLAN_BOOLEAN },
	{ PLAN_MOUNT, "size", .type = PLAN_NUMBER },
	{ PLAN_MOUNT, "mode", .type = PLAN_STRING },
	{ PLAN_MOUNT, "text", .type = PLAN_STRING },
	{ PLAN_MOUNT, "template", .type = PLAN_TEMPLATE },
	{ PLAN_MOUNT, "service", .type = PLAN_PROVIDER },
	{ PLAN_MOUNT, "store", .type = PLAN_PATH },
	{ PLAN_MOUNT, "no_links", .type = PLAN_BOOLEAN },

	{ PLAN_VARIABLE, "name", PLAN_STRING, REQUIRED },
	{ PLAN_VARIABLE, "type", .type = PLAN_STRING },
	{ PLAN_VARIABLE, "value", .type = PLAN_TEMPLATE },
	{ PLAN_VARIABLE, "inherit", .type = PLAN_BOOLEAN },
	{ PLAN_VARIABLE, "list", PLAN_TEMPLATE, LIST },
	{ PLAN_VARIABLE, "service", .type = PLAN_PROVIDER },

	{ PLAN_RULE, "deny", PLAN_STRING, LIST },
	{ PLAN_RULE, "numbers", PLAN_NUMBER, LIST },
	{ PLAN_RULE, "errno", PLAN_STRING, REQUIRED, .words = error_names },
	{ PLAN_RULE, "arg", PLAN_NUMBER, .most = 5 },
	{ PLAN_RULE, "mask", .type = PLAN_NUMBER },
	{ PLAN_RULE, "values", PLAN_NUMBER, LIST },
	{ PLAN_RULE, "above", .type = PLAN_NUMBER },

	{ PLAN_LIMIT, "name", PLAN_STRING, REQUIRED, .words = limit_names },
	{ PLAN_LIMIT, "value", PLAN_NUMBER, REQUIRED },

	{ PLAN_SERVICE, "helper", PLAN_PROGRAM, REQUIRED },
	{ PLAN_SERVICE, "name", .type = PLAN_STRING },
	{ PLAN_SERVICE, "when", PLAN_STRING, ONE_OF("first", "terminal", "not-found") },
	{ PLAN_SERVICE, "listen", PLAN_SOCKET, LIST },
	{ PLAN_SERVICE, "config", .type = PLAN_CONFIG },

	{ PLAN_SOCKET, "tcp", PLAN_NUMBER, .most = 65535 },
	{ PLAN_SOCKET, "udp", PLAN_NUMBER, .most = 65535 },
	{ PLAN_SOCKET, "address", .type = PLAN_STRING },
	{ PLAN_SOCKET, "side", PLAN_STRING, ONE_OF("host") },
	{ PLAN_SOCKET, "optional", .type = PLAN_BOOLEAN },
	{ PLAN_SOCKET, "unix", .type = PLAN_PATH },
	{ PLAN_SOCKET, "to", PLAN_STRING, ONE_OF("command", "engine") },
	{ PLAN_SOCKET, "name", .type = PLAN_STRING },

	{ ENTRIES, "from", PLAN_STRING, LIST, REQUIRED },
	{ ENTRIES, "note", .type = PLAN_STRING },
	{ 0 },
};

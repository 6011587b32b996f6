/* Writes a plan out, for a reviewer or for snugx. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "compiler/profile/compiler.h"
#include "compiler/sign/sign.h"
#include "executor/lib/host/lsp.h"
#include "executor/lib/plan/plan.h"

#define WIDEST_LINE 160

static bool is_list(const json_t *value)
{
	return json_is_array(value) && json_array_size(value) > 0;
}

/*
 * Each entry stands on a line of its own. An entry with a helper's long config is opened up, so
 * that one more allowed host is one more line too.
 */
static bool is_spread(const json_t *value, int depth, bool in_config)
{
	if (depth == 0 || json_object_get(value, "mounts"))
		return true;
	if (is_list(value) && json_is_object(json_array_get(value, 0)) && !in_config)
		return true;
	return (in_config || json_object_get(value, "config")) &&
	       (is_list(value) || json_is_object(value)) &&
	       json_dumpb(value, NULL, 0, 0) > WIDEST_LINE / (json_is_array(value) ? 4 : 1);
}

static void write_value(FILE *out, json_t *value, int depth, bool in_config)
{
	const char *separator = "", *key;
	json_t *inner;
	size_t index;

	if (!is_spread(value, depth, in_config)) {
		json_dumpf(value, out, JSON_ENCODE_ANY);
		return;
	}
	fputc(json_is_array(value) ? '[' : '{', out);
	json_array_foreach (value, index, inner) {
		fprintf(out, "%s\n%*s", index ? "," : "", 2 * depth + 2, "");
		write_value(out, inner, depth + 1, in_config);
	}
	json_object_foreach (value, key, inner) {
		fprintf(out, "%s\n%*s", separator, 2 * depth + 2, "");
		json_dumpf(json_string(key), out, JSON_ENCODE_ANY);
		fputs(": ", out);
		write_value(out, inner, depth + 1, in_config || strcmp(key, "config") == 0);
		separator = ",";
	}
	fprintf(out, "\n%*s%c", 2 * depth, "", json_is_array(value) ? ']' : '}');
}

char *plan_text(json_t *plan)
{
	char *text = NULL;
	size_t length = 0;
	FILE *out = open_memstream(&text, &length);

	if (!out)
		die("out of memory");
	write_value(out, plan, 0, false);
	if (fputc('\n', out) == EOF || fclose(out) != 0)
		die("out of memory");
	if (length > PLAN_MAX_BYTES)
		die("the plan would be past the limit of 16 MiB; select smaller profiles");
	return text;
}

char *plan_in_memory(json_t *plan)
{
	AUTO_FREE char *text = json_dumps(plan, JSON_COMPACT);
	int fd = memfd_create("plan", 0);

	if (!text || fd < 0 || !write_all(fd, text, strlen(text)))
		die("cannot hand the plan to snugx: %m; run `snugc doctor`");
	return format("/proc/self/fd/%d", fd);
}

struct host_result plan_verify_for(const json_t *plan, const char *target)
{
	AUTO_FREE char *text = json_dumps(plan, JSON_COMPACT);
	AUTO_FREE char *snugx = installed_path("bin/snugx");

	return host_program_run((const char *[]){ snugx, "--verify", "-C", target, "-", NULL },
				text);
}

/* `label` is an option that says which run it is, or NULL. */
_Noreturn static void become_snugx(json_t *plan, char *label, const char *start,
				   bool accepts_grants, char *const command[])
{
	size_t count = 0, used = 0;
	char **argv;

	while (command && command[count])
		count++;
	argv = allocate(count + 8, sizeof(*argv));
	argv[used++] = installed_path("bin/snugx");
	if (label)
		argv[used++] = label;
	if (start)
		argv[used++] = format("--cwd=%s", start);
	if (accepts_grants)
		argv[used++] = format("--accept-grants");
	if (filter_descriptor(command))
		argv[used++] = format("--keep-fd=%s", filter_descriptor(command));
	argv[used++] = plan_in_memory(plan);
	argv[used++] = format("--");
	for (size_t i = 0; i < count; i++)
		argv[used++] = command[i];
	execv(argv[0], argv);
	failure_status = EXIT_REFUSED;
	die("cannot run %s: %m; install snug again", argv[0]);
}

void plan_run_in(json_t *plan, const char *name, const char *start, bool accepts_grants,
		 char *const command[])
{
	become_snugx(plan, name ? format("--name=%s", name) : NULL, start, accepts_grants, command);
}

void plan_run_for(const char *verb, json_t *plan, const char *start, char *const command[])
{
	become_snugx(plan, format("--for=%s", verb), start, false, command);
}

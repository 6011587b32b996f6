/* For programs that read no variable, such as those that use GnuTLS. */
#include <stdlib.h>
#include <string.h>

#include "executor/helpers/gateway/trust/trust.h"
#include "executor/lib/host/hostfile.h"
#include "executor/lib/util/json.h"

#define P11_KIT_ANCHOR "\n[p11-kit-object-v1]\nlabel: \"snug, for one run\"\ntrusted: true\n"

/* Where `path` leads on this host, if the plan lays a file of the gateway's there. */
static char *planned_place(const struct inside *inside, const char *path)
{
	char *real = realpath(path, NULL);

	if (real && text_is(member(inside->mounts, real), "service", "gateway"))
		return real;
	free(real);
	return NULL;
}

static void give_bundle(struct service *service, const char *at, json_t *authority)
{
	json_auto_t *set = json_object();
	AUTO_FREE char *pem = NULL;

	certificates_merge(set, authority);
	certificates_merge(set, certificates_in_file(service, at, "the system"));
	pem = certificates_as_pem(set);
	service_give_file(service, at, pem);
}

/* It says what each authority is trusted for, and which are distrusted, so it is kept whole. */
static void give_p11_kit_file(struct service *service, const char *at, json_t *authority)
{
	AUTO_FREE char *hosts = host_file_read(service->writable, at, MAX_TRUST_BYTES);
	AUTO_FREE char *pem = NULL;
	AUTO_FREE char *both = NULL;

	if (!hosts) {
		warning("GnuTLS will not trust the hosts of secrets, as %s cannot be read: %s; have it "
			"trust " GATEWAY_CA_BUNDLE,
			at, host_file_error());
		return;
	}
	pem = certificates_as_pem(authority);
	both = format("%s%s%s", hosts, authority ? P11_KIT_ANCHOR : "", pem);
	service_give_file(service, at, both);
}

void system_give_files(struct service *service, const struct inside *inside, json_t *authority)
{
	for (const char *const *path = system_bundles; *path; path++) {
		AUTO_FREE char *at = planned_place(inside, *path);

		if (at)
			give_bundle(service, at, authority);
	}
	for (const char *const *path = system_p11_kit_files; *path; path++) {
		AUTO_FREE char *at = planned_place(inside, *path);

		if (at)
			give_p11_kit_file(service, at, authority);
	}
}

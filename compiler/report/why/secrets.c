/* Whether a path of the host may hold secrets: by a list, by its name, or by its mode. */
#include <fcntl.h>

#include "compiler/profile/compiler.h"
#include "compiler/report/why/why.h"
#include "executor/lib/host/stores.h"
#include "executor/lib/host/suspects.h"
#include "executor/lib/plan/variables.h"

/* Only in the home: a system directory may well hold a token.py. */
static bool has_secret_in_home(struct report *report, const char *path)
{
	return path_within(path, variable(report->variables, "home")) && holds_secret_entry(path);
}

const char *suspected_store(struct report *report, const char *path)
{
	const char *store = secret_store(report, path, true);
	json_t *unused;

	if (store)
		return store;
	if (!report->real_stores)
		report->real_stores = real_secret_stores(report->variables);
	json_object_foreach (report->real_stores, store, unused)
		if (path_within(path, store) || path_within(store, path))
			return report_from_home(report, store);
	return is_secret_entry(AT_FDCWD, path) || has_secret_in_home(report, path) ||
			       lies_in_secret_directory(path)
		       ? report_from_home(report, path)
		       : NULL;
}

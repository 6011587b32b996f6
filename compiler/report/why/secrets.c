/* Whether a path of the host may hold secrets: by a list, by its name, or by its mode. */
#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "compiler/profile/compiler.h"
#include "compiler/report/why/why.h"
#include "executor/lib/host/stores.h"
#include "executor/lib/plan/variables.h"

static bool is_secret_name(const char *name)
{
	static const char *const parts[] = { "secret",	 "credential", "password", "token",
					     "id_rsa",	 "id_dsa",     "id_ecdsa", "id_ed25519",
					     "_history", "shadow",     "wallet",   "keystore" };
	static const char *const endings[] = { ".key",	".pem", ".p12", ".pfx",
					       ".kdbx", ".gpg", ".env" };
	const char *ending = strrchr(name, '.');

	for (size_t i = 0; i < ARRAY_LEN(parts); i++)
		if (strcasestr(name, parts[i]))
			return true;
	for (size_t i = 0; ending && i < ARRAY_LEN(endings); i++)
		if (strcasecmp(ending, endings[i]) == 0)
			return true;
	return strncmp(name, ".env.", strlen(".env.")) == 0;
}

/* Programs keep their logins in files that only the owner can read. */
static bool is_secret_entry(int directory, const char *name)
{
	struct stat status;

	return is_secret_name(basename(name)) ||
	       (fstatat(directory, name, &status, 0) == 0 && S_ISREG(status.st_mode) &&
		!(status.st_mode & (S_IRGRP | S_IROTH | S_IXUSR)));
}

/* Only in the home, and only one level: a system directory may well hold a token.py. */
static bool holds_secret_entry(struct report *report, const char *path)
{
	DIR *directory =
		path_within(path, variable(report->variables, "home")) ? opendir(path) : NULL;
	bool found = false;

	if (!directory)
		return false;
	for (const struct dirent *entry; !found && (entry = readdir(directory));)
		found = is_secret_entry(dirfd(directory), entry->d_name);
	closedir(directory);
	return found;
}

/* Only whole names: a package may well be called tokenizers. */
static bool lies_in_secret_directory(const char *path)
{
	static const char *const names[] = { "/secrets/",      "/.secrets/", "/credentials/",
					     "/.credentials/", "/.ssh/",     "/.gnupg/" };

	for (size_t i = 0; i < ARRAY_LEN(names); i++)
		if (strcasestr(path, names[i]))
			return true;
	return false;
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
	return is_secret_entry(AT_FDCWD, path) || holds_secret_entry(report, path) ||
			       lies_in_secret_directory(path)
		       ? report_from_home(report, path)
		       : NULL;
}

#include "executor/lib/host/suspects.h"

#include <dirent.h>
#include <string.h>
#include <sys/stat.h>

static bool is_secret_name(const char *name)
{
	static const char *const parts[] = { "secret",	 "credential", "password", "token",
					     "id_rsa",	 "id_dsa",     "id_ecdsa", "id_ed25519",
					     "_history", "shadow",     "wallet",   "keystore",
					     "npmrc",	 "condarc",    "netrc",	   "pypirc" };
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
bool is_secret_entry(int directory, const char *name)
{
	struct stat status;

	return is_secret_name(basename(name)) ||
	       (fstatat(directory, name, &status, 0) == 0 && S_ISREG(status.st_mode) &&
		!(status.st_mode & (S_IRGRP | S_IROTH | S_IXUSR)));
}

bool holds_secret_entry(const char *path)
{
	DIR *directory = opendir(path);
	bool found = false;

	if (!directory)
		return false;
	for (const struct dirent *entry; !found && (entry = readdir(directory));)
		found = is_secret_entry(dirfd(directory), entry->d_name);
	closedir(directory);
	return found;
}

/* Only whole names: a package may well be called tokenizers. */
bool lies_in_secret_directory(const char *path)
{
	static const char *const names[] = { "/secrets/",      "/.secrets/", "/credentials/",
					     "/.credentials/", "/.ssh/",     "/.gnupg/" };

	for (size_t i = 0; i < ARRAY_LEN(names); i++)
		if (strcasestr(path, names[i]))
			return true;
	return false;
}

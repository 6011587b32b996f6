/* The host's files and directories of certificates. Each is read once. */
#include <fcntl.h>
#include <fnmatch.h>
#include <openssl/x509.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "executor/helpers/gateway/trust/trust.h"
#include "executor/lib/host/hostfile.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

/* What `openssl rehash` names a certificate. OpenSSL looks at no other file. */
#define HASHED_NAME "????????.[0-9]*"

/* Adds to `set`. Returns NULL, or what is wrong and its cure, to be freed. */
typedef char *source_reader(const struct service *service, const char *path, json_t *set);

char *certificates_read_file(const struct service *service, const char *path, json_t *set)
{
	AUTO_FREE char *pem = host_file_read(service->writable, path, MAX_TRUST_BYTES);

	if (!pem)
		return format(
			"%s; keep a copy of up to 4 MiB where no sandbox writes, and name that",
			host_file_error());
	certificates_add_pem(set, (struct reader){ (const uint8_t *)pem, strlen(pem) });
	explicit_bzero(pem, strlen(pem));
	return json_object_size(set) > 0 ? NULL : format("it has no certificate; save one as PEM");
}

static char *read_directory(const struct service *service, const char *path, json_t *set)
{
	AUTO_CLOSE int fd = -1;
	json_auto_t *entries = NULL;
	AUTO_FREE const char **names = NULL;

	if (path_passes_through(service->writable, path))
		return format("%s; keep a copy where no sandbox writes, and name that",
			      path_refusal());
	fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	entries = fd < 0 ? NULL : directory_entries(fd);
	if (!entries)
		return format("%m; correct the path");
	names = sorted_keys(entries);
	for (const char **name = names; *name; name++) {
		AUTO_FREE char *file = format("%s/%s", path, *name);

		/* A link that a removed certificate has left behind is no reason to speak. */
		if (fnmatch(HASHED_NAME, *name, 0) == 0 && access(file, F_OK) == 0)
			certificates_merge(set, certificates_in_file(service, file, "a directory"));
	}
	return json_object_size(set) > 0 ? NULL : format("it is empty; run `openssl rehash` on it");
}

static json_t *read_once(const struct service *service, const char *path, const char *variable,
			 source_reader *read_source)
{
	static json_t *known;
	json_t *set = member(known, path);
	AUTO_FREE char *fault = NULL;

	if (!known)
		known = json_object();
	if (!set) {
		set = json_object();
		bytes_put(known, path, set);
		fault = path[0] == '/' ? read_source(service, path, set)
				       : format("it is relative; give an absolute path");
	}
	if (fault)
		warning("the authorities in %s, which %s names, are left out: %s", path, variable,
			fault);
	return json_object_size(set) > 0 ? set : NULL;
}

json_t *certificates_in_file(const struct service *service, const char *path, const char *variable)
{
	return read_once(service, path, variable, certificates_read_file);
}

bool is_systems_directory(const char *path)
{
	struct stat named, usual;

	return stat(path, &named) == 0 && stat(X509_get_default_cert_dir(), &usual) == 0 &&
	       named.st_dev == usual.st_dev && named.st_ino == usual.st_ino;
}

/* The system's bundle has what its directory has, and is one file. */
json_t *certificates_in_directory(const struct service *service, const char *path,
				  const char *variable)
{
	if (is_systems_directory(path))
		return certificates_of_system(service);
	return read_once(service, path, variable, read_directory);
}

/* Not every system has the file that its OpenSSL names. */
static const char *find_system_bundle(void)
{
	if (access(X509_get_default_cert_file(), R_OK) == 0)
		return X509_get_default_cert_file();
	for (const char *const *path = system_bundles; *path; path++)
		if (access(*path, R_OK) == 0)
			return *path;
	return NULL;
}

json_t *certificates_of_system(const struct service *service)
{
	static json_t *set;
	const char *bundle;

	if (set)
		return set;
	set = json_object();
	bundle = find_system_bundle();
	if (bundle)
		certificates_merge(set, certificates_in_file(service, bundle, "the system"));
	else
		free(read_directory(service, X509_get_default_cert_dir(), set));
	return set;
}

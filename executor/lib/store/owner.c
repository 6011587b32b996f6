#include "executor/lib/store/owner.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "executor/lib/plan/variables.h"
#include "executor/lib/store/workspace.h"

/* A tmpfs is new at each mount, and what the one before it held is gone for good. */
static char *file_system_at(int root, const char *path)
{
	AUTO_FREE char *identity = directory_identity(path);
	struct statfs system;

	if (!identity || fstatfs(root, &system) < 0)
		return NULL;
	if (system.f_type == TMPFS_MAGIC)
		return format("tmpfs %s", path);
	if (strchr(identity, ':'))
		return format("%s %s", identity, path);
	/* Without a time of birth, the roots of two disks look alike. */
	return format("%s/%x.%x %s", identity, system.f_fsid.__val[0], system.f_fsid.__val[1],
		      path);
}

char *disk_of(const char *path)
{
	AUTO_FREE char *above = format("%s", path);

	for (;;) {
		const char *here = *above ? above : "/";
		AUTO_CLOSE int fd = open(here, O_PATH | O_CLOEXEC);

		if (fd < 0)
			return NULL;
		if (!*above || is_mount_root(fd))
			return file_system_at(fd, here);
		*strrchr(above, '/') = '\0';
	}
}

bool store_is_for(const char *store, const char *target)
{
	AUTO_FREE char *hash = sha256_hex(target);
	const char *name = basename(store);

	return strlen(name) == STORE_NAME_LENGTH && strncmp(hash, name, STORE_NAME_LENGTH) == 0;
}

json_t *owner_read(const char *store)
{
	AUTO_FREE char *file = format("%s/" OWNER_FILE, store);

	return json_load_file(file, 0, NULL);
}

static void owner_write(const char *store, const char *target)
{
	AUTO_FREE char *disk = disk_of(target), *file = format("%s/" OWNER_FILE, store);
	AUTO_FREE char *draft = format("%s.%d", file, getpid());
	json_auto_t *owner =
		json_pack("{si ss ss*}", "format", OWNER_FORMAT, "target", target, "disk", disk);
	json_auto_t *old = owner_read(store);

	if (json_equal(old, owner))
		return;
	if (json_dump_file(owner, draft, 0) < 0 || rename(draft, file) < 0)
		die("cannot write %s: %m; make room there, or set XDG_DATA_HOME", file);
}

/* `snugc gc` may remove the directory while this waits for its lock. */
static void lock_store(const char *store)
{
	for (;;) {
		int fd = make_directories(store) ? open(store, O_RDONLY | O_CLOEXEC) : -1;
		struct stat status;

		if (fd < 0)
			die("cannot create %s: %m; make room there, or set XDG_DATA_HOME", store);
		if (flock(fd, LOCK_SH) < 0 || fstat(fd, &status) < 0)
			die("cannot lock %s: %m; set XDG_DATA_HOME to a local disk", store);
		if (status.st_nlink > 0)
			return;
		close(fd);
	}
}

void store_claim(const json_t *variables)
{
	lock_store(variable(variables, "store"));
	owner_write(variable(variables, "store"), variable(variables, "target"));
}

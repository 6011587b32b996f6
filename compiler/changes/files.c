/* Copying from one open file to another who may use it. */
#include <endian.h>
#include <errno.h>
#include <linux/limits.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "compiler/changes/record.h"

#define ACCESS_ACL "system.posix_acl_access"
#define DEFAULT_ACL "system.posix_acl_default"

mode_t file_mode_without_acl(int fd, mode_t mode)
{
	static char acl[XATTR_SIZE_MAX];
	ssize_t size = fgetxattr(fd, ACCESS_ACL, acl, sizeof(acl));
	struct posix_acl_xattr_entry entry;

	for (size_t at = sizeof(struct posix_acl_xattr_header);
	     (ssize_t)(at + sizeof(entry)) <= size; at += sizeof(entry)) {
		mode_t denied;

		memcpy(&entry, acl + at, sizeof(entry));
		denied = ~(mode_t)le16toh(entry.e_perm) & S_IRWXO;
		if (le16toh(entry.e_tag) & (ACL_GROUP_OBJ | ACL_USER | ACL_GROUP))
			mode &= ~(denied << 3);
		if (le16toh(entry.e_tag) & (ACL_USER | ACL_GROUP))
			mode &= ~denied;
	}
	return mode;
}

/* Returns whether the ACL, if there is one, is among those that `to` accepted. */
static bool copy_attributes(int from, int to)
{
	static char names[XATTR_LIST_MAX], value[XATTR_SIZE_MAX];
	ssize_t length = flistxattr(from, names, sizeof(names));
	bool has_acl = true;

	for (const char *name = names; name - names < length; name += strlen(name) + 1) {
		ssize_t size = fgetxattr(from, name, value, sizeof(value));

		/* A program's capabilities must not pass to its new content. */
		if (strcmp(name, "security.capability") == 0)
			continue;
		if ((size < 0 || fsetxattr(to, name, value, (size_t)size, 0) < 0) &&
		    strcmp(name, ACCESS_ACL) == 0)
			has_acl = false;
	}
	return has_acl;
}

bool file_copy_access(int from, int to, mode_t mode)
{
	struct stat old;

	if (fstat(from, &old) < 0)
		return false;
	/* These came from the directory. */
	fremovexattr(to, ACCESS_ACL);
	fremovexattr(to, DEFAULT_ACL);
	/* Another group gets no more than anybody. */
	if (fchown(to, (uid_t)-1, old.st_gid) < 0)
		mode &= ~(mode_t)S_IRWXG | (mode & S_IRWXO) << 3;
	if (!copy_attributes(from, to))
		mode = file_mode_without_acl(from, mode);
	return fchmod(to, mode) == 0;
}

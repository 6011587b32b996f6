#include "executor/lib/plan/entries.h"

#include "executor/lib/util/json.h"

const char *const mount_kind_names[] = {
	"dir",	"tmpfs",  "cache",  "ro",   "rw",      "overlay", "staged",  "dev",  "shared",
	"proc", "devpts", "cgroup", "file", "symlink", "pin",	  "protect", "hide", NULL,
};
const char *const limit_names[] = {
	"processes",  "address_space", "cpu_time", "file_size",
	"open_files", "timeout",       "grace",	   NULL,
};
const char *const error_names[] = { "EPERM", "ENOSYS", "EAFNOSUPPORT", NULL };

struct mount_entry mount_decode(const json_t *entry)
{
	return (struct mount_entry){
		.kind = kind_named(text(entry, "kind")),
		.at = text(entry, "at"),
		.source = text(entry, "source"),
		.mode = text(entry, "mode"),
		.text = text(entry, "text"),
		.template = text(entry, "template"),
		.service = text(entry, "service"),
		.store = text(entry, "store"),
		.size = number(entry, "size"),
		.optional = flag(entry, "optional"),
		.no_links = flag(entry, "no_links"),
	};
}

struct service_entry service_decode(const json_t *entry)
{
	return (struct service_entry){
		.helper = text(entry, "helper"),
		.name = text(entry, member(entry, "name") ? "name" : "helper"),
		.when = text(entry, "when"),
		.listen = member(entry, "listen"),
	};
}

enum mount_kind kind_named(const char *name)
{
	return (enum mount_kind)index_of(name, mount_kind_names);
}

bool kind_shows_host(enum mount_kind kind)
{
	return kind == KIND_RO || kind == KIND_RW || kind == KIND_OVERLAY || kind == KIND_STAGED ||
	       kind == KIND_DEV;
}

bool kind_restricts(enum mount_kind kind)
{
	return kind == KIND_PIN || kind == KIND_PROTECT || kind == KIND_HIDE;
}

bool kind_outranks(enum mount_kind kind, enum mount_kind other)
{
	return kind > other;
}

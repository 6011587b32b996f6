/* What the files behind git.h share. Strings come from the arena, and JSON is never released. */
#ifndef SNUG_CHANGES_GIT_REPOSITORY_H
#define SNUG_CHANGES_GIT_REPOSITORY_H

#include "compiler/changes/git/git.h"
#include "compiler/changes/git/host.h"
#include "grammar/arena.h"

/* The host's mirror also takes the objects that were checked. OF_PAST is made only on demand. */
enum mirror { OF_HOST, OF_BASE, OF_SANDBOX, OF_PAST, MIRRORS };

/* A git directory with a HEAD and an index: a repository's own, or a linked worktree's. */
struct checkout {
	struct git_repo *repository;
	struct change *top; /* NULL if the upper layer has nothing of it */
	const char *path;   /* below the stage's root; NULL if it is not staged */
	struct host_directory host;
	bool on_host;
	bool is_moving;		 /* this apply takes its members; see together.c */
	const char *mirror_path; /* within each mirror of the repository */
	struct git_place place[MIRRORS];
	json_t *state[MIRRORS];
	struct entry *head, *index; /* may be NULL */
	json_t *uncommitted;	    /* the part of the index's move that HEAD does not have */
	const char *sound_head;	    /* the commit of that HEAD, or "" if its objects are refused */
	struct checkout *next;
};

enum entry_kind { ENTRY_REF, ENTRY_HEAD, ENTRY_INDEX, ENTRY_STASH, ENTRY_LFS, ENTRY_WHOLE };

/* What is listed, applied or discarded as one. ENTRY_WHOLE stands for an unreadable repository. */
struct entry {
	enum entry_kind kind;
	struct checkout *checkout;
	const char *name;     /* within its git directory */
	const char *path;     /* absolute */
	struct git_move move; /* from the host's values to the sandbox's */
	const char *held;     /* why it waits until it is named */
	const char *conflict; /* the same, if the cause is what the host has done */
	const char *trouble;  /* why it can never be applied */
	bool chosen, named;
	bool applied; /* a chosen entry that was not applied is settled by taking it back */
	struct entry *next;
};

struct git_repo {
	struct git_changes *git;
	struct review *review;
	struct scratch scratch;
	struct checkout *checkouts; /* the first is its own */
	const char *shallow;	    /* for one that the host lacks: where its history is cut off */
	const char *past;	    /* the suffix of the bases that OF_PAST mirrors */
	bool is_meant;		    /* the user's paths cover all of it, and it has staged data */
	struct entry *entries;
	json_t *risks; /* by commit: why it or a new ancestor is held back */
	struct git_repo *next;
};

struct git_changes {
	struct arena arena;
	struct review *reviews;
	size_t count;
	struct git_repo *repositories;
	struct checkout *branching; /* for --branch: the checkout, the ref and its commit */
	const char *branch, *commit;
};

#define FOR_REPOSITORIES(item, git)                                                                \
	for (struct git_repo * (item) = (git)->repositories; (item); (item) = (item)->next)
#define FOR_CHECKOUTS(item, owner)                                                                 \
	for (struct checkout * (item) = (owner)->checkouts; (item); (item) = (item)->next)
#define FOR_ENTRIES(item, owner)                                                                   \
	for (struct entry * (item) = (owner)->entries; (item); (item) = (item)->next)

/* A formatted string that lasts as long as the repository. */
#define KEEP(repository, ...) arena_format(&(repository)->git->arena, __VA_ARGS__)

/* The mirror in which the host's git reads the sandbox's commits. */
static inline const struct git_place *checked(const struct git_repo *repository)
{
	return &repository->checkouts->place[OF_HOST];
}

static inline bool is_linked(const struct checkout *checkout)
{
	return checkout != checkout->repository->checkouts;
}

/* find.c */
/* The checkout of this work tree, whether or not the sandbox has changed it; or NULL. */
struct checkout *checkout_at(struct git_changes *git, const char *work_tree);
/* The directory as the sandbox sees it. */
struct layers checkout_layers(const struct checkout *checkout);
/* The path of a change on the host. The caller's to free. */
char *change_absolute(const struct review *review, const struct change *change);
/* An absolute path as the user would write it. */
const char *git_shown(const struct git_repo *repository, const char *path);
/* The review whose directory holds `path`, or NULL. */
struct review *review_holding(const struct git_changes *git, const char *path);

/* read.c. These make mirrors, and read their states. */
bool repository_read(struct git_repo *repository);
/* Only OF_HOST, if that is not read yet, and OF_PAST from the bases with this suffix. */
bool repository_read_past(struct git_repo *repository, const char *suffix);
/* The files of a mirror. */
struct layers mirror_layers(const struct checkout *checkout, enum mirror mirror);
bool has_base(const struct checkout *checkout, const char *suffix);
/* The object that HEAD or a ref leads to in one mirror, or "". */
const char *resolve_ref(const struct checkout *checkout, enum mirror mirror, const char *name);
/* A mirror's place, with an index of its own that holds `commit`. */
bool place_with_index(const struct checkout *checkout, const char *commit, struct git_place *place);

/* entries.c */
void entries_find(struct git_repo *repository);
/* Where no base is known, leaves in the entry of an index only what the sandbox must have done. */
bool entries_narrow(struct git_repo *repository);
struct entry *entry_add(struct checkout *checkout, enum entry_kind kind, const char *name);
/* The entry of the branch that HEAD names in that mirror, or NULL. */
struct entry *branch_entry(const struct checkout *checkout, enum mirror mirror);
/* For a ref or a HEAD: the object that it leads to in that mirror, or "". */
const char *entry_object(const struct entry *entry, enum mirror mirror);

/* objects.c */
/* Brings the entries' objects into the host's mirror. An entry whose objects fail gets `trouble`.
 */
void objects_check(struct git_repo *repository);
/* Writes the objects that an entry leads to, a line each. */
void write_tips(FILE *out, const struct entry *entry);
/* Writes a line "^ID" for each object that the host's refs lead to. */
void write_hosts_tips(FILE *out, const struct git_repo *repository);
/* Copies the objects that the lines of `tips` lead to from the mirror to the host's repository. */
bool objects_import(const struct git_repo *repository, struct bytes tips);

/* lfs.c */
void lfs_find(struct git_repo *repository);
bool lfs_import(const struct entry *entry);

/* risk.c */
/* Sets `held` on each entry that brings something that the host might run. */
bool risks_find(struct git_repo *repository);
/* The same reason for the commits that `commit` adds to the host's, or NULL. */
const char *risk_of_commit(const struct git_repo *repository, const char *commit);

/* clash.c. Sets `held` or `conflict` on each entry that would take something from the host. */
bool clashes_find(struct git_repo *repository);
/* Whether moving the host's checked-out branch also brings its HEAD, index and files along. */
bool is_bound(const struct checkout *checkout);

/* together.c. Sets `chosen` and `named` from the user's paths. */
void entries_choose(struct git_repo *repository);
/* Whether the user has named this absolute path itself. */
bool is_named_path(const struct git_repo *repository, const char *path);

/* Whether the entry moves with that checkout's HEAD, index and files, or not at all. */
bool is_member(const struct checkout *checkout, const struct entry *entry);

/* list.c */
/* Writes the lines that make `git log --stdin` show the commits that an entry brings, if any. */
void write_range(FILE *out, const struct entry *entry);
const char *entry_summary(const struct entry *entry);

/* apply.c. Notes the move in `undo`, and makes it. */
bool checkout_move(const struct checkout *checkout, struct git_move move, struct git_record undo);

#endif

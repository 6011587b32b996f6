/*
 * A set-up is named for a path, so a directory that is moved leaves it behind, with all that it
 * hides. To notice that, {state}/set-ups has a link for each directory that has had a set-up, named
 * for its identity. The link holds a hash of its path, and then the directory that was set up.
 *
 * A sandbox can move directories too, so a note never chooses a set-up. It can only stop a run.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "compiler/host/project.h"
#include "compiler/profile/templates.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/store/workspace.h"

#define NOTES "{state}/set-ups"

enum { HASH_LENGTH = 32 };

/* NULL without a time of birth, as a new directory could then pass for one that was deleted. */
static const char *note_for(struct compiler *c, const char *top)
{
	AUTO_FREE char *identity = directory_identity(top);

	if (!identity || !strchr(identity, ':'))
		return NULL;
	return arena_format(&c->arena, "%s/%s", on_host(c, NOTES), identity);
}

static const char *read_note(struct compiler *c, const char *note)
{
	char text[PATH_MAX];
	ssize_t length = note ? readlink(note, text, sizeof(text)) : -1;

	return length > HASH_LENGTH ? arena_copy(&c->arena, text, (size_t)length) : NULL;
}

/* A bind mount gives one directory a second real path. */
static bool is_still_at(struct compiler *c, const char *note, const char *path)
{
	AUTO_FREE char *real = realpath(path, NULL);
	const char *other = real && strcmp(real, path) == 0 ? note_for(c, path) : NULL;

	return other && strcmp(other, note) == 0;
}

const char *set_up_before_move(struct compiler *c, const char *top)
{
	const char *note = note_for(c, top), *text = read_note(c, note);
	AUTO_FREE char *hash = text ? sha256_hex(top) : NULL;

	if (!text || strncmp(text, hash, HASH_LENGTH) == 0 ||
	    is_still_at(c, note, text + HASH_LENGTH))
		return NULL;
	return text + HASH_LENGTH;
}

void place_remember(struct compiler *c)
{
	const char *note = note_for(c, c->project.top), *old = read_note(c, note);
	AUTO_FREE char *hash = sha256_hex(c->project.top);
	AUTO_FREE char *text = format("%.*s%s", HASH_LENGTH, hash, c->project.directory);

	if (!note || (old && strcmp(old, text) == 0))
		return;
	unlink(note);
	if (!make_directories(on_host(c, NOTES)) || (symlink(text, note) < 0 && errno != EEXIST))
		die("cannot record the project's place in %s: %m; make room there, or set "
		    "XDG_STATE_HOME",
		    on_host(c, NOTES));
}

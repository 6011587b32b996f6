/* Makes a commit of a checkout's staged files, in the host's mirror. */
#ifndef SNUG_CHANGES_GIT_COMMIT_H
#define SNUG_CHANGES_GIT_COMMIT_H

#include "compiler/changes/git/repository.h"

/*
 * The commit on top of `parent`, which may be "", with the chosen files of the checkout; `parent`
 * itself if they add nothing; NULL after a failure. Sets `done` on the changes that it holds.
 */
const char *commit_files(struct checkout *checkout, const char *parent);

#endif

/* Changing a project's set-up, for `snugc init` and `snugc grant`. */
#ifndef SNUG_CLI_SETUP_H
#define SNUG_CLI_SETUP_H

#include "compiler/profile/compiler.h"

/* A set-up on its way to the disk. `c.project.text` is the draft. */
struct setup_draft {
	struct compiler c;
	const char *saved; /* what the file held when it was read; NULL if there was none */
	int lock;
};

/* draft.c. These die on failure, and only setup_save writes. */
/* Refuses a verb that is run in a sandbox. */
void refuse_inside(const char *verb);
/* For the project that the request names, or with `exact` for that very directory. */
void setup_open(struct setup_draft *draft, const char *directory, bool exact);
/* Reads the file. With `locks`, no other snugc changes a set-up until this one ends. */
void setup_read(struct setup_draft *draft, bool locks);
/* What `text` compiles to; NULL after mistakes. Without `messages` nothing is printed. */
json_t *setup_compile(const struct setup_draft *draft, const char *text, struct compiler *c,
		      bool messages);
/* Warns if the draft is new, and its directory has had another directory's set-up until now. */
void setup_tell_if_shadowing(struct setup_draft *draft);
void setup_save(struct setup_draft *draft);
#define FROM_NEXT_START "It applies from the next start."

/* edit.c. One thing that a set-up can say. */
struct setup_line {
	const char *key; /* dotted, and within the profile unless `is_top` */
	json_t *value;
	enum {
		LINE_ITEM,	   /* of a list; two spellings of a path or a host are one item */
		LINE_LITERAL_ITEM, /* of a list, and compared as it is written */
		LINE_WHOLE,	   /* all of the key's value */
	} form;
	bool is_top;
};
/* Each returns whether the draft changed. */
bool setup_add(struct setup_draft *draft, struct setup_line line);
bool setup_remove(struct setup_draft *draft, struct setup_line line);
bool setup_has(struct setup_draft *draft, struct setup_line line);
/* As TOML. */
const char *setup_line_text(struct setup_draft *draft, struct setup_line line);

/* words.c. One thing that `snugc grant` was given. */
struct wanted {
	struct setup_line line;
	const struct grant_word *word; /* NULL for a profile, and for a `line` */
	const char *text, *path;       /* what followed the word; for a path, the host's */
	bool is_new;		       /* the set-up did not have it */
	struct wanted *next;
};
struct wanted *read_grant_words(struct compiler *c, char **words);

/* propose.c. An object from each profile that suits the target to the reason. It runs nothing. */
json_t *propose_profiles(struct compiler *c);
/* A host that one of these profiles' package managers is likely to need, or NULL. */
const char *likely_host(const json_t *profiles);

#endif

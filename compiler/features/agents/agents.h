/* Coding agents. */
#ifndef SNUG_FEATURE_AGENTS_H
#define SNUG_FEATURE_AGENTS_H

#include "compiler/lower/lower.h"
#include "compiler/profile/keys.h"
#include "compiler/report/facts.h"

struct agent {
	const char *name, *package;
	const char *directory, *variable; /* a template, and what moves it on the host */
	const char *files[4];		  /* that the helper writes */
	const char *variables[20];	  /* that it may set */
	const char *linked[6];		  /* directories whose entries are often links */
	/* Its usual login file, and where that has the access token and an API key. */
	const char *login, *token, *key;
	/* What a profile that carries hooks needs too: a directory of scripts, or a generated file.
	 */
	const char *hook_scripts, *hook_file;
	bool has_profile_files;
};

extern const struct key agents_keys[];
lowering_step lower_agents;
describer describe_agents;
/* NULL for any other name, or none. */
const struct agent *agent_named(const char *name);

/* program.c. Grants the host's `name` and what it needs to start, and puts it on PATH. */
void grant_program(struct compiler *c, const char *name, const char *package,
		   const struct setting *asked);
/* portable.c. Warns if a portable plan would not find the program, as this host has it. */
void warn_if_not_found(struct compiler *c, const char *name);

/* extensions.c. The agent's directory on this host. */
const char *agent_directory(struct compiler *c, const struct agent *agent);
/* Has the built-in profiles' grants in that directory follow the variable that moves it. */
void move_built_in_grants(struct compiler *c, const struct agent *agent);
/* A generated file for each NAME.config.toml in it. */
void add_profile_files(struct compiler *c, const struct agent *agent, const struct setting *asked);
/* Grants what the user's links in the granted directories of `linked` lead to. */
void grant_linked_extensions(struct compiler *c, const struct agent *agent,
			     const struct setting *asked);

#endif

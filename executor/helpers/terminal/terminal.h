/*
 * The relay between the user's terminal and the sandbox's pty.
 *
 * While it *holds* the terminal, that is raw and every key goes to the pty. Otherwise only output
 * is relayed, and the terminal is left to the shell or to the rest of a pipeline. The command is
 * then in the background of its pty, so the kernel stops it when it wants the keyboard.
 */
#ifndef SNUG_TERMINAL_H
#define SNUG_TERMINAL_H

#include <termios.h>

#include "executor/helpers/terminal/escapes.h"
#include "executor/lib/service/service.h"

#define CHUNK_BYTES 16384

struct keys {
	char bytes[CHUNK_BYTES];
	size_t start, end;
};

struct terminal {
	int keyboard, screen; /* the user's terminal */
	int pty;	      /* the master side */
	bool is_input;	      /* it is the command's stdin */
	bool shares_screen;   /* the command's stdout goes to another program, which may draw */
	bool wanted, held;
	bool given;	 /* the command has been put in the foreground of its pty */
	bool waiting;	 /* the command is stopped until the terminal is held */
	bool typed_stop; /* the last key was the one that suspends */
	struct termios users, raw, first;
	struct keys keys;
	struct escapes escapes;
	size_t output_sent; /* of escapes.out */
	size_t answer_seen; /* how much of STATUS_ANSWER the last keys were */
	pid_t snugx;
	int snugx_pidfd, own_pidfd; /* besides its own job, all that it can stop */
};

/* modes.c */
void terminal_find(struct terminal *t);
bool terminal_in_foreground(const struct terminal *t);
void terminal_copy_size(const struct terminal *t);
void terminal_copy_modes(struct terminal *t);
void terminal_hold(struct terminal *t);
bool terminal_is_raw(const struct terminal *t);
/* Keeps up the flag that lib/service/screen.h describes. */
void terminal_mark_plain_lines(struct terminal *t);
void terminal_release(struct terminal *t);
/* Whether a line has been typed that no program has read for a while. */
bool terminal_has_unread_line(const struct terminal *t);

/* relay.c. Each moves what it can without blocking, and is false once a side is gone. */
bool pass_keys(struct terminal *t, bool readable);
bool pass_output(struct terminal *t);
bool output_waits(const struct terminal *t);
/* Before the shell gets the terminal: blocks until it has answered the sandbox's questions. */
void discard_late_answers(struct terminal *t);
/* Blocks until all that the sandbox wrote is on the screen, and has been answered. */
void drain_output(struct terminal *t);

/* restorer.c */
struct restorer {
	pid_t pid;
	int lifeline; /* a pipe, whose end tells it that the relay is gone */
};

/* `t` is in shared memory, and has its pty. */
struct restorer restorer_start(struct terminal *t);
void restorer_stop(struct restorer restorer);

/* job.c */
void job_claim_terminal(struct terminal *t);
void job_command_stopped(struct terminal *t, int signal_number);
/* This process has SIGTSTP pending. */
void job_suspend(struct terminal *t);

#endif

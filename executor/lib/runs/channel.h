/*
 * What passes on a channel: between snugx and init, between the engine's launcher and its init, and
 * between `snugc exec` and the process that init forks for it. A message is one byte, which may
 * carry a descriptor.
 */
#ifndef SNUG_RUNS_CHANNEL_H
#define SNUG_RUNS_CHANNEL_H

enum message {
	FILTER_IS_READY,   /* to init: the box's memory file is whole */
	SHARED_MOUNT,	   /* to the engine's init: a copy of a mount, if the sandbox has it */
	INPUT_IS_REOPENED, /* from init: the command's stdin, whose position is the caller's */
	STAGE_IS_LOCKED,   /* from init: a lock to keep until snugx exits */
	SCRATCH_IS_LOCKED, /* from init: a lock to keep until the sandbox has ended */
	COMMAND_NOT_FOUND, /* from the command's process */
	TIME_RAN_OUT,	   /* from the command's parent */
	REMAINS,	   /* from init, as it ends: the next descriptor for the helper `hints` */
	IDS_ARE_MAPPED,	   /* from the engine's init to the engine */
	/*
	 * To init: a new channel. On it come five descriptors: a file with the request,
	 * stdin, stdout, stderr and the control socket of a terminal's helper, or none.
	 */
	JOIN,
	JOINED,		     /* the answer, once the command's process exists */
	EXITED,		     /* the last answer; the next byte is the command's status */
	CLOSE_WHEN_LAUNCHED, /* to init: a descriptor, which it closes once the command runs */
	/* Plus a signal's number. To the parent: send it. From the parent: it ended the command. */
	SIGNAL = 128,
};

/* A request is strings that each end in NUL, because arguments may be any bytes. */
enum { REQUEST_SECONDS, REQUEST_START, REQUEST_COMMAND };

#endif

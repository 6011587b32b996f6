/* What a helper gives up before it reads a byte from the sandbox. */
#ifndef SNUG_CONFINE_H
#define SNUG_CONFINE_H

/*
 * A confined process keeps its memory, clocks and signals, and can use the descriptors that it
 * has (accept included). All else is asked for here. It can never execute a program, fork, or
 * open a file for writing; a call that it may not make fails with ENOSYS. Without
 * CONFINE_READ and CONFINE_UNIX, its root directory is an empty one, so that no path leads
 * anywhere.
 *
 * A process that reads the sandbox's bytes must not ask for CONFINE_UNIX, which reaches every
 * socket of the user's. It gets its connections from a monitor; see monitor.h.
 */
enum confine_need {
	CONFINE_NOTHING = 0,
	CONFINE_INET = 1 << 0,	   /* make IPv4 and IPv6 sockets, and connect them */
	CONFINE_UNIX = 1 << 1,	   /* the same for Unix sockets, by path or /proc/self/fd/N */
	CONFINE_NETLINK = 1 << 2,  /* the same for netlink, which getifaddrs uses */
	CONFINE_READ = 1 << 3,	   /* read links, and what confine_allow_reading has named */
	CONFINE_THREADS = 1 << 4,  /* start threads */
	CONFINE_CHILDREN = 1 << 5, /* signal and wait for the children that it has */
	CONFINE_LISTEN = 1 << 6,   /* bind sockets, and listen on them */
	CONFINE_TERMINAL = 1 << 7, /* set the modes and size of terminals, and stop its job */
	CONFINE_REMOVE = 1 << 8,   /* with CONFINE_READ: see confine_allow_removing */
	CONFINE_LINKS = 1 << 9,	   /* readlinkat, below the directories that it holds */
	CONFINE_PAIRS = 1 << 10,   /* make pairs of connected stream or packet sockets */
};

/*
 * For CONFINE_READ: a file, or a directory and all below it. One that is absent is skipped. The
 * list is enforced by Landlock; a kernel without it leaves all that the user can read readable.
 */
void confine_allow_reading(const char *path);
/* The same for a directory whose entries, at any depth, may be removed too. */
void confine_allow_removing(const char *path);

/* Lets one variable outlast confine. It is for a process that reads nothing of the sandbox's. */
void confine_keep_variable(const char *name);
/* The first step of confine alone, for a helper that must go on changing files. */
void confine_forget_environment(void);

/*
 * Overwrites the environment, sets no_new_privs, stops being dumpable, drops all capabilities and
 * applies `needs`, for good. Call it while there is one thread, and before service_ready. Dies on
 * failure. What getenv has returned becomes "". Copies of a value are not found, so a process that
 * forks a parser does that before it makes one.
 */
void confine(unsigned int needs);

#endif

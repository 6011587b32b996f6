/* The event loop of every helper that serves connections. One thread uses it. */
#ifndef SNUG_LOOP_H
#define SNUG_LOOP_H

#include <stdbool.h>
#include <stddef.h>

/* This bounds a helper's memory too: at the limit, new connections wait in the kernel. */
#define LOOP_MAX_DESCRIPTORS 8192

typedef void loop_handler(void *data);

/*
 * Makes fd non-blocking and calls `handler` soon, and then whenever fd becomes readable or
 * writable. Only changes are reported, so a handler goes on until EAGAIN or asks for loop_wake.
 * It may be called with nothing to do. A second watch replaces the first.
 */
void loop_watch(int fd, loop_handler *handler, void *data);
/* Also calls fd's handler after that many milliseconds. A later request replaces this one. */
void loop_wake(int fd, unsigned int milliseconds);
/* Says that fd has bytes to deliver, for which loop_run waits up to a second. */
void loop_hold(int fd, bool held);
/* Closes fd, watched or not. Safe in any handler. */
void loop_close(int fd);

/* Calls `accepted` with each new connection, which it owns. A listener of -1 is ignored. */
void loop_accept(int listener, void (*accepted)(int fd, void *data), void *data);

size_t loop_descriptor_limit(void);
/*
 * While only a few descriptors are free, no connection is accepted, so that the others go on.
 * `release_one` is called when one waits for that reason. It returns whether it did.
 */
void loop_when_short(bool (*release_one)(void));
/* Calls that now, if descriptors are short. If it returns true, some are free in the next round. */
bool loop_make_room(void);

/* Serves until loop_stop, or until the descriptor given to loop_end_on is readable. */
void loop_serve(void);
/* The same, and then for up to a second while there is something to do. See also drain.h. */
void loop_run(void);
/* One round, which waits no later than `deadline`. Returns whether anything happened. */
bool loop_turn(long long deadline);
void loop_end_on(int fd);
void loop_stop(void);

/* Milliseconds on a clock that never steps. */
long long loop_now(void);

#endif

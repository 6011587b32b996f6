/*
 * A command may write and exit at once. On the host its kernel would go on sending; here a relay
 * stands in between, and has to outlast the command by as long as that takes.
 */
#ifndef SNUG_DRAIN_H
#define SNUG_DRAIN_H

#include <stdbool.h>

#define DRAIN_PATIENCE_MS 5000
#define DRAIN_LONGEST_MS 30000

/*
 * Call it after loop_serve. Serves on until each stream that is `in_sandbox` has ended and all
 * that it sent has been passed on. It gives up, warns, and has the receivers reset if nothing moves
 * for DRAIN_PATIENCE_MS, after DRAIN_LONGEST_MS, or if drain_is_interrupted(control).
 */
void drain_streams(int control);

/* From now on, the signals that end a command interrupt the wait. Earlier ones are forgotten. */
void drain_catch_signals(void);
/* Whether one has come, or the peer of the socket `control` (which may be -1) has closed it. */
bool drain_is_interrupted(int control);
/* Whether a wait that began at `start` is over, by the rules above. If so, it has warned. */
bool drain_gives_up(long long start, long long last_progress, int control);

#endif

/*
 * Messages from a monitor's children. stderr is often the user's terminal, from which a child could
 * read what is typed, and to which it could write any escape sequence. So it gets a pipe instead,
 * and the monitor prints what comes from there as plain text.
 */
#ifndef SNUG_MESSAGES_H
#define SNUG_MESSAGES_H

/* Before the first fork. All children share the pipe. What does not fit in it is lost. */
void messages_open(void);
/* In a child: makes the pipe its stderr. */
void messages_divert(void);
/* In the monitor: has the event loop print them as they come. */
void messages_watch(void);
/* Prints those that are waiting. */
void messages_flush(void);

#endif

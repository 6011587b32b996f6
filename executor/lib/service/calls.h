/* The last step of confine. */
#ifndef SNUG_CALLS_H
#define SNUG_CALLS_H

/* Loads the seccomp filter for `needs`, a set of enum confine_need. Dies on failure. */
void restrict_calls(unsigned int needs);

#endif

/* The keys of a plan's frame. */
#ifndef SNUG_LOWER_KEYS_H
#define SNUG_LOWER_KEYS_H

#include "compiler/profile/keys.h"

extern const struct key frame_keys[];

/* syscalls.c */
reader_function read_syscall; /* a group, or the name of a system call */
extern const char *const syscall_groups[];

#endif

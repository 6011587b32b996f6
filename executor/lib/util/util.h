/* Plumbing that every program of snug uses. Returned strings are the caller's to free. */
#ifndef SNUG_UTIL_H
#define SNUG_UTIL_H

#include <jansson.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#define ARRAY_LEN(array) (sizeof(array) / sizeof((array)[0]))
#define AUTO_CLOSE __attribute__((cleanup(close_fd)))
#define AUTO_FREE __attribute__((cleanup(free_pointer)))
#define PRINTF_LIKE __attribute__((format(printf, 1, 2)))

/* Points `item` at each element. An empty array may be NULL, to which C cannot add even 0. */
#define FOR_ITEMS(item, array, count)                                                              \
	for (__typeof__(*(array)) *(item) = (array); (item) && (item) < (array) + (count); (item)++)

#define SNUG_VERSION "0.1.0"

/* Of a helper that has let the launch go on, and then cannot give what the plan promises. */
enum { EXIT_ENDS_RUN = 123 };
enum { EXIT_TIME_LIMIT = 124, EXIT_REFUSED, EXIT_NOT_EXECUTABLE, EXIT_NOT_FOUND };

/* fail.c. A message is one line on stderr, with all but printable ASCII escaped; %m works. */
extern const char *program_name;   /* "snugx" unless set */
extern int failure_status;	   /* what die exits with: EXIT_REFUSED unless set */
extern void (*before_dying)(void); /* if set, die calls it after its message */
PRINTF_LIKE void warning(const char *fmt, ...);
PRINTF_LIKE _Noreturn void die(const char *fmt, ...);

/* memory.c. These die rather than return NULL. */
void *allocate(size_t count, size_t size);
PRINTF_LIKE char *format(const char *fmt, ...);
void free_pointer(void *address_of_pointer);

/* files.c. Failure is NULL, false or -1, with errno set. */
void close_fd(int *fd);
/* The rest of fd, NUL-terminated. EFBIG past `limit` bytes. */
char *read_all(int fd, size_t limit, size_t *length);
bool write_all(int fd, const void *bytes, size_t length);
/* Like mkdir -p, with mode 700. */
bool make_directories(const char *path);
/* One byte on a Unix socket, carrying fd unless that is -1. What arrives is close-on-exec. */
bool send_byte(int socket, unsigned char byte, int fd);
int receive_byte(int socket, int *fd);
/* The same, where the byte means nothing. */
bool send_fd(int socket, int fd);
bool receive_fd(int socket, int *fd);
/* An object of any size, as a memory file sent with send_fd. */
bool send_json(int socket, const json_t *object);
json_t *receive_json(int socket);

/* paths.c */
/* The rest of `path` ("" or "/...") if it is `directory` or below it, or else NULL. */
const char *path_within(const char *path, const char *directory);
/* Whether no part of it is empty, "." or "..". */
bool path_is_plain(const char *path);
/* A path under the prefix, such as "libexec/snug/pasta", for a program that runs from bin/. */
char *installed_path(const char *relative);

#endif

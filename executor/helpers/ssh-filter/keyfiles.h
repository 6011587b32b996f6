/* OpenSSH's text forms of public keys. */
#ifndef SNUG_SSH_KEYFILES_H
#define SNUG_SSH_KEYFILES_H

#include "executor/lib/util/buffer.h"

/* Adds the wire form of the "TYPE BASE64 [COMMENT]" with which `text` starts, if it does. */
MUST_CHECK bool key_parse(const char *text, struct buffer *key);
/* Adds "TYPE BASE64" and a newline, for a key that key_parse gave. */
void key_print(struct reader key, struct buffer *text);
/*
 * Adds, one field each, the keys in `lines` of a known_hosts file: all that are not revoked, and
 * none of a certificate authority. The lines' host names are not looked at.
 */
void known_hosts_parse(const char *lines, struct buffer *keys);

#endif

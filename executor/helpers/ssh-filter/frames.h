/* The agent's protocol on a stream: each message follows its length. */
#ifndef SNUG_SSH_FRAMES_H
#define SNUG_SSH_FRAMES_H

#include "executor/lib/net/stream.h"

#define LENGTH_BYTES 4

void frame_send(struct stream *stream, struct reader message);
/* The first whole message that has arrived. It stays there until frame_drop. */
bool frame_peek(const struct stream *stream, struct reader *message);
void frame_drop(struct stream *stream, struct reader message);
/* For a stream that has no whole message: whether it never will. */
bool frame_is_hopeless(const struct stream *stream);
/* Sends and receives once. Returns whether anything changed. */
bool frames_exchange(struct stream *stream);

#endif

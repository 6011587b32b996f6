#include "executor/helpers/ssh-filter/frames.h"
#include "executor/helpers/ssh-filter/policy.h"

#define MAX_FRAME (LENGTH_BYTES + AGENT_MAX_MESSAGE)

void frame_send(struct stream *stream, struct reader message)
{
	AUTO_BUFFER struct buffer frame = { 0 };

	buffer_add_field(&frame, message.next, message.left);
	stream_write(stream, frame.data, frame.length);
}

bool frame_peek(const struct stream *stream, struct reader *message)
{
	struct reader in = buffer_reader(&stream->in);

	return read_field(&in, AGENT_MAX_MESSAGE, message);
}

void frame_drop(struct stream *stream, struct reader message)
{
	buffer_consume(&stream->in, LENGTH_BYTES + message.left);
}

bool frame_is_hopeless(const struct stream *stream)
{
	struct reader in = buffer_reader(&stream->in);
	uint32_t length;

	return stream->ended || (read_u32(&in, &length) && length > AGENT_MAX_MESSAGE);
}

bool frames_exchange(struct stream *stream)
{
	bool sent = stream_flush(stream);

	return stream_fill(stream, MAX_FRAME) || sent;
}

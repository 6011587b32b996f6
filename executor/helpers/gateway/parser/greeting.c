/* Tells TLS and HTTP from other protocols, and finds the name in a ClientHello. */
#include <string.h>

#include "executor/helpers/gateway/parser/parser.h"

enum {
	RECORD_HANDSHAKE = 22,
	RECORD_MAJOR_VERSION = 3,
	CLIENT_HELLO = 1,
	VERSION_AND_RANDOM = 2 + 32,
	EXTENSION_SERVER_NAME = 0,
	NAME_TYPE_HOST = 0,
};

/* Exactly one name: a server might believe another than the one that was checked. */
static bool read_server_name(struct reader extension, struct host *name)
{
	struct reader list, text;
	uint8_t type;

	return !name->name[0] && read_prefixed(&extension, 2, &list) && extension.left == 0 &&
	       read_u8(&list, &type) && type == NAME_TYPE_HOST && read_prefixed(&list, 2, &text) &&
	       list.left == 0 && host_parse_bytes(text.next, text.left, name) && !name->port;
}

static bool read_hello(struct reader hello, struct host *name)
{
	struct reader extensions, extension;
	uint16_t type;

	/* The session, the cipher suites and the kinds of compression. */
	if (!read_bytes(&hello, VERSION_AND_RANDOM, NULL) || !read_prefixed(&hello, 1, NULL) ||
	    !read_prefixed(&hello, 2, NULL) || !read_prefixed(&hello, 1, NULL))
		return false;
	if (hello.left == 0)
		return true;
	if (!read_prefixed(&hello, 2, &extensions) || hello.left > 0)
		return false;
	while (extensions.left > 0)
		if (!read_u16(&extensions, &type) || !read_prefixed(&extensions, 2, &extension) ||
		    (type == EXTENSION_SERVER_NAME && !read_server_name(extension, name)))
			return false;
	return true;
}

/* A hello may be cut into any number of records. */
static enum protocol classify_tls(struct reader bytes, struct host *name)
{
	AUTO_BUFFER struct buffer handshake = { 0 };
	struct reader record, message, hello;
	uint16_t version;
	uint8_t type;

	do {
		if (!read_u8(&bytes, &type) || !read_u16(&bytes, &version) ||
		    !read_prefixed(&bytes, 2, &record))
			return PROTOCOL_UNDECIDED;
		buffer_add(&handshake, record.next, record.left);
		message = buffer_reader(&handshake);
		if (type != RECORD_HANDSHAKE || !read_u8(&message, &type) || type != CLIENT_HELLO)
			return PROTOCOL_BAD_TLS;
	} while (!read_prefixed(&message, 3, &hello));
	return read_hello(hello, name) ? PROTOCOL_TLS : PROTOCOL_BAD_TLS;
}

static bool may_start_with_method(struct reader bytes)
{
#define METHOD(number, name, text) #text " ",
	static const char *const methods[] = { HTTP_METHOD_MAP(METHOD) };

	for (size_t i = 0; i < ARRAY_LEN(methods); i++) {
		size_t length = strlen(methods[i]);

		if (memcmp(bytes.next, methods[i], bytes.left < length ? bytes.left : length) == 0)
			return true;
	}
	return false;
}

/* Only what may still become a request is held back: another client might wait for an answer. */
static enum protocol classify_text(struct reader bytes)
{
	const uint8_t *end;

	while (bytes.left > 1 && (*bytes.next == '\r' || *bytes.next == '\n'))
		bytes = (struct reader){ bytes.next + 1, bytes.left - 1 };
	end = memchr(bytes.next, '\n', bytes.left);
	if (!end)
		return may_start_with_method(bytes) ? PROTOCOL_UNDECIDED : PROTOCOL_OTHER;
	return memmem(bytes.next, (size_t)(end - bytes.next), " HTTP/1.", strlen(" HTTP/1."))
		       ? PROTOCOL_HTTP
		       : PROTOCOL_OTHER;
}

enum protocol greeting_classify(struct reader bytes, struct host *server_name)
{
	*server_name = (struct host){ 0 };
	if (bytes.left == 0)
		return PROTOCOL_UNDECIDED;
	if (bytes.next[0] == RECORD_HANDSHAKE &&
	    (bytes.left == 1 || bytes.next[1] == RECORD_MAJOR_VERSION))
		return classify_tls(bytes, server_name);
	return classify_text(bytes);
}

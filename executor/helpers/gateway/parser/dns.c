/* As much of DNS as it takes to answer one question with one address. */
#include <string.h>

#include "executor/helpers/gateway/parser/parser.h"

enum {
	FLAG_RESPONSE = 0x8000,
	FLAGS_OPCODE = 0x7800,
	FLAG_RECURSION_DESIRED = 0x0100,
	FLAG_RECURSION_AVAILABLE = 0x0080,
	CLASS_INTERNET = 1,
	MAX_LABEL = 63,
	MAX_NAME = 255,
	POINTER_TO_QUESTION = 0xc00c,
	LIFETIME_SECONDS = 10,
};

/* A question has nothing before it to point to, so compression is refused as too long a label. */
static bool read_name(struct reader *message, struct dns_query *query)
{
	AUTO_BUFFER struct buffer text = { .limit = MAX_NAME };
	struct reader label;
	bool plain = true;

	do {
		if (!read_prefixed(message, 1, &label) || label.left > MAX_LABEL)
			return false;
		plain = plain && !memchr(label.next, '.', label.left);
		buffer_add(&text, label.next, label.left);
		buffer_add_text(&text, label.left > 0 ? "." : "");
	} while (label.left > 0);
	query->is_host = plain && host_parse_bytes(text.data, text.length, &query->name) &&
			 query->name.kind == HOST_NAME;
	return !text.overflowed;
}

bool dns_parse(struct reader message, struct dns_query *query)
{
	uint16_t questions, class;

	*query = (struct dns_query){ 0 };
	if (!read_u16(&message, &query->id) || !read_u16(&message, &query->flags) ||
	    query->flags & (FLAG_RESPONSE | FLAGS_OPCODE) || !read_u16(&message, &questions) ||
	    questions != 1 || !read_bytes(&message, 3 * sizeof(uint16_t), NULL))
		return false;
	query->question = message;
	if (!read_name(&message, query) || !read_u16(&message, &query->type) ||
	    !read_u16(&message, &class))
		return false;
	query->question.left -= message.left;
	query->is_host = query->is_host && class == CLASS_INTERNET;
	return true;
}

bool dns_completes_pair(const struct dns_query *query)
{
	static struct dns_query first;
	bool completes = query->type + first.type == DNS_TYPE_A + DNS_TYPE_AAAA &&
			 (query->type == DNS_TYPE_A || query->type == DNS_TYPE_AAAA) &&
			 strcmp(query->name.name, first.name.name) == 0;

	first = completes ? (struct dns_query){ 0 } : *query;
	return completes;
}

void dns_write_answer(const struct dns_query *query, enum dns_status status,
		      const struct in_addr *address, struct buffer *out)
{
	size_t flags = FLAG_RESPONSE | FLAG_RECURSION_AVAILABLE |
		       (size_t)(query->flags & FLAG_RECURSION_DESIRED) | status;
	const size_t header[] = { query->id, flags, 1, address != NULL, 0, 0 };

	for (size_t i = 0; i < ARRAY_LEN(header); i++)
		buffer_add_number(out, 2, header[i]);
	buffer_add(out, query->question.next, query->question.left);
	if (!address)
		return;
	buffer_add_number(out, 2, POINTER_TO_QUESTION);
	buffer_add_number(out, 2, DNS_TYPE_A);
	buffer_add_number(out, 2, CLASS_INTERNET);
	buffer_add_number(out, 4, LIFETIME_SECONDS);
	buffer_add_number(out, 2, sizeof(*address));
	buffer_add(out, address, sizeof(*address));
}

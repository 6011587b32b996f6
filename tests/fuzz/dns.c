/* An answer repeats its question, and a name that passes reads back as itself. */
#include <stdlib.h>
#include <string.h>

#include "executor/helpers/gateway/parser/parser.h"
#include "tests/fuzz/fuzz.h"

#define HEADER_SIZE 12

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_BUFFER struct buffer answer = { 0 };
	struct dns_query query;
	struct host again;

	if (!dns_parse((struct reader){ data, size }, &query))
		return 0;
	dns_write_answer(&query, DNS_FOUND, &(struct in_addr){ 0 }, &answer);
	if (answer.length > 512 ||
	    memcmp(answer.data + HEADER_SIZE, data + HEADER_SIZE, query.question.left) != 0)
		abort();
	if (query.is_host && (query.name.port || host_parse(query.name.name, &again) ||
			      again.kind != HOST_NAME || strcmp(again.name, query.name.name) != 0))
		abort();
	return 0;
}

#include <string.h>

#include "executor/lib/runs/sample.h"
#include "executor/lib/util/entries.h"
#include "executor/lib/util/json.h"

enum { TOP_BYTES = 32 << 10, ALL_BYTES = 512 << 10 };

struct sample sample_begin(void)
{
	return (struct sample){ .items = json_array(), .by_top = json_object() };
}

void sample_offer(struct sample *sample, const char *path, json_t *item)
{
	json_auto_t *taken = item;
	AUTO_FREE char *top = format("%.*s", (int)strcspn(path, "/"), path);
	size_t size = json_dumpb(taken, NULL, 0, JSON_COMPACT | JSON_ENSURE_ASCII);
	size_t in_top = (size_t)number(sample->by_top, top) + size;

	if (in_top > TOP_BYTES || sample->bytes + size > ALL_BYTES) {
		sample->more++;
		return;
	}
	bytes_put(sample->by_top, top, json_integer((json_int_t)in_top));
	sample->bytes += size;
	append(sample->items, json_incref(taken));
}

void sample_put(struct sample *sample, json_t *event, const char *key)
{
	bytes_put(event, key, sample->items);
	if (sample->more)
		bytes_put(event, "more", json_integer(sample->more));
	json_decref(sample->by_top);
}

/* snugx's loader takes any bytes, or refuses them. A refusal comes back here instead of exiting. */
#include <setjmp.h>

#include "executor/snugx/snugx.h"
#include "tests/fuzz/fuzz.h"

const char *program_name = "fuzz";
int failure_status;
static jmp_buf refused;

void warning(const char *fmt, ...)
{
	(void)fmt;
}

void die(const char *fmt, ...)
{
	(void)fmt;
	longjmp(refused, 1);
}

/* A refusal leaves the parsed plan behind, so each block is chained for release afterwards. */
struct block {
	struct block *next;
	max_align_t data[];
};
static struct block *blocks;

static void *take(size_t size)
{
	struct block *block = allocate(1, sizeof(*block) + size);

	block->next = blocks;
	blocks = block;
	return block->data;
}

static void keep(void *memory)
{
	(void)memory;
}

static void load(const char *bytes, size_t size)
{
	json_t *plan = plan_parse(bytes, size), *mount;

	plan_check_shape(plan);
	FOR_EACH (mount, member(plan, "mounts"))
		if (!text(mount, "at") || !text(mount, "kind"))
			abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *bytes;

	json_set_alloc_funcs(take, keep);
	bytes = memcpy(take(size + 1), data, size);
	if (setjmp(refused) == 0)
		load(bytes, size);
	for (struct block *next; blocks; blocks = next) {
		next = blocks->next;
		free(blocks);
	}
	return 0;
}

/* git's binary patch: the new content as a zlib stream, here not compressed, in base 85. */
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "compiler/changes/changes.h"
#include "executor/lib/host/hostprog.h"

enum { ID_DIGITS = 40, BLOCK_BYTES = 65535, LINE_BYTES = 52, ADLER_MODULUS = 65521 };

struct encoder {
	FILE *out;
	unsigned char line[LINE_BYTES];
	size_t length;
};

/* `git apply` checks both sides of a binary patch against their object names. */
static char *object_name(struct bytes content)
{
	AUTO_FREE char *header = format("blob %zu", content.length);
	AUTO_CLOSE int input = memfd_create("blob", MFD_CLOEXEC);
	AUTO_CLOSE int output = memfd_create("name", MFD_CLOEXEC);
	char name[ID_DIGITS];
	pid_t pid = -1;

	if (!content.data)
		return format("%0*d", ID_DIGITS, 0);
	if (write_all(input, header, strlen(header) + 1) &&
	    write_all(input, content.data, content.length) && lseek(input, 0, SEEK_SET) == 0)
		pid = host_program_start((const char *[]){ "sha1sum", NULL },
					 (int[]){ input, output, STDERR_FILENO });
	if (pid < 0 || host_program_wait(pid) != 0 ||
	    pread(output, name, ID_DIGITS, 0) != ID_DIGITS)
		die("cannot run sha1sum, which the patch for a binary file needs; install coreutils");
	return format("%.*s", ID_DIGITS, name);
}

static void end_line(struct encoder *e)
{
	static const char digits[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
				     "abcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";

	if (!e->length)
		return;
	fputc(digits[9 + e->length], e->out);
	for (size_t at = 0; at < e->length; at += 4) {
		uint32_t word = 0;
		char group[5];

		for (size_t i = at; i < at + 4; i++)
			word = word << 8 | (i < e->length ? e->line[i] : 0);
		for (size_t i = sizeof(group); i-- > 0; word /= 85)
			group[i] = digits[word % 85];
		fwrite(group, 1, sizeof(group), e->out);
	}
	fputc('\n', e->out);
	e->length = 0;
}

static void put(struct encoder *e, size_t byte)
{
	e->line[e->length++] = (unsigned char)byte;
	if (e->length == LINE_BYTES)
		end_line(e);
}

static void write_literal(FILE *out, struct bytes content)
{
	struct encoder e = { .out = out, .line = { 0x78, 0x01 }, .length = 2 };
	uint32_t sum = 1, sum_of_sums = 0;
	size_t at = 0;

	fprintf(out, "literal %zu\n", content.length);
	do {
		size_t size = content.length - at < BLOCK_BYTES ? content.length - at : BLOCK_BYTES;
		size_t header[] = { at + size == content.length, size, size >> 8, ~size,
				    ~size >> 8 };

		for (size_t i = 0; i < ARRAY_LEN(header); i++)
			put(&e, header[i]);
		for (; size; size--) {
			unsigned char byte = (unsigned char)content.data[at++];

			put(&e, byte);
			sum = (sum + byte) % ADLER_MODULUS;
			sum_of_sums = (sum_of_sums + sum) % ADLER_MODULUS;
		}
	} while (at < content.length);
	for (int shift = 24; shift >= 0; shift -= 8)
		put(&e, (sum_of_sums << 16 | sum) >> shift);
	end_line(&e);
	fputc('\n', out);
}

void binary_write(FILE *out, struct bytes old, struct bytes new)
{
	AUTO_FREE char *old_name = object_name(old), *new_name = object_name(new);

	fprintf(out, "index %s..%s\nGIT binary patch\n", old_name, new_name);
	write_literal(out, new);
}

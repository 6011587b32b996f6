/* Input is "KEY\nSSHSIG\nMESSAGE". Only the seed, which was really signed, may hold. */
#include "executor/snugx/snugx.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *copy = memcpy(allocate(size + 1, 1), data, size);
	char *message = copy, *key = strsep(&message, "\n"), *sshsig = strsep(&message, "\n");

	if (message && signature_holds(key, sshsig, message) && strcmp(message, "{}") != 0)
		abort();
	return 0;
}

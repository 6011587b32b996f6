/*
 * Linked into every program of a sanitized build. It copies reports to the file $SANITIZER_LOG,
 * which tests/run reads. The file is mapped at start-up because a confined process can open
 * nothing, and may hold no descriptor that it does not expect.
 */
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* tests/run makes a file of this size, full of zeros. */
#define LOG_BYTES (1 << 20)

static struct log {
	char text[LOG_BYTES - sizeof(atomic_size_t)];
	atomic_size_t used;
} * shared_log;

const char *__asan_default_options(void);
const char *__ubsan_default_options(void);
void __sanitizer_on_print(const char *text);

/*
 * The programs keep memory until they exit. tests/run turns the leak check on for unit tests.
 * The checked strstr measures the whole text at each call, so a search of a large one never ends.
 */
const char *__asan_default_options(void)
{
	return "detect_leaks=0:intercept_strstr=0";
}

const char *__ubsan_default_options(void)
{
	return "print_stacktrace=1";
}

__attribute__((no_sanitize("address", "undefined"))) void __sanitizer_on_print(const char *text)
{
	size_t length = 0;

	if (!shared_log)
		return;
	while (text[length])
		length++;
	size_t start = atomic_fetch_add(&shared_log->used, length);

	for (size_t i = 0; i < length && start + i < sizeof(shared_log->text); i++)
		shared_log->text[start + i] = text[i];
}

__attribute__((constructor)) static void map_log(void)
{
	const char *path = getenv("SANITIZER_LOG");
	int fd = path ? open(path, O_RDWR | O_CLOEXEC) : -1;

	if (fd < 0)
		return;
	void *mapped = mmap(NULL, LOG_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (mapped != MAP_FAILED)
		shared_log = mapped;
	close(fd);
}

/*
 * interleave ROUNDS COMMAND... ::: COMMAND...
 *
 * Runs the two commands in turn, so that a change in the machine's load falls on both, and prints
 * the median time of each in milliseconds, then the peak memory of each one's largest process in
 * KiB. A command that fails ends the measurement.
 */
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "executor/lib/util/util.h"

static double now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static double time_once(char **command, const posix_spawn_file_actions_t *streams, long *peak)
{
	double start = now_ms();
	struct rusage usage;
	int status;
	pid_t pid;

	if (posix_spawnp(&pid, command[0], streams, NULL, command, environ) != 0 ||
	    wait4(pid, &status, 0, &usage) < 0 || status != 0)
		die("%s failed", command[0]);
	*peak = usage.ru_maxrss;
	return now_ms() - start;
}

static int compare_times(const void *left, const void *right)
{
	double a = *(const double *)left, b = *(const double *)right;

	return (a > b) - (a < b);
}

static double median(double *times, size_t count)
{
	qsort(times, count, sizeof(*times), compare_times);
	return (times[(count - 1) / 2] + times[count / 2]) / 2;
}

int main(int argc, char **argv)
{
	size_t rounds = argc > 1 ? strtoul(argv[1], NULL, 10) : 0;
	AUTO_FREE double *times = allocate(2 * rounds + 1, sizeof(*times));
	char **commands[2] = { argv + 2, NULL };
	posix_spawn_file_actions_t streams;
	long peaks[2];

	program_name = "interleave";
	for (int i = 3; i + 1 < argc && !commands[1]; i++)
		if (strcmp(argv[i], ":::") == 0) {
			argv[i] = NULL;
			commands[1] = argv + i + 1;
		}
	if (!rounds || !commands[1])
		die("usage: interleave ROUNDS COMMAND... ::: COMMAND...");
	/* With a session of its own, no command finds a terminal to relay. */
	setsid();
	posix_spawn_file_actions_init(&streams);
	posix_spawn_file_actions_addopen(&streams, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	posix_spawn_file_actions_addopen(&streams, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
	time_once(commands[0], &streams, &peaks[0]);
	time_once(commands[1], &streams, &peaks[1]);
	for (size_t round = 0; round < rounds; round++)
		for (size_t turn = 0; turn < 2; turn++) {
			size_t which = (round + turn) % 2;

			times[which * rounds + round] =
				time_once(commands[which], &streams, &peaks[which]);
		}
	printf("%.3f %.3f %ld %ld\n", median(times, rounds), median(times + rounds, rounds),
	       peaks[0], peaks[1]);
	return 0;
}

/* A few threads for getaddrinfo, which blocks. */
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "executor/helpers/gateway/monitor/monitor.h"

#define MAX_THREADS 32

struct job {
	void (*run)(void *data), (*done)(void *data);
	void *data;
	struct job *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t arrival = PTHREAD_COND_INITIALIZER;
static struct job *queue, **queue_end = &queue;

/* These are the main thread's. Finished jobs come back through the pipe. */
static size_t thread_count, unfinished;
static int finished[2];

static struct job *take_job(void)
{
	struct job *job;

	pthread_mutex_lock(&lock);
	while (!queue)
		pthread_cond_wait(&arrival, &lock);
	job = queue;
	queue = job->next;
	if (!queue)
		queue_end = &queue;
	pthread_mutex_unlock(&lock);
	return job;
}

static void *work(void *unused)
{
	void *finished_job;

	do {
		struct job *job = take_job();

		job->run(job->data);
		finished_job = job;
	} while (write_all(finished[1], &finished_job, sizeof(finished_job)));
	return unused;
}

static void collect(void *unused)
{
	(void)unused;
	for (void *pointer; read(finished[0], &pointer, sizeof(pointer)) > 0;) {
		struct job *job = pointer;

		unfinished--;
		job->done(job->data);
		free(job);
	}
}

void work_prepare(void)
{
	if (pipe2(finished, O_CLOEXEC) < 0)
		die("cannot make a pipe: %m; check `ulimit -n`");
	loop_watch(finished[0], collect, NULL);
}

void work_start(void (*run)(void *data), void (*done)(void *data), void *data)
{
	struct job *job = allocate(1, sizeof(*job));
	pthread_t thread;

	if (++unfinished > thread_count && thread_count < MAX_THREADS &&
	    pthread_create(&thread, NULL, work, NULL) == 0)
		thread_count++;
	if (thread_count == 0)
		die("cannot start a thread, and the sandbox is offline; check `ulimit -u`");
	*job = (struct job){ run, done, data, NULL };
	pthread_mutex_lock(&lock);
	*queue_end = job;
	queue_end = &job->next;
	pthread_cond_signal(&arrival);
	pthread_mutex_unlock(&lock);
}

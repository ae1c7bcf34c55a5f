#include "workers.h"

#include <pthread.h>
#include <sys/queue.h>

#define STACK_BYTES (512 * SBX_KIB)
#define IDLE_SECONDS 2

struct worker {
	void (*job)(void *); /* NULL while it is idle */
	void *argument;
	pthread_cond_t woken;
	LIST_ENTRY(worker) link;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
/* The last to finish comes first, so that those we can spare run out of time. */
static LIST_HEAD(, worker) idle;

static bool await_job(struct worker *worker)
{
	struct timespec deadline;

	clock_gettime(CLOCK_MONOTONIC, &deadline);
	deadline.tv_sec += IDLE_SECONDS;
	pthread_mutex_lock(&lock);
	worker->job = NULL;
	LIST_INSERT_HEAD(&idle, worker, link);
	while (!worker->job)
		if (pthread_cond_clockwait(&worker->woken, &lock, CLOCK_MONOTONIC, &deadline) != 0)
			break;
	if (!worker->job)
		LIST_REMOVE(worker, link);
	pthread_mutex_unlock(&lock);
	return worker->job;
}

static void *work(void *self)
{
	struct worker *worker = self;

	do
		worker->job(worker->argument);
	while (await_job(worker));
	pthread_cond_destroy(&worker->woken);
	free(worker);
	return NULL;
}

static int hire(void (*job)(void *), void *argument)
{
	struct worker *worker = sbx_alloc(sizeof(*worker));
	pthread_attr_t kind;
	pthread_t thread;

	*worker = (struct worker){ job, argument, PTHREAD_COND_INITIALIZER };
	pthread_attr_init(&kind);
	pthread_attr_setdetachstate(&kind, PTHREAD_CREATE_DETACHED);
	pthread_attr_setstacksize(&kind, STACK_BYTES);

	bool started = pthread_create(&thread, &kind, work, worker) == 0;

	pthread_attr_destroy(&kind);
	if (!started)
		free(worker);
	return started ? 0 : -1;
}

int workers_run(void (*job)(void *), void *argument)
{
	pthread_mutex_lock(&lock);

	struct worker *worker = LIST_FIRST(&idle);

	if (worker) {
		LIST_REMOVE(worker, link);
		worker->job = job;
		worker->argument = argument;
		pthread_cond_signal(&worker->woken);
	}
	pthread_mutex_unlock(&lock);
	return worker ? 0 : hire(job, argument);
}

#include "scan.h"

#include <sched.h>

#define MAX_THREADS 12

void crew_run(void *(*work)(void *), void *context, size_t spare)
{
	pthread_t threads[MAX_THREADS];
	size_t wanted = spare, started = 0;
	cpu_set_t processors;

	if (sched_getaffinity(0, sizeof(processors), &processors) == 0)
		wanted += CPU_COUNT(&processors) - 1;
	/* With fewer threads than we asked for, the work only takes longer. */
	while (started < SBX_MIN(wanted, MAX_THREADS) &&
	       pthread_create(&threads[started], NULL, work, context) == 0)
		started++;
	work(context);
	while (started)
		pthread_join(threads[--started], NULL);
}

void crew_fail(struct crew *crew, const struct sbx_error *err)
{
	pthread_mutex_lock(&crew->lock);
	if (!crew->failed)
		*crew->err = *err;
	crew->failed = true;
	pthread_mutex_unlock(&crew->lock);
}

#include "door.h"

#include "settings.h"

#include <pthread.h>
#include <stdatomic.h>

#define STACK_BYTES (512 * SBX_KIB)
#define MAX_WAITING_THREADS 4

static void *keep_door(void *door);

static int add_thread(struct door *door, struct sbx_error *err)
{
	pthread_attr_t kind;
	pthread_t thread;

	pthread_attr_init(&kind);
	pthread_attr_setdetachstate(&kind, PTHREAD_CREATE_DETACHED);
	pthread_attr_setstacksize(&kind, STACK_BYTES);

	bool started = pthread_create(&thread, &kind, keep_door, door) == 0;

	pthread_attr_destroy(&kind);
	return started ? 0
	               : sbx_fail(err, "overloaded", "this machine has no room for another thread");
}

/* The last one to wait finds another to take its place, or stays. */
static int leave_door(struct door *door, struct sbx_error *err)
{
	int waiting = door->waiting_threads;

	while (waiting > 1)
		if (atomic_compare_exchange_weak(&door->waiting_threads, &waiting, waiting - 1))
			return 0;
	return add_thread(door, err);
}

/* False once this thread is not needed any more. */
static bool serve_one(struct door *door)
{
	struct connection connection = { 0 };
	struct sbx_error err;

	if (!door->take(door, &connection))
		return true;
	if (connections_check_room(&err) < 0 || leave_door(door, &err) < 0) {
		door->turn_away(&connection, &err);
		return true;
	}
	settings_await_pending();
	connection_begin(&connection);
	door->serve(&connection);
	connection_end(&connection);
	if (door->waiting_threads >= MAX_WAITING_THREADS)
		return false;
	door->waiting_threads++;
	return true;
}

static void *keep_door(void *door)
{
	while (serve_one(door))
		continue;
	return NULL;
}

int door_open(struct door *door, struct sbx_error *err)
{
	door->waiting_threads = 1;
	return add_thread(door, err);
}

/*
 * Taking connections in. The thread that waits at a door serves the connection that it gets, which
 * spares each one the time that waking another takes.
 */
#pragma once

#include "connection.h"

struct door {
	/* Waits for a connection, and fills in a zeroed one. False if that came to nothing. */
	bool (*take)(const struct door *door, struct connection *connection);
	void (*serve)(struct connection *connection);
	/* Closes one that there is no room for. */
	void (*turn_away)(struct connection *connection, const struct sbx_error *why);
	int fd;
	_Atomic int waiting_threads;
};

/* From now on, a thread always waits there. */
SBX_MUST_CHECK int door_open(struct door *door, struct sbx_error *err);

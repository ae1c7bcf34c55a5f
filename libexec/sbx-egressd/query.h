/* The parameters of a request's target, decoded. Nothing here does I/O. */
#pragma once

#include "base/list.h"

struct parameter {
	char *name, *value;
};

struct query {
	SBX_LIST(struct parameter);
};

void query_parse(const char *target, struct query *query);
void query_release(struct query *query);

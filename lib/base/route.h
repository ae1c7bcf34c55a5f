/* Resolving a path link by link, since realpath(3) does not tell where it has been. */
#pragma once

#include "base/list.h"

struct sbx_route {
	char *end; /* resolved, as far as it exists */
	bool exists;
	struct sbx_strings links, texts; /* where each link is, and what it says */
	struct sbx_strings detours;      /* the folders that a ".." led back out of */
};

/* `path` is absolute. Past a missing name it goes where it would if that were a folder. */
void sbx_route_trace(const char *path, struct sbx_route *route);
void sbx_route_release(struct sbx_route *route);

/* True if `path`, or anything on the way to it, lies in `folder`, which is resolved. */
bool sbx_path_leads_through(const char *path, const char *folder);

/* Host patterns in a table: a search costs the same however many there are. */
#pragma once

#include "host/host.h"

/* A zeroed set is empty. Threads may search one together. */
struct sbx_host_set {
	struct sbx_host_entry **slots;
	size_t capacity, count;
	bool has_prefix[SBX_ADDRESS_BITS + 1];
};

/* `label` is copied, and is what a search gives for this pattern. Of two equals the first stays. */
void sbx_host_set_add(struct sbx_host_set *set, const struct sbx_host_pattern *pattern,
                      const char *label);
void sbx_host_set_release(struct sbx_host_set *set);

/* Which patterns a search considers. */
enum sbx_host_search {
	SBX_SEARCH_ALL = 0,
	SBX_SEARCH_WITH_PORT = 1 << 0, /* only those that name the port */
	SBX_SEARCH_NO_WILDCARD = 1 << 1,
};

/* The label of the narrowest pattern that covers `destination`, or NULL. */
const char *sbx_host_set_find(const struct sbx_host_set *set,
                              const struct sbx_destination *destination, unsigned search);

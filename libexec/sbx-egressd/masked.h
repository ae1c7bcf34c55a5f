/* The keys in the project's masked files, which no request that we read may carry. */
#pragma once

#include "leaks.h"
#include "settings.h"

/* Reads the files. That is no longer possible once we are confined. */
void masked_read(const struct sbx_egress_config *config);

/* What to look for in all that goes to one host. */
struct search {
	const struct leaks *leaks; /* NULL if there is nothing */
	struct sbx_strings spared; /* the files whose keys may go there */
	const struct settings *settings;
	const char *host;
};

/* Borrows both. */
struct search search_for(const struct settings *settings, const struct sbx_destination *to);
void search_release(struct search *search);

/* Fails with "masked_secret" if a key ends after the first `searched` bytes. */
SBX_MUST_CHECK int search_bytes(const struct search *search, const char *bytes, size_t length,
                                size_t searched, struct sbx_error *err);
/* Fails with "unsearchable". `why` is a clause about the request. */
int search_give_up(const struct search *search, const char *why, struct sbx_error *err);

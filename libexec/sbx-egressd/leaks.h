/* Finding the keys of masked files in what a sandbox sends. Nothing here does I/O. */
#pragma once

#include "base/list.h"

/*
 * How much of a stream to keep back until more has come, so that a key is whole before its start
 * leaves. It is fixed: if it depended on the bytes, a sandbox could guess a key one byte at a time.
 */
#define LEAKS_HOLD_BYTES SBX_KIB

/* A zeroed one finds nothing. Threads may search one together. */
struct leaks {
	struct sbx_strings files;
	size_t key_count;
	struct {
		SBX_LIST(struct needle);
	} needles;
	struct {
		SBX_LIST(struct family);
	} families;
	uint8_t *filter; /* true at the hash of each needle's end */
	uint64_t multiplier;
};

/* Learns the keys in a file's text that are not `shown`; or none, and false, for lack of room. */
bool leaks_add_file(struct leaks *leaks, const char *path, const char *text, const char *shown);
/* Call it once, before any search. */
void leaks_seal(struct leaks *leaks);
void leaks_release(struct leaks *leaks);

/* The file of a key that ends after the first `searched` bytes and is in no `spared` file; or NULL.
 */
const char *leaks_find(const struct leaks *leaks, const struct sbx_strings *spared,
                       const char *bytes, size_t length, size_t searched);

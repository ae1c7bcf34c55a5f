/* How alike two files are, by git's measure: the bytes in the lines that both have. */
#include "rename.h"

#include "store/content.h"

/* A longer line, and so a binary file, is compared in pieces. */
#define CHUNK_MAX_BYTES 64
#define FNV_BASIS 0xcbf29ce484222325
#define FNV_PRIME 0x100000001b3

static int by_hash(const void *a, const void *b)
{
	uint64_t first = ((const struct chunk *)a)->hash, second = ((const struct chunk *)b)->hash;

	return (first > second) - (first < second);
}

int outline_read(struct outline *outline, const struct sbx_store *store,
                 const struct sbx_entry *entry, struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) text = { 0 };
	struct chunk chunk = { FNV_BASIS };

	if (S_ISREG(entry->mode) && sbx_content_read(store, entry, &text, err) < 0)
		return -1;
	outline->bytes = text.length;
	for (size_t i = 0; i < text.length; i++) {
		if (text.data[i] == '\r' && i + 1 < text.length && text.data[i + 1] == '\n')
			continue;
		chunk.hash = (chunk.hash ^ (unsigned char)text.data[i]) * FNV_PRIME;
		if (++chunk.bytes < CHUNK_MAX_BYTES && text.data[i] != '\n' && i + 1 < text.length)
			continue;
		*SBX_PUSH(outline) = chunk;
		chunk = (struct chunk){ FNV_BASIS };
	}
	SBX_SORT(outline, by_hash);
	return 0;
}

void outline_release(struct outline *outline)
{
	free(outline->items);
}

double outline_likeness(const struct outline *a, const struct outline *b)
{
	double larger = (double)SBX_MAX(a->bytes, b->bytes);
	size_t shared_bytes = 0;

	if (!larger || (double)SBX_MIN(a->bytes, b->bytes) < larger * MIN_LIKENESS)
		return 0;
	for (size_t i = 0, j = 0; i < a->count && j < b->count;) {
		int order = by_hash(&a->items[i], &b->items[j]);

		shared_bytes += order ? 0 : a->items[i].bytes;
		i += order <= 0;
		j += order >= 0;
	}
	return (double)shared_bytes / larger;
}

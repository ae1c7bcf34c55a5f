#include "leaks.h"

#include "base/random.h"
#include "secret/keys.h"
#include "secret/scrub.h"

#include <limits.h>

#define MAX_KEYS 10000
/* A long key is known by its end: the starts of tokens are much alike. */
#define NEEDLE_MAX_BYTES 64
#define ANCHOR_BYTES sizeof(uint64_t)
#define FILTER_BITS 18

struct needle {
	char *text;
	size_t length;
	const char *file;
};

/* Sorted needles that all end with the first. */
struct family {
	const struct needle *first, *end;
};

bool leaks_add_file(struct leaks *leaks, const char *path, const char *text, const char *shown)
{
	SBX_AUTO(sbx_strings) keys = { 0 };

	sbx_keys_find(text, &keys);
	sbx_strings_sort_unique(&keys);
	if (keys.count > MAX_KEYS - leaks->key_count)
		return false;
	leaks->key_count += keys.count;
	sbx_strings_add(&leaks->files, path);
	SBX_EACH(key, &keys) {
		SBX_AUTO(sbx_strings) spellings = { 0 };

		if (strstr(shown, *key))
			continue;
		sbx_spell(&spellings, strchr(*key, '\0') - strnlen(*key, NEEDLE_MAX_BYTES));
		SBX_EACH(spelling, &spellings)
			*SBX_PUSH(&leaks->needles) =
				(struct needle){ sbx_strdup(*spelling), strlen(*spelling),
				                 leaks->files.items[leaks->files.count - 1] };
	}
	return true;
}

/* From the end backwards. Zero if `known` is the end of `text`. */
static int compare_ends(const void *text, const void *known)
{
	const struct needle *a = text, *b = known;

	for (size_t i = 1; i <= b->length; i++) {
		int order = i > a->length ? -1 : a->text[a->length - i] - b->text[b->length - i];

		if (order)
			return order;
	}
	return 0;
}

static int order_needles(const void *a, const void *b)
{
	return compare_ends(a, b) ?: -compare_ends(b, a);
}

static int compare_to_family(const void *text, const void *family)
{
	return compare_ends(text, ((const struct family *)family)->first);
}

static size_t hash_before(const char *end, uint64_t multiplier)
{
	uint64_t anchor;

	memcpy(&anchor, end - ANCHOR_BYTES, ANCHOR_BYTES);
	return anchor * multiplier >> (ANCHOR_BYTES * CHAR_BIT - FILTER_BITS);
}

/* A binary search among the needles themselves could pass over one that ends another. */
void leaks_seal(struct leaks *leaks)
{
	struct needle *all = leaks->needles.items;
	struct family *last = NULL;

	if (!all)
		return;

	SBX_AUTO_FREE char *random = sbx_random_hex(2 * ANCHOR_BYTES);

	leaks->multiplier = strtoull(random, NULL, 16) | 1;
	leaks->filter = sbx_alloc(1 << FILTER_BITS);
	qsort(all, leaks->needles.count, sizeof(*all), order_needles);
	SBX_EACH(needle, &leaks->needles) {
		if (!last || compare_to_family(needle, last) != 0) {
			last = SBX_PUSH(&leaks->families);
			last->first = needle;
			leaks->filter[hash_before(needle->text + needle->length,
			                          leaks->multiplier)] = true;
		}
		last->end = needle + 1;
	}
}

void leaks_release(struct leaks *leaks)
{
	SBX_EACH(needle, &leaks->needles)
		free(needle->text);
	free(leaks->needles.items);
	free(leaks->families.items);
	free(leaks->filter);
	sbx_strings_release(&leaks->files);
	*leaks = (struct leaks){ 0 };
}

static const char *find_unspared(const struct family *family, const struct needle *text,
                                 const struct sbx_strings *spared)
{
	for (const struct needle *at = family->first; at < family->end;) {
		const struct needle *key = at;
		bool is_spared = false;

		for (; at < family->end && sbx_equal(at->text, key->text); at++)
			is_spared |= sbx_strings_has(spared, at->file);
		if (!is_spared && compare_ends(text, key) == 0)
			return key->file;
	}
	return NULL;
}

const char *leaks_find(const struct leaks *leaks, const struct sbx_strings *spared,
                       const char *bytes, size_t length, size_t searched)
{
	const uint8_t *filter = leaks->filter;
	const uint64_t multiplier = leaks->multiplier;

	for (size_t end = SBX_MAX(searched + 1, ANCHOR_BYTES); filter && end <= length; end++) {
		if (!filter[hash_before(bytes + end, multiplier)])
			continue;

		const struct needle text = { (char *)bytes, end };
		const struct family *family =
			bsearch(&text, leaks->families.items, leaks->families.count,
		                sizeof(*family), compare_to_family);
		const char *file = family ? find_unspared(family, &text, spared) : NULL;

		if (file)
			return file;
	}
	return NULL;
}

/* Growing arrays. A zeroed list is an empty one. */
#pragma once

#include "base/base.h"

/* The members of a list: struct points { SBX_LIST(struct point); }. Only SBX_PUSH grows one. */
#define SBX_LIST(type)                                                                             \
	__typeof__(type) *items;                                                                   \
	size_t count

/* Appends a zeroed item and yields a pointer to it, which is valid until the next push. */
#define SBX_PUSH(list)                                                                             \
	((list)->items = sbx_list_grow((list)->items, (list)->count, sizeof(*(list)->items)),      \
	 &(list)->items[(list)->count++])

/* Declares `item` as a pointer to each item in turn. */
// NOLINTBEGIN(bugprone-macro-parentheses): `item` is a name being declared
#define SBX_EACH(item, list)                                                                       \
	for (__auto_type item = (list)->items; item && item < (list)->items + (list)->count; item++)
// NOLINTEND(bugprone-macro-parentheses)

/* Unlike qsort(3) and bsearch(3), these take an empty list. */
#define SBX_SORT(list, compare)                                                                    \
	((list)->count ? qsort((list)->items, (list)->count, sizeof(*(list)->items), compare)      \
	               : (void)0)
#define SBX_SEARCH(list, key, compare)                                                             \
	((list)->count                                                                             \
	         ? bsearch(key, (list)->items, (list)->count, sizeof(*(list)->items), compare)     \
	         : NULL)

/* Makes room for, and zeroes, items[count] and the one after it. */
SBX_NEVER_NULL void *sbx_list_grow(void *items, size_t count, size_t item_bytes);

/* Owns its strings. Unless it is empty, `items` ends with NULL, so it serves as an argv. */
struct sbx_strings {
	SBX_LIST(char *);
};

void sbx_strings_add(struct sbx_strings *strings, const char *text);
SBX_PRINTF(2) void sbx_strings_addf(struct sbx_strings *strings, const char *format, ...);
void sbx_strings_add_all(struct sbx_strings *strings, const struct sbx_strings *more);
/* Adds each piece of `text` between separators, leaving out the empty ones. NULL adds nothing. */
void sbx_strings_split(struct sbx_strings *strings, const char *text, char separator);
bool sbx_strings_has(const struct sbx_strings *strings, const char *text);
/* Sorts by bytes and drops repeats. */
void sbx_strings_sort_unique(struct sbx_strings *strings);
void sbx_strings_sort_longest_first(struct sbx_strings *strings);
SBX_NEVER_NULL char *sbx_strings_join(const struct sbx_strings *strings, const char *separator);
void sbx_strings_release(struct sbx_strings *strings);

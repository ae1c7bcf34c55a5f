/* How a field lies in memory. Private to the shape_*.c files. */
#pragma once

#include "json/shape.h"

/* Any SBX_LIST, whatever its items are. */
struct __attribute__((may_alias)) any_list {
	SBX_LIST(char);
};

#define EACH_FIELD(field, shape)                                                                   \
	for (const struct sbx_field *(field) = (shape)->fields; (field)->name; (field)++)

/* The size of the member, or of each item if it is a list. */
static inline size_t item_size(const struct sbx_field *field)
{
	static const size_t sizes[] = {
		[SBX_TYPE_BOOL] = sizeof(bool),     [SBX_TYPE_INT] = sizeof(int64_t),
		[SBX_TYPE_TEXT] = sizeof(char *),   [SBX_TYPE_BYTES] = sizeof(char *),
		[SBX_TYPE_ENUM] = sizeof(unsigned), [SBX_TYPE_JSON] = sizeof(jv),
	};

	return field->type == SBX_TYPE_STRUCT ? field->shape->size : sizes[field->type];
}

static inline void *item_at(const struct sbx_field *field, const struct any_list *list, size_t i)
{
	return list->items + i * item_size(field);
}

static inline void *item_push(const struct sbx_field *field, struct any_list *list)
{
	list->items = sbx_list_grow(list->items, list->count, item_size(field));
	return item_at(field, list, list->count++);
}

static inline void *member_of(const struct sbx_field *field, const void *value)
{
	return (char *)value + field->offset;
}

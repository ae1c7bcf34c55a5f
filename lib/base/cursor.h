/* Reading a binary message. A read past the end yields nothing and marks the cursor. */
#pragma once

#include "base/base.h"

struct sbx_cursor {
	const uint8_t *at;
	size_t left;
	bool overran;
};

/* The next `length` bytes, as a cursor of their own. */
static inline struct sbx_cursor sbx_cursor_take(struct sbx_cursor *cursor, size_t length)
{
	struct sbx_cursor part = { cursor->at, length };

	if (cursor->overran || length > cursor->left) {
		*cursor = (struct sbx_cursor){ cursor->at, .overran = true };
		return *cursor;
	}
	cursor->at += length;
	cursor->left -= length;
	return part;
}

/* A big-endian number of `width` bytes. */
static inline uint64_t sbx_cursor_number(struct sbx_cursor *cursor, size_t width)
{
	struct sbx_cursor digits = sbx_cursor_take(cursor, width);
	uint64_t number = 0;

	for (size_t i = 0; i < digits.left; i++)
		number = number << 8 | digits.at[i];
	return number;
}

/* Bytes that follow their own length, which is `width` bytes wide. */
static inline struct sbx_cursor sbx_cursor_sized(struct sbx_cursor *cursor, size_t width)
{
	return sbx_cursor_take(cursor, sbx_cursor_number(cursor, width));
}

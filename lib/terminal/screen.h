/*
 * What a sandbox may write to the user's terminal. A terminal obeys its output: it can be told to
 * read or set the clipboard, move files or run commands. Nothing here does I/O.
 */
#pragma once

#include "base/buffer.h"

enum sbx_screen_kind {
	SBX_SCREEN_TEXT, /* text and colours only */
	SBX_SCREEN_FULL, /* whatever draws, moves the cursor or sets a mode */
};

/* A stack of the kitty keyboard protocol. */
struct sbx_keyboard {
	int depth, flags;
};

/* Set `kind`, and zero the rest. */
struct sbx_screen {
	enum sbx_screen_kind kind;
	struct sbx_buffer pending; /* a sequence or a character that is not whole yet */
	bool skipping;             /* the rest of an overlong string */
	/* What would outlast the program that asked for it. */
	uint32_t changed_modes;
	struct sbx_keyboard keyboards[2]; /* of the main screen, and of the alternate one */
	int other_keys;
	bool keypad, margins, styled, cursor_shape;
};

/* Appends what may be shown of `bytes`. A sequence may be split across calls. */
void sbx_screen_filter(struct sbx_screen *screen, const char *bytes, size_t length,
                       struct sbx_buffer *out);

/* Appends what puts the terminal back as a shell expects it, and what takes that back. */
void sbx_screen_leave(const struct sbx_screen *screen, struct sbx_buffer *out);
void sbx_screen_resume(const struct sbx_screen *screen, struct sbx_buffer *out);

void sbx_screen_release(struct sbx_screen *screen);

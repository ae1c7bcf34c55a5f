/* The terminal, and all of our use of ncurses. Whatever is drawn is escaped first. */
#pragma once

#include "cli/output.h"

/* A key is a character, or one of these, which lie above Unicode. */
enum key {
	NO_KEY,
	TAB = '\t',
	ENTER = '\n',
	ESCAPE = 27,
	UP = 0x110000,
	DOWN,
	LEFT,
	RIGHT,
	PAGE_UP,
	PAGE_DOWN,
	HOME,
	END,
	BACKSPACE,
	OTHER_KEY,
};
#define CONTROL(letter) ((letter)&0x1f)

SBX_MUST_CHECK int screen_open(struct sbx_error *err);
/* Gives the terminal back as it was, until the next screen_begin(). */
void screen_leave(void);
/* After a suspension: keeps the modes that the user has set since, and drops keys typed ahead. */
void screen_resume(void);
/* For after a change of size, or when something else has drawn. */
void screen_reset(void);
void screen_ring(void);
/* It never waits. */
int screen_key(void);

/* Whole rows. */
struct area {
	int top, height;
};

/* Starts a frame, and returns all of the screen. */
struct area screen_begin(void);
void screen_show(void);
int screen_width(void);

/* Takes rows off the top or the bottom of *area: as many as it has, at most. */
struct area area_take_top(struct area *area, int height);
struct area area_take_bottom(struct area *area, int height);

/* Writes along one row, and draws nothing past its end. */
struct pen {
	int row, column, end;
	bool is_selected;
};

/* Takes the first row of *area. If there is none, the pen draws nothing. */
struct pen pen_take(struct area *area);
/* Highlights the rest of the row. */
void pen_select(struct pen *pen);
SBX_PRINTF(3) void pen_put(struct pen *pen, enum sbx_style style, const char *format, ...);
/* A column and the gap after it. With a negative `width` the text stands at the right. */
void pen_cell(struct pen *pen, int width, enum sbx_style style, const char *text);
void pen_clock(struct pen *pen, int64_t time_ms);
/* Takes a row for a line with a title in it. */
SBX_PRINTF(2) void draw_rule(struct area *area, const char *format, ...);
/* A sentence in the middle of an area that has nothing else. */
void draw_placeholder(struct area area, const char *text);

/* The bytes as they are drawn. Escaping that again changes nothing. The caller frees it. */
SBX_NEVER_NULL char *screen_escape(const char *bytes, size_t length);

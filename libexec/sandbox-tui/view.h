/* What fills the screen between the tabs and the keys. Each view keeps its own state. */
#pragma once

#include "pane.h"
#include "query.h"
#include "reports.h"

struct binding {
	int key;
	const char *label; /* NULL if it is shown only among all keys */
	const char *help;
	void (*act)(void);
	bool (*applies)(void); /* NULL for always */
};

struct view {
	const char *title;
	void (*draw)(struct area area);
	const struct binding *bindings; /* ends with an empty one */
	bool (*take_key)(int key); /* one that has no binding; false if it is not for this view */
	struct query *query;       /* the frame keeps it up to date, and releases it */
	void (*close)(void);
	bool takes_text;
};

extern const struct view sandboxes_view, activity_view, asks_view;

/* frame.c: the views that are open, and what surrounds them. */

void frame_draw(void);
void frame_take_key(int key);
/* Opens a view on top of the current one. */
void frame_push(const struct view *view);
void frame_pop(void);
bool frame_shows(const struct view *view);
void frame_refresh(void);
bool frame_takes_text(void);
/* Rings, and makes room for the line that tells of an ask. */
void frame_call_attention(void);
bool frame_has_quit(void);
/* A line that stays until the next key. */
SBX_PRINTF(2) void frame_say(enum sbx_style style, const char *format, ...);
/* Runs the command as a change if the next key is y. */
SBX_PRINTF(2) void frame_confirm(const char *const *words, const char *format, ...);

/* action.c: running commands for the user. */

/* In the background. Its outcome is said, or shown as a page. */
void run_change(const char *const *words);
void report_change(void *unused, const struct job *job);
void show_last_change(void);
/* With the terminal, so that it can ask. */
void run_in_terminal(const char *const *words);
bool terminal_is_lent(void);
/* True from the end of that command until terminal_take_back(). */
bool terminal_awaits_enter(void);
void terminal_take_back(void);
/* Passes a signal to the command that has it. */
void terminal_signal(int signal);

/* watch.c: hearing of what happens. */

/* Returns a descriptor to poll, for watch_take_changes(), or -1. */
int watch_start(void);
void watch_stop(void);
void watch_take_changes(void);
void watch_folder_of(const char *sandbox);
/* Something has happened in that sandbox, or with NULL by the user's doing. */
void note_change(const char *sandbox);

/* The views. */

extern const struct binding sandbox_bindings[];

void sandboxes_start(void);
/* Keeps the list up to date, whichever view shows. */
void sandboxes_tend(void);
/* NULL if there is none. */
const struct sandbox *sandboxes_selected(void);
void sandboxes_note_change(const char *name);
void sandboxes_select(const char *name);
size_t sandboxes_count_running(void);

void activity_add(const char *line);
int64_t activity_last_sequence(void);
/* The latest events of one sandbox. */
void activity_draw_latest(struct area area, const char *sandbox);

void asks_update(const char *line);
const struct approvals *asks_open(void);
/* No answer is taken until the ask has stood undisturbed for a moment. */
void asks_disturb(void);

void timeline_open(const char *sandbox);
void saved_open(const char *sandbox);
void create_open(void);

/* The output of a command, kept up to date. */
void page_open_command(const char *const *words, bool follows_end);
/* An empty page, for the caller to fill. */
struct text *page_open(const char *title);
/* Replaces the text with all that the job wrote. */
void text_show_job(struct text *text, const struct job *job);

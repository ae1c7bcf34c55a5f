/* The two logs of a sandbox, each read from its last lines on. */
#pragma once

#include "cli/report.h"
#include "event/event.h"
#include "terminal/screen.h"

/* tail.c */

typedef bool line_test(const char *line, size_t length, const void *context);

/*
 * Seeks to the last *wanted lines that pass `counts`, or any if that is NULL, and takes the number
 * that it found off *wanted.
 */
SBX_MUST_CHECK int seek_last_lines(int log, int64_t *wanted, line_test *counts, const void *context,
                                   struct sbx_error *err);
/* Sets *log to the sandbox's file, or to -1 if there is none yet. */
SBX_MUST_CHECK int open_log(const char *sandbox, const char *name, int *log, struct sbx_error *err);

/* output.c: what detached runs wrote. Set `log` to -1. */

struct output {
	const char *sandbox;
	int log;
	struct sbx_screen screen;
};

SBX_MUST_CHECK int output_begin(struct output *output, int64_t lines, struct sbx_error *err);
/* Prints all that is new. */
SBX_MUST_CHECK int output_catch_up(struct output *output, struct sbx_error *err);
/* Also puts the terminal's colours back. */
void output_release(struct output *output);

/* events.c: what the network and the supervisor reported. Set `lines.fd` to -1. */

enum level {
	LEVEL_DEBUG,
	LEVEL_INFO,
	LEVEL_WARN,
	LEVEL_ERROR,
};

struct events {
	const char *sandbox;
	bool of_network, of_supervisor;
	enum level least;
	int64_t since_ms;
	enum sbx_output_format format;
	struct sbx_lines lines;
};

SBX_MUST_CHECK int events_begin(struct events *events, int64_t lines, struct sbx_error *err);
SBX_MUST_CHECK int events_catch_up(struct events *events, struct sbx_error *err);
void events_release(struct events *events);

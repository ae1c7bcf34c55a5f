/* A function that can fail returns -1 (or NULL) and fills in the caller's struct sbx_error. */
#pragma once

#include "base/base.h"

struct sbx_error {
	char code[32];      /* for programs, in snake_case; see sbx_error_status() */
	char message[1024]; /* the cause; may hold foreign bytes, so it is escaped when shown */
	char hint[512];     /* the fix, when there is one */
	int number;         /* errno, when a system call failed */
};

enum sbx_exit {
	SBX_EXIT_OK = 0,
	SBX_EXIT_ERROR = 1,
	SBX_EXIT_USAGE = 2,         /* code "usage" */
	SBX_EXIT_UNSUPPORTED = 3,   /* code "unsupported" */
	SBX_EXIT_CONFLICT = 4,      /* code "conflict" */
	SBX_EXIT_INTERRUPTED = 130, /* code "interrupted" */
};

/* All four are worth -1. They are macros so that the compiler and the analyser see that. */
#define sbx_fail(err, code, ...) (sbx_error_set(err, code, __VA_ARGS__), sbx_failure())
/* Takes what was being done: "open %s" becomes "cannot open FILE: No such file or directory". */
#define sbx_fail_errno(err, ...) (sbx_error_set_errno(err, __VA_ARGS__), sbx_failure())
/* These two add to an error that is already set. */
#define sbx_hint(err, ...) (sbx_error_set_hint(err, __VA_ARGS__), sbx_failure())
#define sbx_prefix(err, ...) (sbx_error_add_prefix(err, __VA_ARGS__), sbx_failure())

SBX_PRINTF(3) void sbx_error_set(struct sbx_error *err, const char *code, const char *format, ...);
SBX_PRINTF(2) void sbx_error_set_errno(struct sbx_error *err, const char *format, ...);
SBX_PRINTF(2) void sbx_error_set_hint(struct sbx_error *err, const char *format, ...);
SBX_PRINTF(2) void sbx_error_add_prefix(struct sbx_error *err, const char *format, ...);

static inline int sbx_failure(void)
{
	return -1;
}

enum sbx_exit sbx_error_status(const struct sbx_error *err);

/* True if an errno says that a path reaches nothing, and not that the call itself went wrong. */
bool sbx_errno_is_absence(int number);

/* Questions, asked on stderr and answered on stdin with a letter and Enter. */
#pragma once

#include "base/error.h"

/* True when a person is there to answer. */
bool sbx_can_ask(void);

/*
 * Asks until the answer starts with one of `letters`, and returns that. Enter alone means the
 * first of them. Returns -1 for Ctrl-C, a hang-up or the end of the input.
 */
SBX_PRINTF(2) int sbx_ask(const char *letters, const char *format, ...);

/* Asks a question whose default is no. Fails with "declined" or "interrupted" unless it is yes. */
SBX_MUST_CHECK SBX_PRINTF(2) int sbx_confirm(struct sbx_error *err, const char *format, ...);

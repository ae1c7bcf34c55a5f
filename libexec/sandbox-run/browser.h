/* The user's browser, for an agent that logs in: its page opens outside, and its callback gets in.
 */
#pragma once

#include "base/error.h"
#include "base/list.h"

/* Below the sandbox's home: the program that $BROWSER names there. */
#define BROWSER_OPENER ".sandbox-browser"

struct browser {
	pid_t pid;
};

/* Attends to the running sandbox until released. It opens pages on those hosts alone. */
SBX_MUST_CHECK int browser_start(struct browser *browser, const char *sandbox,
                                 const struct sbx_strings *hosts, struct sbx_error *err);
void browser_release(struct browser *browser);

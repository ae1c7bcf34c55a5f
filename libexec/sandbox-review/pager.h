#pragma once

#include "base/process.h"

struct pager {
	FILE *stream; /* stdout, if that is no terminal or there is no pager */
	struct sbx_child child;
};

/* Starts $PAGER, or less. */
SBX_MUST_CHECK int pager_open(struct pager *pager, struct sbx_error *err);
/* Waits until the user has left it. */
void pager_release(struct pager *pager);

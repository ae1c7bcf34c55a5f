/* Starting sbx-init. It loads while the tree is being built, and waits at a gate. */
#pragma once

#include "tree.h"

/* Returns our end of the gate; closing that unopened ends sbx-init. It keeps `keep`, unless -1. */
SBX_MUST_CHECK int launch_init(struct tree *tree, int keep, pid_t *pid, struct sbx_error *err);
SBX_MUST_CHECK int launch_open_gate(int gate, const struct tree *tree, bool fixed_cores,
                                    struct sbx_error *err);

#pragma once

/* What each program of ours does first, whatever state its parent left it in. */
void sbx_program_init(void);

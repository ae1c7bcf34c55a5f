/* Reading the files that a sandbox is not shown, to know their secrets elsewhere. */
#pragma once

#include "base/buffer.h"
#include "base/list.h"

/* Returns false if it has no room for more. */
typedef bool sbx_masked_reader(void *context, const char *path, const struct sbx_buffer *text);

/*
 * Gives `learn` each text file at or below the `masked` paths of the project. Adds to `skipped` the
 * files and folders that there was no room for.
 */
void sbx_masked_read(const char *project, const struct sbx_strings *masked,
                     sbx_masked_reader *learn, void *context, struct sbx_strings *skipped);

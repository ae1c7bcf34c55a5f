/* Taking a sandbox, or part of one, away. */
#pragma once

#include "survey.h"

/* Adds a phrase for each thing of worth that deleting the sandbox would lose. */
void list_losses(const struct sandbox *sandbox, struct sbx_strings *losses);
bool has_losses(const struct sandbox *sandbox);

/* Deletes a sandbox, damaged or not, whose lock the caller holds. */
SBX_MUST_CHECK int remove_sandbox(const struct sandbox *sandbox, struct sbx_error *err);

/* Fails unless a person is there to answer. `deed` is a verb: "delete". */
SBX_MUST_CHECK int check_can_ask(const char *deed, struct sbx_error *err);

/* Changes the record of a sandbox that is stopped and locked, and saves it. */
typedef int alteration(struct sbx_record *record, const void *context, struct sbx_error *err);
/* Stops the sandbox if it runs, alters it, and then starts it again. */
SBX_MUST_CHECK int alter_sandbox(const char *name, alteration *alter, const void *context,
                                 struct sbx_error *err);

/* Does `deed` to each name, reporting what fails, until Ctrl-C. Returns the exit status, or -1. */
SBX_MUST_CHECK int for_each_name(const struct sbx_strings *names,
                                 int (*deed)(const char *name, const void *flags,
                                             struct sbx_error *err),
                                 const void *flags, struct sbx_error *err);

/* Changing the user's repository. */
#pragma once

#include "index.h"

/*
 * Makes each change whose old value is still there, so that a repeat completes an interrupted call.
 * The objects must be present. It uses up `lock`. On success, *changes holds those that it made.
 */
SBX_MUST_CHECK int apply_changes(const struct repo *repo, struct index_lock *lock,
                                 struct changes *changes, struct sbx_error *err);

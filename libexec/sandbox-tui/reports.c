#include "reports.h"

#include <inttypes.h>

// clang-format off
SBX_SHAPE(ask,
	SBX_TEXT(ask, sandbox, .required = true),
	SBX_TEXT(ask, id, .required = true),
	SBX_TEXT(ask, host),
	SBX_TEXT(ask, code),
	SBX_TEXT(ask, reason),
	SBX_INT(ask, time_ms));

SBX_SHAPE(traffic,
	SBX_INT(traffic, hosts_reached),
	SBX_INT(traffic, hosts_refused),
	SBX_INT(traffic, sent_bytes),
	SBX_INT(traffic, received_bytes));

SBX_SHAPE(sandbox,
	SBX_TEXT(sandbox, name, .required = true),
	SBX_TEXT(sandbox, state, .required = true),
	SBX_TEXT(sandbox, harness),
	SBX_BYTES(sandbox, project),
	SBX_TEXT(sandbox, workspace),
	SBX_TEXT(sandbox, runtime),
	SBX_BYTES(sandbox, pack),
	SBX_BOOL(sandbox, pending),
	SBX_INT(sandbox, created_ms),
	SBX_INT(sandbox, sessions),
	SBX_INT(sandbox, detached),
	SBX_STRUCT(sandbox, hooks, hooks),
	SBX_STRUCT(sandbox, details, details));
// clang-format on

SBX_SHAPE(approvals, SBX_STRUCT_LIST(approvals, asks, ask));
SBX_SHAPE(details, SBX_STRUCT(details, traffic, traffic));
SBX_SHAPE(hooks, SBX_TEXT(hooks, health), SBX_INT(hooks, calls));
SBX_SHAPE(listing, SBX_STRUCT_LIST(listing, sandboxes, sandbox));
SBX_SHAPE(timeline, SBX_STRUCT_LIST(timeline, steps, sbx_step));
SBX_SHAPE(saved, SBX_TEXT(saved, id, .required = true), SBX_JSON(saved, recipe));
SBX_SHAPE(shelf, SBX_STRUCT_LIST(shelf, snapshots, saved));

static int oldest_first(const void *a, const void *b)
{
	const struct ask *first = a, *second = b;

	if (first->time_ms != second->time_ms)
		return first->time_ms < second->time_ms ? -1 : 1;
	return strcmp(first->id, second->id);
}

void approvals_read(struct approvals *approvals, const char *line)
{
	struct sbx_error ignored;

	approvals_release(approvals);
	if (sbx_shape_parse_later(&approvals_shape, line, strlen(line), SBX_NEW_KEYS_SKIPPED,
	                          approvals, &ignored) < 0)
		approvals_release(approvals);
	SBX_SORT(&approvals->asks, oldest_first);
}

const struct ask *approvals_find(const struct approvals *approvals, const struct ask *like)
{
	SBX_EACH(ask, &approvals->asks)
		if (ask->time_ms == like->time_ms && sbx_equal(ask->sandbox, like->sandbox) &&
		    sbx_equal(ask->id, like->id) && sbx_equal(ask->code, like->code) &&
		    sbx_equal(ask->reason, like->reason))
			return ask;
	return NULL;
}

void ask_answer(const struct ask *ask, const char *command, bool always,
                void (*on_end)(void *context, const struct job *job))
{
	SBX_AUTO_FREE char *asked = sbx_format("--asked=%" PRId64, ask->time_ms);

	job_start(&(struct job_order){
		always ? WORDS(command, asked, "--always", "--", ask->sandbox, ask->id)
		       : WORDS(command, asked, "--", ask->sandbox, ask->id),
		JOB_CHANGE, .on_end = on_end });
}

struct sandbox *listing_find(const struct listing *listing, const char *name)
{
	SBX_EACH(sandbox, &listing->sandboxes)
		if (sbx_equal(sandbox->name, name))
			return sandbox;
	return NULL;
}

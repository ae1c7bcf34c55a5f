/* How an agent is made to report to sbx-hookd, and how it is answered. */
#pragma once

#include "wire/hook.h"
#include "json/shape.h"

enum sbx_hook_tier {
	SBX_TIER_NONE,    /* the harness has no hooks */
	SBX_TIER_USER,    /* the agent can get round them */
	SBX_TIER_MANAGED, /* no setting that it can write turns them off */
};
extern const char *const sbx_hook_tier_names[];

/* How a file is joined with the one that the host, or the harness's `files`, has at its path. */
enum sbx_merge {
	SBX_MERGE_NONE, /* it replaces that */
	SBX_MERGE_JSON,
	SBX_MERGE_TOML,
	SBX_MERGE_YAML,
};
extern const char *const sbx_merge_names[];

/* It is read-only inside, even below "~/". */
struct sbx_hook_file {
	char *path;
	char *text;
	enum sbx_merge merge;
	char *host; /* the host's file to join it with, if that is not at `path` */
};
SBX_SHAPED(sbx_hook_file)

SBX_SHAPED(sbx_hook_reply)

/* A project's files that overrule the hooks' own. */
struct sbx_project_settings {
	struct sbx_strings paths;
	jv must_keep; /* the members that they may leave out, but not change; if none, no such file
	                 may be there */
};
SBX_SHAPED(sbx_project_settings)

struct sbx_harness_hooks {
	enum sbx_hook_tier tier;
	int64_t timeout_seconds; /* the longest that the agent can be told to wait for a hook */
	char *event;             /* jq: from what the agent sends to a struct sbx_hook_event */
	char *reply;             /* jq: from a verdict to a struct sbx_hook_reply */
	struct sbx_hook_reply failure; /* denies a call when there is no verdict */
	struct {
		SBX_LIST(struct sbx_hook_file);
	} files;
	struct sbx_strings host_files; /* the administrator's files and folders, without secrets */
	struct sbx_project_settings project_settings;
	bool reports_prompts;    /* so the agent cannot work before a hook has arrived */
	bool prompts_go_ahead;   /* whatever their hook says */
	struct sbx_strings args; /* come before the agent's other arguments */
};
SBX_SHAPED(sbx_harness_hooks)

/* How long a hook may take. The rest of the agent's patience is a margin for a busy machine. */
static inline int64_t sbx_hook_patience_ms(const struct sbx_harness_hooks *hooks)
{
	return hooks->timeout_seconds * 1000 * 4 / 5;
}

SBX_MUST_CHECK int sbx_harness_hooks_check(const struct sbx_harness_hooks *hooks,
                                           struct sbx_error *err);

#include "workspace/pull.h"

#include "workspace/gitdir.h"

// clang-format off
SBX_SHAPE(sbx_survey_request,
	SBX_TEXT(sbx_survey_request, sandbox, .required = true),
	SBX_BOOL(sbx_survey_request, ignored));

SBX_SHAPE(sbx_history,
	SBX_BOOL(sbx_history, repository),
	SBX_BOOL(sbx_history, sha256, .sparse = true),
	SBX_BYTES(sbx_history, prefix),
	SBX_TEXT(sbx_history, commits),
	SBX_TEXT(sbx_history, head),
	SBX_INT(sbx_history, head_commits),
	SBX_BYTES_LIST(sbx_history, side_refs),
	SBX_BYTES_LIST(sbx_history, tags, .sparse = true),
	SBX_BYTES_LIST(sbx_history, committed, .sparse = true),
	SBX_BYTES_LIST(sbx_history, disposable, .sparse = true),
	SBX_BYTES_LIST(sbx_history, troubles, .sparse = true),
	SBX_BYTES_LIST(sbx_history, worktrees, .sparse = true),
	SBX_BYTES_LIST(sbx_history, notices, .sparse = true));

SBX_SHAPE(sbx_offer,
	SBX_TEXT(sbx_offer, sandbox, .required = true),
	SBX_TEXT(sbx_offer, base),
	SBX_TEXT(sbx_offer, tip),
	SBX_STRUCT(sbx_offer, history, sbx_history),
	SBX_BYTES_LIST(sbx_offer, held_back),
	SBX_BYTES_LIST(sbx_offer, ignored),
	SBX_BYTES_LIST(sbx_offer, unsaved, .sparse = true),
	SBX_BYTES_LIST(sbx_offer, stranded),
	SBX_BOOL(sbx_offer, incremental),
	SBX_BOOL(sbx_offer, unpulled),
	SBX_BYTES(sbx_offer, destination));

SBX_SHAPE(sbx_pull_request,
	SBX_STRUCT(sbx_pull_request, offer, sbx_offer, .required = true),
	SBX_BYTES(sbx_pull_request, target),
	SBX_BOOL(sbx_pull_request, force));

SBX_SHAPE(sbx_revert_request,
	SBX_TEXT(sbx_revert_request, sandbox, .required = true),
	SBX_BOOL(sbx_revert_request, redo),
	SBX_BOOL(sbx_revert_request, preview),
	SBX_BOOL(sbx_revert_request, force));

SBX_SHAPE(sbx_pulled,
	SBX_BOOL(sbx_pulled, up_to_date),
	SBX_STRUCT_LIST(sbx_pulled, changes, sbx_change),
	SBX_BYTES_LIST(sbx_pulled, conflicts),
	SBX_BYTES_LIST(sbx_pulled, notices));

SBX_SHAPE(sbx_export_request,
	SBX_GITDIR_PLACES(sbx_export_request),
	SBX_BYTES(sbx_export_request, files, .required = true),
	SBX_BYTES_LIST(sbx_export_request, rules),
	SBX_BYTES_LIST(sbx_export_request, paths),
	SBX_BYTES_LIST(sbx_export_request, frozen),
	SBX_TEXT(sbx_export_request, head),
	SBX_BYTES(sbx_export_request, branch),
	SBX_TEXT(sbx_export_request, replaces),
	SBX_BOOL(sbx_export_request, force));

SBX_SHAPE(sbx_exported,
	SBX_TEXT(sbx_exported, commit),
	SBX_BOOL(sbx_exported, up_to_date),
	SBX_BOOL(sbx_exported, partial),
	SBX_BYTES_LIST(sbx_exported, notices));

const struct sbx_call
	sbx_pull_survey = { "pull", "survey", &sbx_survey_request_shape, &sbx_offer_shape },
	sbx_pull_apply = { "pull", "apply", &sbx_pull_request_shape, &sbx_pulled_shape },
	sbx_pull_branch = { "pull", "branch", &sbx_pull_request_shape, &sbx_pulled_shape },
	sbx_pull_patch = { "pull", "patch", &sbx_pull_request_shape, &sbx_pulled_shape },
	sbx_pull_revert = { "pull", "revert", &sbx_revert_request_shape, &sbx_pulled_shape },
	sbx_gitdir_survey = { "gitdir", "survey", &sbx_export_request_shape, &sbx_history_shape },
	sbx_gitdir_export = { "gitdir", "export", &sbx_export_request_shape, &sbx_exported_shape };
// clang-format on

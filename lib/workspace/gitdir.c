#include "workspace/gitdir.h"

SBX_SHAPE(sbx_neighbour, SBX_BYTES(sbx_neighbour, project, .required = true),
          SBX_BYTES(sbx_neighbour, folder, .required = true));

SBX_SHAPE(sbx_gitdir_request,
          SBX_STRUCT_LIST(sbx_gitdir_request, neighbours, sbx_neighbour, .sparse = true),
          SBX_GITDIR_PLACES(sbx_gitdir_request), SBX_BYTES_LIST(sbx_gitdir_request, secrets),
          SBX_BYTES_LIST(sbx_gitdir_request, repositories),
          SBX_BYTES_LIST(sbx_gitdir_request, too_deep, .sparse = true),
          SBX_BOOL(sbx_gitdir_request, frozen, .sparse = true),
          SBX_BYTES_LIST(sbx_gitdir_request, denied), SBX_TEXT_LIST(sbx_gitdir_request, masks),
          SBX_TEXT_LIST(sbx_gitdir_request, unmask),
          SBX_BYTES_LIST(sbx_gitdir_request, read_only, .sparse = true),
          SBX_BYTES_LIST(sbx_gitdir_request, paths, .sparse = true));

SBX_SHAPE(sbx_gitdir, SBX_STRUCT_LIST(sbx_gitdir, mounts, sbx_mount),
          SBX_BYTES_LIST(sbx_gitdir, environment), SBX_BYTES_LIST(sbx_gitdir, masked),
          SBX_BYTES_LIST(sbx_gitdir, guarded, .sparse = true), SBX_BYTES_LIST(sbx_gitdir, notices),
          SBX_BYTES_LIST(sbx_gitdir, gitdirs), SBX_TEXT(sbx_gitdir, state));

SBX_SHAPE(sbx_committed, SBX_BYTES_LIST(sbx_committed, paths));

SBX_SHAPE(sbx_ref_move, SBX_BYTES(sbx_ref_move, repository),
          SBX_BYTES(sbx_ref_move, ref, .required = true), SBX_BYTES(sbx_ref_move, from),
          SBX_BYTES(sbx_ref_move, to), SBX_INT(sbx_ref_move, commits));

SBX_SHAPE(sbx_carried, SBX_STRUCT_LIST(sbx_carried, moves, sbx_ref_move),
          SBX_BYTES_LIST(sbx_carried, notices), SBX_BOOL(sbx_carried, stranded),
          SBX_BYTES_LIST(sbx_carried, worktrees, .sparse = true), SBX_TEXT(sbx_carried, before),
          SBX_TEXT(sbx_carried, after));

SBX_SHAPE(sbx_gitdir_restore_request, SBX_GITDIR_PLACES(sbx_gitdir_restore_request),
          SBX_TEXT(sbx_gitdir_restore_request, from), SBX_TEXT(sbx_gitdir_restore_request, to),
          SBX_BOOL(sbx_gitdir_restore_request, preview),
          SBX_BOOL(sbx_gitdir_restore_request, force),
          SBX_BOOL(sbx_gitdir_restore_request, keep_refs));

const struct sbx_call sbx_gitdir_prepare = { "gitdir", "prepare", &sbx_gitdir_request_shape,
	                                     &sbx_gitdir_shape };
const struct sbx_call sbx_gitdir_sync = { "gitdir", "sync", &sbx_gitdir_request_shape,
	                                  &sbx_carried_shape };
const struct sbx_call sbx_gitdir_patrol = { "gitdir", "patrol", &sbx_gitdir_request_shape,
	                                    &sbx_gitdir_shape };
const struct sbx_call sbx_gitdir_committed = { "gitdir", "committed", &sbx_gitdir_request_shape,
	                                       &sbx_committed_shape };
const struct sbx_call sbx_gitdir_finish = { "gitdir", "finish", &sbx_gitdir_request_shape,
	                                    &sbx_carried_shape };
const struct sbx_call sbx_gitdir_restore = { "gitdir", "restore", &sbx_gitdir_restore_request_shape,
	                                     &sbx_carried_shape };

static int by_ref(const struct sbx_ref_move *a, const struct sbx_ref_move *b)
{
	return strcmp(a->repository ?: "", b->repository ?: "") ?: strcmp(a->ref, b->ref);
}

static int by_ref_then_age(const void *first, const void *second)
{
	const struct sbx_ref_move *a = *(void *const *)first, *b = *(void *const *)second;

	return by_ref(a, b) ?: (a > b) - (a < b);
}

bool sbx_carried_join_moves(struct sbx_carried *carried, bool adds_commits)
{
	size_t count = carried->moves.count, kept = 0;
	SBX_AUTO_FREE struct sbx_ref_move **order = sbx_resize(NULL, count + 1, sizeof(void *));
	bool any = false;

	for (size_t i = 0; i < count; i++)
		order[i] = &carried->moves.items[i];
	qsort(order, count, sizeof(void *), by_ref_then_age);
	for (size_t i = count; i-- > 1;) {
		struct sbx_ref_move *earlier = order[i - 1], *later = order[i];

		if (by_ref(earlier, later) != 0)
			continue;
		earlier->commits = adds_commits && later->to && !sbx_after(later->to, "ref: ")
		                           ? earlier->commits + later->commits
		                           : 0;
		sbx_replace(&earlier->to, SBX_TAKE(later->to));
		sbx_replace(&later->from, NULL);
		any = true;
	}
	SBX_EACH(move, &carried->moves) {
		if (sbx_equal(move->from, move->to))
			sbx_ref_move_release(move);
		else
			carried->moves.items[kept++] = *move;
	}
	carried->moves.count = kept;
	return any;
}

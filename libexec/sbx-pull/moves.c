/* What renames mean for a merge. An edit follows its file; all else that git stops at conflicts. */
#include "pull.h"

#include "base/path.h"
#include "base/sorted.h"
#include "rename.h"
#include "workspace/on_open.h"

struct planning {
	const struct job *job;
	struct merge *merge;
	struct edits edits[SIDES];
	struct sbx_strings grown[SIDES]; /* the folders that a side has put a new file in */
	struct sbx_on_open on_open;
};

static void planning_release(struct planning *planning)
{
	for (enum side side = THEIRS; side < SIDES; side++) {
		edits_release(&planning->edits[side]);
		sbx_strings_release(&planning->grown[side]);
	}
	sbx_on_open_release(&planning->on_open);
}

void moves_release(struct moves *moves)
{
	SBX_EACH(move, moves)
		free(move->path);
	free(moves->items);
	sbx_strings_release(&moves->above);
}

static enum side other(enum side side)
{
	return side == OURS ? THEIRS : OURS;
}

/* The folder of `path`, if `side` has removed it and the other has added to it. */
static char *contested_folder(const struct planning *planning, enum side side, const char *path)
{
	SBX_AUTO_FREE char *folder = sbx_path_parent(path);

	return sbx_sorted_has(&planning->edits[side].gone, folder) &&
	                       sbx_sorted_has(&planning->grown[other(side)], folder)
	               ? SBX_TAKE(folder)
	               : NULL;
}

/* Returns false if the merge depends on no rename of this side's. */
static bool mark_what_matters(struct planning *planning, enum side side)
{
	bool any = false;

	SBX_EACH(edit, &planning->edits[other(side)])
		if (!edit->older.mode)
			*SBX_PUSH(&planning->grown[other(side)]) = sbx_path_parent(edit->path);
	sbx_strings_sort_unique(&planning->grown[other(side)]);
	SBX_EACH(edit, &planning->edits[side]) {
		SBX_AUTO_FREE char *folder = contested_folder(planning, side, edit->path);

		edit->matters = !edit->newer.mode &&
		                (folder || edits_find(&planning->edits[other(side)], edit->path));
		any |= edit->matters;
	}
	return any;
}

static struct move *add_move(struct moves *moves, const char *path)
{
	struct move *move = SBX_PUSH(moves);

	move->path = sbx_strdup(path);
	sbx_strings_add(&moves->above, "");
	for (const char *slash = path; (slash = strchr(slash, '/')); slash++)
		*SBX_PUSH(&moves->above) = sbx_strndup(path, slash - path);
	return move;
}

/* The review saw the sandbox's edit under the old name, and the new one may make it run. */
static bool may_take_edits(const struct planning *planning, const struct edit *added)
{
	return !(added->newer.mode & SBX_SECRET_LIKE) &&
	       !sbx_sorted_covers(&planning->job->frozen, added->path) &&
	       !sbx_on_open_matches(&planning->on_open, added->path);
}

/* `side` has renamed a file, and `answer` is what the other did to it. */
static void follow(struct planning *planning, enum side side, const struct edit *deleted,
                   const struct edit *answer)
{
	const struct edit *added = deleted->partner, *kept = answer->partner ?: answer;
	const struct edit *rival = edits_find(&planning->edits[other(side)], added->path);
	struct merge *merge = planning->merge;

	if (answer->partner ? rival != kept
	                    : rival || !sbx_entry_is_blob(&kept->newer) ||
	                              (side == OURS && !may_take_edits(planning, added))) {
		sbx_strings_add(merge->conflicts, deleted->path);
		return;
	}
	add_move(&merge->moves, deleted->path);

	struct move *move = add_move(&merge->moves, added->path);

	move->sides[BASE] = deleted->older;
	move->sides[side] = added->newer;
	move->sides[other(side)] = kept->newer;
}

static void follow_all(struct planning *planning, enum side side)
{
	SBX_EACH(edit, &planning->edits[side]) {
		if (!edit->matters || !edit->partner)
			continue;

		const struct edit *answer = edits_find(&planning->edits[other(side)], edit->path);
		char *folder = contested_folder(planning, side, edit->path);

		if (folder)
			*SBX_PUSH(planning->merge->conflicts) = folder;
		if (answer && !(answer->partner && side == OURS))
			follow(planning, side, edit, answer);
	}
}

static int by_path(const void *a, const void *b)
{
	return strcmp(((const struct move *)a)->path, ((const struct move *)b)->path);
}

int moves_plan(struct merge *merge, const struct job *job, const struct sbx_entry sides[SIDES],
               struct sbx_error *err)
{
	SBX_AUTO(planning) planning = { job, merge };
	struct moves *moves = &merge->moves;

	for (enum side side = THEIRS; side < SIDES; side++)
		if (edits_list(&planning.edits[side], merge->store, &sides[BASE], &sides[side],
		               err) < 0)
			return -1;
	for (enum side side = THEIRS; side < SIDES; side++)
		if (mark_what_matters(&planning, side) &&
		    edits_pair(&planning.edits[side], merge->store, err) < 0)
			return -1;
	if (sbx_on_open_init(&planning.on_open, err) < 0)
		return -1;
	follow_all(&planning, THEIRS);
	follow_all(&planning, OURS);
	SBX_SORT(moves, by_path);
	sbx_strings_sort_unique(&moves->above);
	return 0;
}

const struct move *moves_find(const struct moves *moves, const char *path)
{
	const struct move wanted = { (char *)path };

	return SBX_SEARCH(moves, &wanted, by_path);
}

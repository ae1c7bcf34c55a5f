/* The tags that were made in a copy. They come out as those of a live run do, but move none. */
#include "export.h"
#include "objects.h"

/* Lists, as refs, the commits that came only with remote branches. */
static int list_fetched(const struct source *source, struct state *fetched, struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) revisions = { 0 };
	SBX_AUTO(sbx_buffer) commits = { 0 };

	SBX_EACH(change, &source->intake.changes)
		if (change->part == PART_REF && sbx_after(change->key, "refs/remotes/"))
			objects_add_revisions(&revisions, "", PART_REF, change->to, false);
	if (!revisions.length)
		return 0;
	objects_exclude_known(&source->intake.base, &revisions);
	if (source->head)
		sbx_buffer_addf(&revisions, "^%s\n", source->head);
	if (SBX_GIT(&source->intake.git, &revisions, &commits, err, "rev-list", "--ignore-missing",
	            "--stdin") < 0)
		return -1;
	SBX_GIT_EACH(id, &commits, '\n')
		state_add(fetched, PART_REF, id, "");
	state_sort(fetched);
	return 0;
}

int tags_find(struct source *source, struct sbx_error *err)
{
	SBX_AUTO(changes) all = { 0 };
	SBX_AUTO(state) fetched = { 0 };
	SBX_AUTO(sbx_buffer) asked = { 0 };
	SBX_AUTO(sbx_buffer) peeled = { 0 };
	size_t cursor = 0;

	SBX_EACH(change, &source->intake.changes)
		if (change->part == PART_REF && sbx_after(change->key, "refs/tags/") &&
		    change->to && !symbolic_target(change->to)) {
			changes_add(&all, PART_REF, change->key, NULL, change->to);
			sbx_buffer_addf(&asked, "%s^{}\n", change->to);
		}
	if (all.count && (list_fetched(source, &fetched, err) < 0 ||
	                  SBX_GIT(&source->intake.git, &asked, &peeled, err, "cat-file",
	                          "--batch-check=%(objectname)") < 0))
		return -1;
	SBX_EACH(tag, &all)
		if (!state_get(&fetched, PART_REF, sbx_git_next(&peeled, &cursor, '\n') ?: ""))
			changes_add(&source->tags, PART_REF, tag->key, NULL, tag->to);
	return 0;
}

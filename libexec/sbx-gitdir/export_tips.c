/* What a copy holds besides its HEAD: other branches, the stash, and tags. */
#include "export.h"
#include "objects.h"
#include "stash.h"

/* Lists, as refs, the commits of `tips` that neither the start nor `head` reaches. */
static int list_new(const struct source *source, const struct state *tips, const char *head,
                    struct state *commits, struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) revisions = { 0 };
	SBX_AUTO(sbx_buffer) ids = { 0 };

	if (!tips->entries.count)
		return 0;
	SBX_EACH(tip, &tips->entries)
		sbx_buffer_addf(&revisions, "%s\n", tip->key);
	objects_exclude_known(&source->intake.base, &revisions);
	objects_add_revisions(&revisions, "^", PART_REF, head, false);
	if (SBX_GIT(&source->intake.git, &revisions, &ids, err, "rev-list", "--ignore-missing",
	            "--stdin") < 0)
		return -1;
	SBX_GIT_EACH(id, &ids, '\n')
		state_add(commits, PART_REF, id, "");
	state_sort(commits);
	return 0;
}

/* A tag that came with a fetch is nobody's work. */
static int find_tags(struct source *source, const struct state *remote, struct sbx_error *err)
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
	if (all.count && (list_new(source, remote, source->head, &fetched, err) < 0 ||
	                  SBX_GIT(&source->intake.git, &asked, &peeled, err, "cat-file",
	                          "--batch-check=%(objectname)") < 0))
		return -1;
	SBX_EACH(tag, &all)
		if (!state_get(&fetched, PART_REF, sbx_git_next(&peeled, &cursor, '\n') ?: ""))
			changes_add(&source->tags, PART_REF, tag->key, NULL, tag->to);
	return 0;
}

int source_find_tips(struct source *source, struct sbx_error *err)
{
	const char *head = source->is_main ? source->head : NULL;
	SBX_AUTO(state) local = { 0 };
	SBX_AUTO(state) remote = { 0 };
	SBX_AUTO(state) commits = { 0 };

	SBX_EACH(change, &source->intake.changes) {
		SBX_AUTO(sbx_strings) ids = { 0 };

		if (!sbx_after(change->key, "refs/tags/"))
			list_arrivals(change->part, change->from, change->to, &ids);
		SBX_EACH(id, &ids)
			if (!sbx_equal(*id, head))
				state_add(sbx_after(change->key, "refs/remotes/") ? &remote
				                                                  : &local,
				          PART_REF, *id, change->key);
	}
	state_sort(&local);
	if (list_new(source, &local, head, &commits, err) < 0)
		return -1;
	SBX_EACH(tip, &local.entries)
		if (state_get(&commits, PART_REF, tip->key))
			state_add(&source->side, PART_REF, tip->key, tip->value);
	return find_tags(source, &remote, err);
}

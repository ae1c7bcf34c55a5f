/* Where undo goes back to, each time that a sandbox starts. */
#include "supervisor.h"

#define MAX_SHELVED 16

/* In the order in which they were undone, so that redo can take them from the end. */
static void shelve_undone(struct supervisor *self)
{
	struct sbx_record *record = &self->record;
	struct sbx_stints *shelved = &record->shelved;

	for (size_t i = record->stints.count; i-- > 0;) {
		if (record->stints.items[i].fate != SBX_FATE_UNDONE)
			continue;
		if (shelved->count == MAX_SHELVED) {
			sbx_stint_release(shelved->items);
			memmove(shelved->items, shelved->items + 1,
			        --shelved->count * sizeof(*shelved->items));
			sbx_strings_addf(&self->session.notices,
			                 "redo goes back %d undos, so the oldest is let go",
			                 MAX_SHELVED);
		}
		sbx_shape_copy(&sbx_stint_shape, &record->stints.items[i], SBX_PUSH(shelved));
	}
}

static bool is_worth_keeping(const struct sbx_stint *stint, enum sbx_undo_point choice)
{
	if (choice == SBX_UNDO_POINT_NEW || !sbx_work_any(&stint->work) || !stint->work.tree.before)
		return false;
	return stint->fate == SBX_FATE_PENDING ||
	       (stint->fate == SBX_FATE_KEPT && choice == SBX_UNDO_POINT_OLD);
}

static void drop_settled(struct sbx_record *record, enum sbx_undo_point choice)
{
	size_t kept = 0;

	SBX_EACH(stint, &record->stints) {
		if (is_worth_keeping(stint, choice)) {
			stint->fate = SBX_FATE_PENDING;
			record->stints.items[kept++] = *stint;
		} else {
			sbx_stint_release(stint);
		}
	}
	record->stints.count = kept;
}

/* True if the project is as the last stint left it, so that the new run can carry that on. */
static bool continues(const struct sbx_record *record, const char *tree, const char *git)
{
	const struct sbx_work *last = record->stints.count ? &sbx_record_stint(record)->work : NULL;

	return last && sbx_equal(last->tree.after, tree) &&
	       (!sbx_interval_differs(&last->git) || sbx_equal(last->git.after, git));
}

static void note_secrets(struct sbx_stint *stint, const struct sbx_strings *secrets,
                         const struct sbx_strings *masked)
{
	SBX_AUTO(sbx_strings) all = { 0 };

	sbx_strings_release(&stint->masked);
	sbx_strings_release(&stint->visible);
	sbx_strings_add_all(&stint->masked, masked);
	sbx_strings_sort_unique(&stint->masked);
	sbx_strings_add_all(&all, secrets);
	sbx_strings_sort_unique(&all);

	char **hidden = stint->masked.items;

	SBX_EACH(secret, &all) {
		while (hidden && *hidden && strcmp(*hidden, *secret) < 0)
			hidden++;
		if (!hidden || !sbx_equal(*hidden, *secret))
			sbx_strings_add(&stint->visible, *secret);
	}
}

void begin_stint(struct supervisor *self, const struct sbx_taken *taken,
                 const struct sbx_gitdir *gitdir)
{
	const char *tree = taken->snapshot;
	struct sbx_record *record = &self->record;

	self->timeline.tree = sbx_strdup(tree);
	shelve_undone(self);
	drop_settled(record, self->launch.undo_point);
	if (record->stints.count)
		sbx_strings_addf(
			&self->session.notices,
			"undo still covers earlier changes; 'sandbox restart %s --new-snapshot' accepts them",
			record->name);
	if (!continues(record, tree, gitdir->state))
		SBX_PUSH(&record->stints)->work.tree.before = sbx_strdup(tree);
	note_secrets(sbx_record_stint(record), &taken->hazards.secrets, &gitdir->masked);
}

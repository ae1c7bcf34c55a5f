/*
 * Carries work both ways while the sandbox runs. Whatever both sides then agree on becomes the new
 * base; a conflict stays out of it, and waits for `finish`.
 */
#include "base/path.h"
#include "carry.h"
#include "deliver.h"
#include "filtered.h"
#include "index.h"
#include "journal.h"
#include "session.h"
#include "sow.h"
#include "stash.h"
#include "unsmudged.h"

static bool agrees(const struct state *user, const struct change *change)
{
	const char *value = state_get(user, change->part, change->key);

	if (change->part != PART_STASH)
		return value_same(change->part, value, change->to);

	SBX_AUTO_FREE char *added = stash_without(change->to, change->from);
	SBX_AUTO_FREE char *missing = stash_without(added, value);

	return !missing;
}

/* In `made`, an empty value stands for a deletion. */
static bool was_made(const struct state *made, const struct change *change)
{
	const char *value = state_get(made, change->part, change->key);

	return value && value_same(change->part, *value ? value : NULL, change->to);
}

/*
 * Sorts the sandbox's changes into those that arrived and those where the sides differ. One that
 * the user has built on since it arrived is both, and the next round brings in what the user did.
 */
static void review(const struct intake *intake, const struct changes *carried,
                   const struct state *user, struct changes *settled, struct state *open)
{
	SBX_AUTO(state) made = { 0 };

	SBX_EACH(change, carried)
		state_add(&made, change->part, change->key, change->to ?: "");
	state_sort(&made);
	SBX_EACH(change, &intake->changes) {
		bool is_agreed = agrees(user, change);

		if (is_agreed || was_made(&made, change))
			changes_add(settled, change->part, change->key, change->from, change->to);
		if (!is_agreed)
			state_add(open, change->part, change->key, "");
	}
}

/* A masked entry moves only with HEAD, or the sandbox's next commit would revert the file. */
static void list_incoming(const struct intake *intake, const struct state *user,
                          const struct state *open, const struct state *masked,
                          struct changes *incoming)
{
	bool head_moves = !sbx_equal(state_head_commit(&intake->theirs), state_head_commit(user));
	SBX_AUTO(changes) differences = { 0 };

	state_diff(&intake->theirs, user, &differences);
	SBX_EACH(change, &differences) {
		bool is_file = change->part == PART_INDEX;

		if (change->part == PART_STASH || change->part == PART_TRACKING ||
		    value_same(change->part, change->from, change->to) ||
		    state_get(open, change->part, change->key) ||
		    (is_file && !head_moves && state_get_above(masked, PART_INDEX, change->key)))
			continue;
		changes_add(incoming, change->part, change->key, change->from, change->to);
	}
}

/* What git inside cannot write stays skipped. */
static void skip_unseen(const struct repo *repo, const struct state *masked,
                        struct changes *incoming)
{
	SBX_EACH(change, incoming)
		if (change->part == PART_INDEX && change->to && *change->to == 'H' &&
		    (!repo_shows(repo, change->key) ||
		     state_get_above(masked, PART_INDEX, change->key) ||
		     (change->from && *change->from == 'S')))
			*change->to = 'S';
}

static int save_base_index(const struct repo *repo, const char *bundle,
                           const struct changes *settled, struct sbx_error *err)
{
	SBX_AUTO_FREE char *index = sbx_path_join(bundle, "index");
	SBX_AUTO_FREE char *draft = sbx_path_join(bundle, "index.new");

	if (index_draft(repo, bundle, settled, draft, err) < 0 ||
	    filtered_keep_first_index(repo, bundle, err) < 0)
		return -1;
	return rename(draft, index) < 0 ? sbx_fail_errno(err, "replace %s", index) : 0;
}

static int save_base(const struct repo *repo, const char *bundle, const struct state *old,
                     const struct changes *settled, struct sbx_error *err)
{
	SBX_AUTO_FREE char *path = sbx_path_join(bundle, "base.json");
	SBX_AUTO(state) changed = { 0 };
	SBX_AUTO(state) base = { 0 };

	SBX_EACH(change, settled) {
		state_add(&changed, change->part, change->key, "");
		if (change->to && change->part != PART_INDEX)
			state_add(&base, change->part, change->key, change->to);
	}
	state_sort(&changed);
	SBX_EACH(entry, &old->entries)
		if (entry->part != PART_INDEX && !state_get(&changed, entry->part, entry->key))
			state_add(&base, entry->part, entry->key, entry->value);
	state_sort(&base);
	if (changes_touch(settled, PART_INDEX) && save_base_index(repo, bundle, settled, err) < 0)
		return -1;
	return sbx_stored_save(&stored_base, path, &base, SBX_ATOMIC_ONLY, err);
}

/* What the user stages during the run has not been searched for secrets, so it stays outside. */
static int unstage(const struct repo *repo, const struct state *user, struct changes *incoming,
                   struct sbx_error *err)
{
	SBX_AUTO(changes) staged = { 0 };
	SBX_AUTO(changes) offered = *incoming;
	SBX_AUTO(state) committed = { 0 };

	*incoming = (struct changes){ 0 };
	if (state_read_staged(&staged, repo, user, err) < 0)
		return -1;
	SBX_EACH(change, &staged)
		state_add(&committed, PART_INDEX, change->key, change->from ?: "");
	state_sort(&committed);
	SBX_EACH(change, &offered) {
		const char *value = state_get(&committed, change->part, change->key);
		const char *to = !value || !change->to ? change->to : *value ? value : NULL;

		if (!value_same(change->part, change->from, to))
			changes_add(incoming, change->part, change->key, change->from, to);
	}
	return 0;
}

static int exchange(struct repo *repo, const char *bundle, const struct state *masked,
                    const struct sbx_strings *read_only, struct sbx_error *err)
{
	SBX_AUTO(intake) intake = { .private = -1 };
	SBX_AUTO(state) user = { 0 };
	SBX_AUTO(state) open = { 0 };
	SBX_AUTO(changes) made = { 0 };
	SBX_AUTO(changes) settled = { 0 };
	SBX_AUTO(changes) incoming = { 0 };

	if (intake_read(&intake, repo, bundle, err) < 0)
		return -1;
	if (intake.unfinished)
		return 0;
	if (carry_out(repo, &intake, masked, read_only, CARRY_AGREED, &made, err) < 0)
		return -1;
	if (changes_touch(&made, PART_INDEX))
		unsmudged_tell(repo, &intake);
	if (repo_read_config(repo, err) < 0 || state_read(&user, repo, NULL, err) < 0)
		return -1;
	review(&intake, &made, &user, &settled, &open);
	list_incoming(&intake, &user, &open, masked, &incoming);
	if (incoming.count && (unstage(repo, &user, &incoming, err) < 0 ||
	                       shelf_lend(repo, &user, NULL, bundle, err) < 0 ||
	                       lend_large_files(repo, bundle, err) < 0))
		return -1;
	skip_unseen(repo, masked, &incoming);
	if (deliver(repo, &intake, &incoming, &settled, err) < 0)
		return -1;
	return settled.count ? save_base(repo, bundle, &intake.base, &settled, err) : 0;
}

/* Returns false if a mask may have moved with its folder, to a place that only a walk can tell. */
static bool list_masked(const struct site *site, const struct seed *seed, const char *top,
                        struct state *masked)
{
	SBX_EACH(mask, &seed->masked) {
		SBX_AUTO_FREE char *path = sbx_path_join(site->project, mask->path);
		SBX_AUTO_FREE char *identity = sbx_file_identity(AT_FDCWD, path);

		if (strchr(mask->path, '/') && !sbx_equal(identity, mask->identity))
			return false;
		state_add(masked, PART_INDEX, sbx_path_within(path, top), "");
	}
	state_sort(masked);
	return true;
}

static int sync_checkout(struct site *site, const char *top, struct sbx_error *err)
{
	SBX_AUTO_FREE char *bundle = bundle_path(site, top);
	SBX_AUTO(seed) seed = { 0 };
	SBX_AUTO(state) masked = { 0 };
	SBX_AUTO(repo) repo = { 0 };

	if (seed_load(&seed, bundle, err) < 0)
		return -1;
	if (seed_can_be_steered(&seed) || !list_masked(site, &seed, top, &masked))
		return 0;
	return repo_open(&repo, site, top, seed.identity, err) < 0
	               ? -1
	               : exchange(&repo, bundle, &masked, &seed.read_only, err);
}

int synchronise(struct site *site, SBX_UNUSED const struct sbx_gitdir_request *request,
                struct sbx_carried *reply, struct sbx_error *err)
{
	SBX_AUTO(session) session = { 0 };
	int64_t before;

	site->notices = &reply->notices;
	if (session_join(&session, site, err) < 0 || site_become_owner(site, err) < 0 ||
	    journal_settle(site, &before, err) < 0)
		return -1;
	SBX_EACH(checkout, &session.checkouts)
		if (sbx_path_within(site->project, checkout->top) &&
		    sync_checkout(site, checkout->top, err) < 0)
			return -1;
	return journal_report(site, before, reply, err);
}

#include "rivals.h"

#include "cli/output.h"
#include "control/supervise.h"

#include <poll.h>

#define LOOK_EVERY_MS 200

static const char *group_of(const struct sbx_record *record)
{
	const char *group = NULL;

	SBX_EACH(label, &record->recipe.labels)
		group = sbx_after(*label, SBX_GROUP_LABEL) ?: group;
	return group;
}

static int by_age(const void *a, const void *b)
{
	const struct sbx_record *first = a, *second = b;

	return (first->created_ms > second->created_ms) - (first->created_ms < second->created_ms);
}

/* Oldest first. A damaged one is passed over. */
static int load_copies(struct sbx_records *records, struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) names = { 0 };
	struct sbx_error damaged;

	if (sbx_sandbox_names(&names, err) < 0)
		return -1;
	SBX_EACH(name, &names) {
		struct sbx_record *record = SBX_PUSH(records);

		if (sbx_record_load(*name, record, &damaged) < 0 || !sbx_record_has_copy(record))
			sbx_record_release(&records->items[--records->count]);
	}
	SBX_SORT(records, by_age);
	return 0;
}

static void add_named(const struct sbx_records *copies, const char *word, struct sbx_strings *names)
{
	size_t before = names->count;

	SBX_EACH(record, copies)
		if (sbx_equal(group_of(record), word))
			sbx_strings_add(names, record->name);
	if (names->count == before)
		sbx_strings_add(names, word);
}

static int add_local(const struct sbx_records *copies, struct sbx_strings *names,
                     struct sbx_error *err)
{
	SBX_AUTO_FREE char *here = getcwd(NULL, 0);
	const char *latest = NULL;

	SBX_EACH(record, copies)
		if (sbx_equal(sbx_record_project(record), here))
			latest = group_of(record) ?: latest;
	SBX_EACH(record, copies)
		if (sbx_equal(sbx_record_project(record), here) &&
		    sbx_equal(group_of(record), latest))
			sbx_strings_add(names, record->name);
	if (names->count)
		return 0;
	sbx_fail(err, "no_sandbox", "no sandbox works on a copy of this folder");
	return sbx_hint(err, "start some: sandbox run HARNESS --count 3 --prompt TEXT");
}

int rivals_choose(const struct sbx_strings *words, struct sbx_strings *names, struct sbx_error *err)
{
	SBX_AUTO(sbx_records) copies = { 0 };

	if (load_copies(&copies, err) < 0)
		return -1;
	SBX_EACH(word, words)
		add_named(&copies, *word, names);
	return words->count ? 0 : add_local(&copies, names, err);
}

/* Returns 1, 0 or -1. */
static int is_at_work(const char *name, struct sbx_error *err)
{
	SBX_AUTO(sbx_record) record = { 0 };

	if (sbx_sandbox_inspect(name, &record, err) < 0)
		return -1;
	return record.live && record.job == SBX_JOB_RUNNING;
}

int rivals_await(const struct sbx_strings *names, struct sbx_error *err)
{
	SBX_EACH(name, names) {
		int working = is_at_work(*name, err);

		if (working > 0 && isatty(STDERR_FILENO))
			sbx_line(stderr, SBX_DIM, "Waiting for %s; Ctrl-C leaves it running.",
			         *name);
		for (; working > 0; working = is_at_work(*name, err))
			poll(NULL, 0, LOOK_EVERY_MS);
		if (working < 0)
			return -1;
	}
	return 0;
}

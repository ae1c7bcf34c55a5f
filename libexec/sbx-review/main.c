/*
 * sbx-review - flag the changes that can run code on the host
 * Input:  the sbx_diff that `sbx-snapshot diff` gives.  Output: the same, with flags.
 * Trust:  a sandbox chose every name and byte. Only the store is read, never the project.
 */
#include "review.h"

#include "base/path.h"
#include "base/sorted.h"
#include "base/text.h"
#include "store/content.h"

#define REASON_MAX_BYTES 300
#define MAX_FLAGS 50
#define EXECUTABLE (S_IXUSR | S_IXGRP | S_IXOTH)

struct review {
	const struct sbx_diff *diff;
	const struct sbx_store *store;
	struct rules rules;
	struct sbx_globs *policy;
	struct sbx_strings run_files; /* sorted: what lifecycle scripts name */
};

/* Keeps the gravest first, so that a flood of small flags cannot push one out. */
void flag(const struct subject *subject, const char *kind, enum sbx_severity severity,
          const char *reason, ...)
{
	__auto_type flags = &subject->change->flags;
	va_list arguments;

	va_start(arguments, reason);
	SBX_AUTO_FREE char *text = sbx_vformat(reason, arguments);
	va_end(arguments);

	struct sbx_flag *place = SBX_PUSH(flags);

	for (; place > flags->items && place[-1].severity < severity; place--)
		*place = place[-1];
	*place = (struct sbx_flag){ sbx_strdup(kind), severity,
		                    sbx_format("%.*s%s", REASON_MAX_BYTES, text,
		                               strlen(text) > REASON_MAX_BYTES ? " [cut short]"
		                                                               : "") };
	if (flags->count > MAX_FLAGS)
		sbx_flag_release(&flags->items[--flags->count]);
}

int read_text(const struct subject *subject, const struct sbx_entry *side, struct sbx_buffer *text,
              struct sbx_error *err)
{
	if (subject->change->secret || !S_ISREG(side->mode) ||
	    (side->mode & (SBX_UNCOVERED | SBX_IN_PIECES)))
		return 0;
	if (sbx_content_read(subject->store, side, text, err) < 0)
		return -1;
	if (sbx_after(text->data, SBX_BYTE_ORDER_MARK))
		sbx_buffer_consume(text, strlen(SBX_BYTE_ORDER_MARK));
	return strlen(text->data) == text->length;
}

/* A ".." after a name may step out of another link, so only those that come first are trusted. */
static bool stays_inside(const char *project, const char *path, const char *target)
{
	const char *relative = *target == '/' ? sbx_path_within(target, project) : target;
	SBX_AUTO(sbx_strings) parts = { 0 };
	size_t above = 0;

	for (; *target != '/' && (path = strchr(path, '/')); path++)
		above++;
	sbx_strings_split(&parts, relative, '/');
	SBX_EACH(part, &parts) {
		if (sbx_equal(*part, "..") && above-- == 0)
			return false;
		if (sbx_path_is_plain(*part))
			above = 0;
	}
	return relative != NULL;
}

static bool names_git_folder(const char *target)
{
	SBX_AUTO_FREE char *padded = sbx_format("/%s/", target);

	return strcasestr(padded, "/.git/");
}

static int review_link(const struct review *review, const struct subject *subject,
                       struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) target = { 0 };

	if (sbx_content_read(subject->store, subject->newer, &target, err) < 0)
		return -1;
	if (!stays_inside(review->diff->project, subject->change->path, target.data))
		flag(subject, "symlink", SBX_SEVERITY_CRITICAL, "can lead out of the project: %s",
		     target.data);
	else if (names_git_folder(target.data))
		flag(subject, "symlink", SBX_SEVERITY_CRITICAL, "leads into a git directory: %s",
		     target.data);
	else
		flag(subject, "symlink", SBX_SEVERITY_INFO, "leads to %s", target.data);
	return 0;
}

static void review_mode(const struct subject *subject)
{
	uint32_t older = subject->older->mode, newer = subject->newer->mode;
	uint32_t gained = newer & ~(S_ISREG(older) ? older : 0);

	if ((newer & ~older & SBX_REPOSITORY))
		flag(subject, "nested-repo", SBX_SEVERITY_CRITICAL,
		     "a new repository, whose configuration git would obey");
	else if (!older && S_ISDIR(newer) &&
	         sbx_after(sbx_path_name(subject->change->path), SBX_QUARANTINED))
		flag(subject, "nested-repo", SBX_SEVERITY_HIGH,
		     "named as a quarantined repository, so its files are not shown");
	else if ((newer & SBX_REPOSITORY) && (!S_ISDIR(newer) || (newer & SBX_UNCOVERED)))
		flag(subject, "git-control", SBX_SEVERITY_CRITICAL,
		     "decides which repository git uses here");
	if (S_ISREG(newer) && (gained & (S_ISUID | S_ISGID)))
		flag(subject, "executable", SBX_SEVERITY_CRITICAL,
		     "now runs with its owner's or group's rights");
	else if (S_ISREG(newer) && (gained & EXECUTABLE) &&
	         !(S_ISREG(older) && (older & EXECUTABLE)))
		flag(subject, "executable", SBX_SEVERITY_HIGH,
		     older ? "is now executable" : "a new executable");
	else if (S_ISREG(newer) && (newer & EXECUTABLE))
		flag(subject, "executable", SBX_SEVERITY_MEDIUM, "an executable that has changed");
	if (newer & SBX_SECRET_LIKE)
		flag(subject, "secret-file", SBX_SEVERITY_MEDIUM,
		     "has the name or the content of a secret");
	if (newer & SBX_GENERATED)
		flag(subject, "dependencies", SBX_SEVERITY_MEDIUM,
		     "holds installed or built code, which is not shown file by file");
	else if (newer & SBX_UNCOVERED)
		flag(subject, "uncovered", S_ISDIR(newer) ? SBX_SEVERITY_HIGH : SBX_SEVERITY_MEDIUM,
		     "too large, too deep or not readable, so its content was not reviewed");
}

/* Claude Code keeps whole checkouts in its folder. Their files are none of its settings. */
static const char *path_in_checkout(const char *path)
{
	const char *slash = strchr(sbx_after(path, ".claude/worktrees/") ?: "", '/');

	return slash ? slash + 1 : path;
}

static void review_by_policy(const struct review *review, const struct subject *subject)
{
	const struct sbx_change *change = subject->change;
	int match = sbx_globs_match(review->policy, path_in_checkout(change->path));

	if (match >= 0 &&
	    (!change->flags.count || change->flags.items->severity < SBX_SEVERITY_HIGH))
		flag(subject, "sensitive-pattern", SBX_SEVERITY_HIGH,
		     "matches %s in workspace.review", review->diff->review.items[match]);
}

static int review_change(void *context, struct sbx_change *change,
                         const struct sbx_difference *difference, struct sbx_error *err)
{
	const struct review *review = context;
	struct subject subject = { review->store, &review->rules, change, difference->older,
		                   difference->newer };

	review_mode(&subject);
	if (S_ISLNK(subject.newer->mode) && review_link(review, &subject, err) < 0)
		return -1;
	if (subject.newer->mode && !sbx_entry_is_tree(subject.newer)) {
		if (rules_apply(&subject, err) < 0 || package_review(&subject, err) < 0)
			return -1;
		if (sbx_sorted_has(&review->run_files, change->path))
			flag(&subject, "package-scripts", SBX_SEVERITY_HIGH,
			     "a script in package.json that runs unasked names it");
	}
	review_by_policy(review, &subject);
	return 0;
}

static int list_run_files(void *context, const struct sbx_difference *difference,
                          struct sbx_error *err)
{
	struct review *review = context;

	if (!sbx_entry_is_tree(difference->newer) || (difference->newer->mode & SBX_GENERATED))
		return SBX_COMPARE_SKIP;
	return package_list_run_files(review->store, &review->rules, difference, &review->run_files,
	                              err);
}

static int compare_changes(const void *first, const void *second)
{
	const struct sbx_change *a = first, *b = second;

	return strcmp(a->path, b->path) ?: a->folder - b->folder;
}

/* The caller may have left changes out, or put them in another order. */
static int hand_over_flags(struct sbx_changes *flagged, struct sbx_changes *changes,
                           struct sbx_error *err)
{
	SBX_SORT(flagged, compare_changes);
	SBX_EACH(change, changes) {
		const struct sbx_change *found = SBX_SEARCH(flagged, change, compare_changes);

		if (!found)
			return sbx_fail(err, "bad_value",
			                "changes: %s is the same in both snapshots", change->path);
		SBX_EACH(stale, &change->flags)
			sbx_flag_release(stale);
		change->flags.count = 0;
		SBX_EACH(given, &found->flags)
			sbx_shape_copy(&sbx_flag_shape, given, SBX_PUSH(&change->flags));
	}
	return 0;
}

static void review_release(struct review *review)
{
	rules_release(&review->rules);
	sbx_globs_free(review->policy);
	sbx_strings_release(&review->run_files);
}

static int run(const void *request, void *reply, struct sbx_error *err)
{
	struct sbx_diff *diff = reply;
	SBX_AUTO(sbx_store) store = { 0 };
	SBX_AUTO(sbx_span) span = { 0 };
	SBX_AUTO(sbx_diff) flagged = { 0 };

	sbx_shape_copy(&sbx_diff_shape, request, diff);

	SBX_AUTO(review) review = { diff, &store, .policy = sbx_globs_new(&diff->review) };
	struct sbx_difference whole = { "", &span.from.root, &span.to.root };

	if (rules_load(&review.rules, err) < 0 ||
	    sbx_store_open_to_read(&store, diff->store, err) < 0 ||
	    sbx_span_read(&span, &store, diff->from, diff->to, err) < 0 ||
	    sbx_compare(&store, &whole, list_run_files, &review, err) < 0)
		return -1;
	sbx_strings_sort_unique(&review.run_files);
	if (sbx_span_list(&span, &flagged.changes, review_change, &review, err) < 0)
		return -1;
	return hand_over_flags(&flagged.changes, &diff->changes, err);
}

int main(int argc, char **argv)
{
	static const struct sbx_verb verbs[] = { { &sbx_review, run }, { 0 } };

	return sbx_stage_main(argc, argv, verbs);
}

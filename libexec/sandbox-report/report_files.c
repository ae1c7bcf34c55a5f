/* The changed files: first those that are flagged, and then all with their patches. */
#include "report.h"

#define MAX_FLAGGED 200
#define MAX_FILES 1000
#define MAX_REMARKS 50
#define PATCH_MAX_LINES 1500
/* Of HTML. */
#define PATCH_MAX_BYTES (256 * SBX_KIB)
#define PATCHES_MAX_BYTES (3 * SBX_MIB)
/* A patch starts unfolded if it is this short, and is flagged or one of so few. */
#define OPEN_MAX_LINES 150
#define OPEN_MAX_FILES 20

struct listed {
	const struct sbx_change *change;
	size_t id; /* the same in both sections */
};

struct listing {
	SBX_LIST(struct listed);
};

static void listing_release(struct listing *listing)
{
	free(listing->items);
}

/* Adds a part's files, the gravest first. `ids` counts the changes of the parts before it. */
static void list_part(struct listing *listing, const struct sbx_reviewed_stint *part,
                      enum sbx_severity least, size_t *ids)
{
	const struct sbx_changes *changes = &part->changes;

	for (int severity = SBX_SEVERITY_CRITICAL; severity >= (int)least; severity--)
		SBX_EACH(change, changes)
			if ((int)sbx_change_severity(change) == severity &&
			    !sbx_change_is_implied(change, changes))
				*SBX_PUSH(listing) =
					(struct listed){ change, *ids + (change - changes->items) };
	*ids += changes->count;
}

void put_change_kind(struct page *page, enum sbx_change_kind kind)
{
	static const char *const marks[] = {
		[SBX_CHANGE_ADDED] = "<abbr class=added title=added>A</abbr>",
		[SBX_CHANGE_MODIFIED] = "<abbr class=modified title=modified>M</abbr>",
		[SBX_CHANGE_DELETED] = "<abbr class=deleted title=deleted>D</abbr>",
	};

	sbx_buffer_add_text(&page->html, marks[kind]);
}

void put_line_counts(struct page *page, int64_t added, int64_t deleted)
{
	if (added)
		put(page, "<span class=good>+%'zu</span> ", (size_t)added);
	if (deleted)
		put(page, "<span class=bad>−%'zu</span>", (size_t)deleted);
}

static void put_severity(struct page *page, enum sbx_severity severity)
{
	put(page, "<span class=\"tag %s\">%s</span>", sbx_severity_names[severity],
	    sbx_severity_names[severity]);
}

static void put_flagged_file(struct page *page, const struct listed *file,
                             const struct sbx_reviewed *review)
{
	const struct sbx_change *change = file->change;

	put(page, "<li>");
	put_severity(page, sbx_change_severity(change));
	put(page, "<div><a href=#file-%zu><code>%s</code></a>", file->id, change->path);
	if (sbx_strings_has(&review->set_aside, change->path))
		put(page, " <span class=tag>set aside</span>");
	SBX_EACH(flag, &change->flags) {
		/* A reason may quote a line. */
		bool may_quote = secrets_are_in(&page->secrets, change) &&
		                 !sbx_equal(flag->kind, "secret-file");

		put(page, "<p>%s</p>", may_quote ? flag->kind : flag->reason);
	}
	put(page, "</div></li>\n");
}

void put_flagged(struct page *page, const struct report *report)
{
	SBX_AUTO(listing) listing = { 0 };
	size_t ids = 0;

	SBX_EACH(part, &report->review.stints)
		list_part(&listing, part, SBX_SEVERITY_MEDIUM, &ids);
	if (!listing.count)
		return;

	size_t shown = SBX_MIN(listing.count, MAX_FLAGGED);

	put(page, "<section id=flagged><h2>Flagged files<small>check these before you run "
	          "anything</small></h2>\n<ul class=\"card findings\">\n");
	for (size_t i = 0; i < shown; i++)
		put_flagged_file(page, &listing.items[i], &report->review);
	put(page, "</ul>\n");
	put_omitted(page, listing.count - shown, "flagged file", "review");
	put(page, "</section>\n");
}

struct line_numbers {
	size_t older, newer;
	bool in_hunk;
};

static void put_code_line(struct page *page, char *line, struct line_numbers *numbers)
{
	size_t length = strlen(line);
	bool has_return = length > 1 && line[length - 1] == '\r';

	line[length - has_return] = '\0';
	if (*line == '+')
		put(page, "<p class=add><i></i><i>%zu</i>", numbers->newer++);
	else if (*line == '-')
		put(page, "<p class=cut><i>%zu</i><i></i>", numbers->older++);
	else
		put(page, "<p><i>%zu</i><i>%zu</i>", numbers->older++, numbers->newer++);
	put(page, has_return ? "<code class=cr>%s</code>\n" : "<code>%s</code>\n", line + 1);
}

static bool is_plain_heading(const char *line)
{
	return sbx_after(line, "diff ") || sbx_after(line, "--- ") || sbx_after(line, "+++ ") ||
	       sbx_equal(line, "new file mode 100644") || sbx_after(line, "deleted file mode ");
}

static void put_patch_line(struct page *page, char *line, struct line_numbers *numbers)
{
	if (sbx_after(line, "@@ -") && strchr(line, '+'))
		*numbers = (struct line_numbers){ strtoul(line + strlen("@@ -"), NULL, 10),
			                          strtoul(strchr(line, '+'), NULL, 10), true };
	else if (sbx_after(line, "diff "))
		numbers->in_hunk = false;
	if (numbers->in_hunk && strchr("+- ", *line))
		put_code_line(page, line, numbers);
	else if (!is_plain_heading(line))
		put(page, "<p class=hunk>%s\n", line);
}

/* It stops once the page has grown to `end_bytes`. */
static void put_patch(struct page *page, const char *patch, size_t end_bytes)
{
	struct line_numbers numbers = { 0 };
	size_t shown = 0, left_out = 0;

	put(page, "<div class=patch>");
	for (size_t length; *patch; patch += length + (patch[length] == '\n')) {
		length = strcspn(patch, "\n");
		if (shown == PATCH_MAX_LINES || page->html.length >= end_bytes) {
			left_out++;
		} else if (length) {
			SBX_AUTO_FREE char *line = sbx_strndup(patch, length);

			put_patch_line(page, line, &numbers);
			shown++;
		}
	}
	put(page, "</div>");
	put_omitted(page, left_out, "line", "review --diff");
}

static const char *why_no_patch(const struct page *page, const struct sbx_change *change)
{
	if (secrets_are_in(&page->secrets, change))
		return "The content is left out, as it may be secret.";
	if (change->uncovered)
		return "No snapshot holds the content.";
	return change->patch ? NULL : "There are no lines to show.";
}

static void put_file(struct page *page, const struct listed *file, const struct sbx_totals *totals,
                     size_t end_bytes)
{
	const struct sbx_change *change = file->change;
	const char *excuse = why_no_patch(page, change);
	bool is_open =
		change->added_lines + change->deleted_lines <= OPEN_MAX_LINES &&
		(sbx_change_severity(change) > SBX_SEVERITY_INFO ? totals->flagged
	                                                         : totals->files) <= OPEN_MAX_FILES;

	put(page, "<details class=file id=file-%zu%s><summary>", file->id, is_open ? " open" : "");
	put_change_kind(page, change->kind);
	put(page, "<code>%s%s</code>", change->path, change->folder ? "/" : "");
	if (sbx_change_severity(change) > SBX_SEVERITY_INFO)
		put_severity(page, sbx_change_severity(change));
	put(page, "<small>");
	put_line_counts(page, change->added_lines, change->deleted_lines);
	put(page, "</small></summary>\n");
	if (excuse)
		put(page, "<p class=note>%s</p>", excuse);
	else
		put_patch(page, change->patch,
		          SBX_MIN(page->html.length + PATCH_MAX_BYTES, end_bytes));
	put(page, "</details>\n");
}

static void put_remarks(struct page *page, const char *lead, const struct sbx_strings *remarks)
{
	size_t shown = SBX_MIN(remarks->count, MAX_REMARKS);

	for (size_t i = 0; i < shown; i++)
		put(page, "<p class=note>%s%s</p>\n", lead, remarks->items[i]);
	put_omitted(page, remarks->count - shown, "remark", "review");
}

static void put_moves(struct page *page, const struct sbx_carried *git)
{
	size_t shown = SBX_MIN(git->moves.count, MAX_REMARKS);

	for (const struct sbx_ref_move *move = git->moves.items;
	     shown && move < git->moves.items + shown; move++) {
		put(page, "<p class=note><code>%s</code>: ",
		    sbx_after(move->ref, "refs/heads/") ?: move->ref);
		if (move->to && move->commits)
			put_count(page, move->commits, "new commit");
		else
			put(page, "%s", !move->to ? "deleted" : move->from ? "moved" : "created");
		put(page, "</p>\n");
	}
	put_omitted(page, git->moves.count - shown, "ref", "review");
	put_remarks(page, "", &git->notices);
}

static void put_part_heading(struct page *page, const struct report *report,
                             const struct sbx_reviewed_stint *part)
{
	bool is_first = part == report->review.stints.items;

	if (part->fate == SBX_FATE_UNDONE)
		put(page, "<h3>Undone since</h3>\n");
	else if (report->pull.sandbox && report->review.stints.count > 1)
		put(page,
		    is_first ? "<h3>Applied to the project</h3>\n" : "<h3>Only in the copy</h3>\n");
	else if (!is_first)
		put(page, "<h3>After the user’s own edits</h3>\n");
	if (!part->snapshot && sbx_record_is_live_mount(&report->record))
		put(page,
		    "<p class=note>No snapshot was taken, so changed files cannot be listed.</p>\n");
	else if (!part->changes.count)
		put(page, "<p class=note>No file changed.</p>\n");
	put_moves(page, &part->git);
}

static void put_offer(struct page *page, const struct sbx_offer *offer)
{
	if (offer->history.head_commits) {
		put(page, "<p class=note>The copy has ");
		put_count(page, offer->history.head_commits, "new commit");
		put(page, ".</p>\n");
	}
	put_remarks(page, "Stays in the copy: ", &offer->stranded);
}

void put_changes(struct page *page, const struct report *report)
{
	size_t ids = 0, room = MAX_FILES, end_bytes = page->html.length + PATCHES_MAX_BYTES;

	put(page, "<section id=changes><h2>Changes</h2>\n");
	put_offer(page, &report->pull.offer);
	SBX_EACH(part, &report->review.stints) {
		SBX_AUTO(listing) listing = { 0 };

		list_part(&listing, part, SBX_SEVERITY_INFO, &ids);
		put_part_heading(page, report, part);

		size_t shown = SBX_MIN(listing.count, room);

		put(page, "<div class=card>");
		for (size_t i = 0; i < shown; i++)
			put_file(page, &listing.items[i], &report->totals, end_bytes);
		put(page, "</div>\n");
		put_omitted(page, listing.count - shown, "file", "review");
		room -= shown;
	}
	put(page, "</section>\n");
}

#include "scan.h"

static int compare_files(const void *first, const void *second)
{
	const struct stamp *a = &(*(struct node *const *)first)->facts.stamp;
	const struct stamp *b = &(*(struct node *const *)second)->facts.stamp;

	if (a->device != b->device)
		return a->device < b->device ? -1 : 1;
	return (a->inode > b->inode) - (a->inode < b->inode);
}

static void examine_names(struct node **names, size_t count)
{
	uint32_t flags = 0;

	for (size_t i = 0; i < count; i++) {
		flags |= names[i]->facts.flags & NODE_SECRET;
		if (names[i]->facts.stamp.links > count)
			flags |= NODE_LINKED_OUTSIDE;
	}
	for (size_t i = 0; i < count; i++)
		names[i]->facts.flags |= flags;
}

void links_examine(struct scan *scan)
{
	struct nodes files = { 0 };

	for (struct node *node = &scan->root; node; node = node_next(node))
		if (node_is(node, S_IFREG) && node->facts.stamp.links > 1)
			*SBX_PUSH(&files) = node;
	SBX_SORT(&files, compare_files);
	for (size_t first = 0, end = 0; first < files.count; first = end) {
		while (end < files.count &&
		       compare_files(&files.items[first], &files.items[end]) == 0)
			end++;
		examine_names(&files.items[first], end - first);
	}
	free(files.items);
}

static void add(struct sbx_strings *paths, const struct node *node)
{
	char *path = node_path(node);

	*SBX_PUSH(paths) = path;
}

static bool is_endpoint(mode_t mode)
{
	return S_ISSOCK(mode) || S_ISFIFO(mode) || S_ISCHR(mode) || S_ISBLK(mode);
}

static bool is_set_id(mode_t mode)
{
	return S_ISREG(mode) && ((mode & S_ISUID) || ((mode & S_ISGID) && (mode & S_IXGRP)));
}

/* A folder with something unmasked in it cannot be one mask. */
static bool is_all_secret(const struct node *node)
{
	SBX_EACH(child, node)
		if (!is_all_secret(child) && !node_is(child, S_IFLNK))
			return false;
	return node->facts.flags & NODE_SECRET;
}

struct report {
	struct sbx_taken *taken;
	const struct node *holding; /* the outermost generated or git folder that we are in */
	const struct node *linked;  /* the last such folder that was reported */
	bool in_secret, in_uncovered;
};

static void report_links(struct report *report, const struct node *node)
{
	struct sbx_hazards *hazards = &report->taken->hazards;

	if (!report->holding)
		add(&hazards->linked_files, node);
	else if (report->linked != report->holding)
		add(&hazards->linked_folders, report->linked = report->holding);
}

static void report_below(struct report *report, const struct node *folder);

static void report_node(struct report *report, const struct node *node)
{
	struct sbx_hazards *hazards = &report->taken->hazards;
	const struct facts *facts = &node->facts;
	struct report inner = *report;

	/* Nobody knows what a sealed folder holds, so it is hidden like a secret. */
	if (!report->in_secret && !node_is(node, S_IFLNK) &&
	    ((facts->flags & NODE_SEALED) ||
	     ((facts->flags & NODE_SECRET) && is_all_secret(node)))) {
		add(&hazards->secrets, node);
		inner.in_secret = true;
	}
	if (!report->in_uncovered && (facts->marks & SBX_UNCOVERED) && report->taken->snapshot) {
		add(&report->taken->uncovered, node);
		inner.in_uncovered = true;
	}
	if (is_endpoint(facts->stamp.mode))
		add(&hazards->endpoints, node);
	if (is_set_id(facts->stamp.mode))
		add(&hazards->set_id_files, node);
	if (facts->flags & NODE_LINKED_OUTSIDE)
		report_links(report, node);
	if (facts->marks & SBX_REPOSITORY)
		add(&hazards->repositories, node);
	if (facts->flags & NODE_TOO_DEEP)
		add(&hazards->too_deep, node);
	if (!node->count)
		return;
	if (!inner.holding && ((facts->marks & SBX_GENERATED) || is_git_entry(node)))
		inner.holding = node;
	report_below(&inner, node);
	report->linked = inner.linked;
}

static void report_below(struct report *report, const struct node *folder)
{
	SBX_EACH(node, folder)
		if (!(node->facts.flags & NODE_GONE))
			report_node(report, node);
}

/* The walk leaves out the top .git, where git's file monitor keeps a socket. */
static void report_git_endpoints(const struct scan *scan, struct sbx_strings *endpoints)
{
	SBX_AUTO_FD int git = sbx_open_beneath(scan->project, ".git", O_PATH | O_DIRECTORY, 0);
	SBX_AUTO(sbx_strings) names = { 0 };
	struct sbx_error ignored;
	struct stat status;

	if (git < 0 || sbx_folder_list(git, ".", &names, &ignored) < 0)
		return;
	SBX_EACH(name, &names)
		if (fstatat(git, *name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
		    is_endpoint(status.st_mode))
			sbx_strings_addf(endpoints, ".git/%s", *name);
}

/* The other names in the folders on the way were listed only to tell what those folders are. */
static void keep_to_within(struct scan *scan)
{
	for (struct node *node = node_next(&scan->root); node; node = node_next(node)) {
		node->facts.flags &= ~NODE_SEALED;
		if (!node_is(node, S_IFDIR) && !within_covers(scan, node))
			node->facts.flags &= ~(NODE_SECRET | NODE_LINKED_OUTSIDE);
		else if ((node->facts.flags & NODE_SECRET) && !within_tells_secret(scan, node))
			node->facts.flags &= ~NODE_SECRET;
	}
}

void hazards_report(struct scan *scan, struct sbx_taken *taken)
{
	struct report report = { taken };

	if (scan->request->within.count)
		keep_to_within(scan);
	report_below(&report, &scan->root);
	if (!scan->request->holder && !scan->request->within.count)
		report_git_endpoints(scan, &taken->hazards.endpoints);
}

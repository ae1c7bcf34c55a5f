/*
 * Walking a tree again that is still in memory. Only folders in which something has happened are
 * read. Each watch fires once and is renewed by the next reading, so a build causes no flood. The
 * kernel queues an event before the call that caused it returns, so none can be on its way.
 */
#include "scan.h"

#include "workspace/inotify.h"

#define CHANGES (IN_CREATE | IN_DELETE | IN_MOVE | IN_MODIFY | IN_CLOSE_WRITE | IN_ATTRIB)

static int compare_watches(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

void watches_add(struct watches *watches, struct node *folder, int fd)
{
	folder->watch = sbx_inotify_watch(watches->inotify, fd, CHANGES | IN_ONESHOT);
	if (folder->watch < 0)
		watches->exhausted = true;
}

static void note_fired(void *context, const struct inotify_event *event)
{
	struct watches *watches = context;

	*SBX_PUSH(&watches->fired) = event->wd;
}

bool watches_drain(struct watches *watches)
{
	enum sbx_inotify_news news;

	/* The few that there are do more good in sbx-watchd. */
	if (watches->exhausted)
		sbx_close(&watches->inotify);
	watches->lost_track |= watches->inotify < 0;
	while ((news = sbx_inotify_read(watches->inotify, note_fired, watches)))
		watches->lost_track |= news == SBX_INOTIFY_OVERFLOW;
	SBX_SORT(&watches->fired, compare_watches);
	return watches->lost_track || watches->fired.count;
}

void watches_forget(struct watches *watches)
{
	watches->fired.count = 0;
	watches->lost_track = false;
}

bool watches_vouch_for(const struct watches *watches, const struct node *folder)
{
	return folder->watch && !watches->lost_track &&
	       !SBX_SEARCH(&watches->fired, &folder->watch, compare_watches);
}

static bool is_same_folder(const struct node *now, const struct node *old)
{
	const struct stamp *a = &now->facts.stamp, *b = &old->facts.stamp;

	return node_is(now, S_IFDIR) && node_is(old, S_IFDIR) && a->device == b->device &&
	       a->inode == b->inode && a->born_ns == b->born_ns;
}

static void take_over_children(struct node *folder, struct node *old)
{
	folder->facts.flags |= old->facts.flags & NODE_SOURCE;
	folder->items = SBX_TAKE(old->items);
	folder->names = SBX_TAKE(old->names);
	folder->count = old->count;
	old->count = 0;
	SBX_EACH(child, folder)
		child->parent = folder;
}

static bool is_linked(const struct node *node)
{
	return !node_is(node, S_IFDIR) && node->facts.stamp.links > 1;
}

static bool holds_link(const struct node *node)
{
	for (size_t i = 0; i < node->count && !node->is_settled; i++)
		if (holds_link(&node->items[i]))
			return true;
	return is_linked(node);
}

static bool is_as_before(const struct node *now, const struct node *before)
{
	return now && before && !(before->facts.flags & (NODE_RACY | NODE_SEALED | NODE_GONE)) &&
	       !memcmp(&now->facts.stamp, &before->facts.stamp, sizeof(struct stamp));
}

static void inherit(struct node *node, struct node *before)
{
	node->naming = before->naming;
	if (is_as_before(node, before)) {
		node->facts = before->facts;
		node->watch = before->watch;
		node->listed_marks = before->listed_marks;
	}
	if (is_same_folder(node, before))
		take_over_children(node, before);
}

/* A write shows only in the folder of the name that it went through, which may be gone by now. */
void again_inherit(struct watches *watches, struct node *folder, struct node *old)
{
	SBX_EACH(child, folder) {
		struct node *before = node_child(old, child->name);

		if (is_linked(child) && !is_as_before(child, before))
			watches->saw_link = true;
		if (before)
			inherit(child, before);
	}
	SBX_EACH(before, old)
		if (holds_link(before) && !is_as_before(node_child(folder, before->name), before))
			watches->saw_link = true;
}

bool again_mark_stale(struct node *node)
{
	bool is_stale = node->is_stale || node->facts.marks != node->listed_marks;

	for (size_t i = 0; i < node->count && !node->is_settled; i++)
		is_stale |= again_mark_stale(&node->items[i]);
	node->listed_marks = node->facts.marks;
	return node->is_stale = is_stale;
}

/* True if it bears on nothing elsewhere, as a link with a secret's name does, nor that on it. */
static bool stands_alone(const struct node *node)
{
	return !(node->facts.flags & ~(NODE_STORED | NODE_SEARCHED | NODE_IN_GENERATED)) &&
	       !node->naming.matches && !node->secret && !is_linked(node);
}

bool again_settle(struct node *node)
{
	bool is_settled = true;

	node->is_stale = false;
	for (size_t i = 0; i < node->count && !node->is_settled; i++)
		is_settled &= again_settle(&node->items[i]);
	node->is_settled = is_settled && node->parent && stands_alone(node);
	return node->is_settled;
}

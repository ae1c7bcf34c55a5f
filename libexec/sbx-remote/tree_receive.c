/*
 * The receiver's side of tree.h. The sender chose every name and byte. Each name is a single one in
 * a folder that is open, no link is followed, and no file that exists is written to.
 */
#include "tree.h"

#include "base/file.h"
#include "base/path.h"

#include <limits.h>

struct arrival {
	struct link *link;
	int at;
	const char *name;
	struct entry entry;
	int depth;
};

static int set_attributes(const struct arrival *arrival, int fd, struct sbx_error *err)
{
	const struct entry *entry = &arrival->entry;
	const struct timespec times[] = {
		{ .tv_nsec = UTIME_OMIT }, { entry->modified_seconds, entry->modified_nanoseconds }
	};
	mode_t allowed = S_ISDIR(entry->mode) ? ALLPERMS : ALLPERMS & ~(S_ISUID | S_ISGID);

	if (fchmod(fd, entry->mode & allowed) < 0 || futimens(fd, times) < 0)
		return sbx_fail_errno(err, "write %s", arrival->name);
	return 0;
}

static int receive_file(const struct arrival *arrival, struct sbx_error *err)
{
	SBX_AUTO_FD int file =
		openat(arrival->at, arrival->name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	if (file < 0)
		return sbx_fail_errno(err, "create %s", arrival->name);
	for (struct frame frame; link_receive(arrival->link, &frame, err) == 0;) {
		if (frame.kind == FRAME_END)
			return set_attributes(arrival, file, err);
		if (frame.kind != FRAME_BYTES)
			return link_fail_garbled(arrival->link, err);
		if (sbx_write_all(file, frame.bytes, frame.length) < 0)
			return sbx_fail_errno(err, "write %s", arrival->name);
	}
	return -1;
}

static int receive_link(const struct arrival *arrival, struct sbx_error *err)
{
	struct frame frame;

	if (link_receive(arrival->link, &frame, err) < 0)
		return -1;

	SBX_AUTO_FREE char *text = sbx_strndup(frame.bytes, SBX_MIN(frame.length, PATH_MAX));

	if (frame.kind == FRAME_BYTES && symlinkat(text, arrival->at, arrival->name) < 0)
		return sbx_fail_errno(err, "create %s", arrival->name);
	if (link_receive(arrival->link, &frame, err) < 0)
		return -1;
	return frame.kind == FRAME_END ? 0 : link_fail_garbled(arrival->link, err);
}

static int remove_others(int folder, const struct frame *frame, struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) present = { 0 };
	const char *name = frame->bytes, *end = name + frame->length, *nul;

	if (sbx_folder_list(folder, ".", &present, err) < 0)
		return -1;
	/* Both lists are sorted. */
	SBX_EACH(ours, &present) {
		int order = 1;

		while ((nul = memchr(name, '\0', end - name)) && (order = strcmp(name, *ours)) < 0)
			name = nul + 1;
		if (order && sbx_tree_remove(folder, *ours, err) < 0)
			return -1;
	}
	return 0;
}

static int receive_entry(struct arrival *arrival, const struct frame *frame, struct sbx_error *err);

static int receive_child(const struct arrival *parent, int folder, const struct frame *frame,
                         struct sbx_error *err)
{
	if (frame->kind != FRAME_ENTRY || frame->length <= sizeof(struct entry) ||
	    frame->length > sizeof(struct entry) + NAME_MAX || parent->depth >= TREE_MAX_DEPTH)
		return link_fail_garbled(parent->link, err);

	SBX_AUTO_FREE char *name = sbx_strndup(frame->bytes + sizeof(struct entry),
	                                       frame->length - sizeof(struct entry));
	struct arrival child = { parent->link, folder, name, .depth = parent->depth + 1 };

	if (!sbx_path_is_plain(name) || strchr(name, '/'))
		return link_fail_garbled(parent->link, err);
	return receive_entry(&child, frame, err);
}

static int receive_folder(const struct arrival *arrival, struct sbx_error *err)
{
	SBX_AUTO(opened) folder = { .fd = -1 };

	if ((mkdirat(arrival->at, arrival->name, 0700) < 0 && errno != EEXIST) ||
	    opened_open(&folder, arrival->at, arrival->name) < 0 || fchmod(folder.fd, 0700) < 0)
		return sbx_fail_errno(err, "create %s", arrival->name);
	folder.is_forced = false;
	for (struct frame frame; link_receive(arrival->link, &frame, err) == 0;) {
		if (frame.kind == FRAME_END)
			return set_attributes(arrival, folder.fd, err);
		if ((frame.kind == FRAME_NAMES
		             ? remove_others(folder.fd, &frame, err)
		             : receive_child(arrival, folder.fd, &frame, err)) < 0)
			return -1;
	}
	return -1;
}

static int receive_entry(struct arrival *arrival, const struct frame *frame, struct sbx_error *err)
{
	struct stat old;

	memcpy(&arrival->entry, frame->bytes, sizeof(arrival->entry));

	mode_t mode = arrival->entry.mode;

	if (!S_ISDIR(mode) && !S_ISREG(mode) && !S_ISLNK(mode))
		return link_fail_garbled(arrival->link, err);
	if (fstatat(arrival->at, arrival->name, &old, AT_SYMLINK_NOFOLLOW) == 0 &&
	    !(S_ISDIR(mode) && S_ISDIR(old.st_mode)) &&
	    sbx_tree_remove(arrival->at, arrival->name, err) < 0)
		return -1;
	if (S_ISDIR(mode))
		return receive_folder(arrival, err);
	return (S_ISREG(mode) ? receive_file : receive_link)(arrival, err);
}

/* The top of a part is a mount point inside, so it never comes back as anything but a folder. */
static int receive_part(const struct trees *trees, struct link *link, const struct frame *frame,
                        struct sbx_error *err)
{
	struct entry entry;

	if (frame->kind != FRAME_ENTRY || frame->length < sizeof(entry) ||
	    frame->id >= trees->count)
		return link_fail_garbled(link, err);

	const struct part *part = &trees->items[frame->id];
	SBX_AUTO_FREE char *parent = sbx_path_parent(part->path);

	memcpy(&entry, frame->bytes, sizeof(entry));
	if (trees->homeward && (!part->writable || !S_ISDIR(entry.mode)))
		return link_fail_garbled(link, err);
	if (sbx_folder_make(parent, err) < 0)
		return -1;
	return receive_entry(&(struct arrival){ link, AT_FDCWD, part->path }, frame, err);
}

int trees_receive(const struct trees *trees, struct link *link, struct sbx_error *err)
{
	bool has_crossed = false;

	for (struct frame frame; link_receive(link, &frame, err) == 0; has_crossed = true) {
		if (frame.kind == FRAME_END) {
			link_put(link, FRAME_END, 0, NULL, 0);
			return link_flush(link, err) < 0 ? -1 : has_crossed;
		}
		if (receive_part(trees, link, &frame, err) < 0)
			return -1;
	}
	return -1;
}

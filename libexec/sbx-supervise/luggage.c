/*
 * Unpacking the user's set-up. What was put into the home is noted, and taken out again at the next
 * start, so that the host's changes show and all that the agent keeps in the same files stays.
 */
#include "supervisor.h"

#include "base/path.h"
#include "base/places.h"
#include "bring/document.h"
#include "json/stored.h"

#include <sys/file.h>

#define NOTE_FILE "brought.json"

static const struct sbx_stored stored_luggage = { &sbx_luggage_shape, 1 };

static bool is_object(jv value)
{
	return jv_get_kind(value) == JV_KIND_OBJECT;
}

static bool is_list(jv value)
{
	return jv_get_kind(value) == JV_KIND_ARRAY;
}

/* Each of these takes its first argument, and borrows the second. */

static jv without(jv document, jv members)
{
	SBX_JSON_EACH(member, members) {
		SBX_AUTO_JSON jv inner = sbx_json_member(document, member.key);
		SBX_AUTO_JSON jv rest = is_object(inner) && is_object(member.value)
		                                ? without(jv_copy(inner), member.value)
		                                : jv_object();

		if (jv_object_length(jv_copy(rest)))
			sbx_json_set(&document, member.key, jv_copy(rest));
		else
			document = jv_object_delete(document, jv_string(member.key));
	}
	return document;
}

static jv narrowed(jv theirs, jv ours)
{
	jv both = is_list(ours) ? jv_array() : jv_object();

	SBX_JSON_EACH(their, theirs)
		SBX_JSON_EACH(our, ours) {
			if (our.key && sbx_equal(our.key, their.key))
				sbx_json_set(&both, our.key, jv_copy(their.value));
			else if (!our.key && jv_equal(jv_copy(our.value), jv_copy(their.value)))
				both = jv_array_append(both, jv_copy(our.value));
		}
	jv_free(theirs);
	return both;
}

/* What a managed file says holds; the user's set-up only adds to it. */
static jv edit_managed(jv document, const struct sbx_bring_edit *edit)
{
	jv theirs = edit->narrows ? sbx_document_get(document, edit->narrows) : jv_invalid();

	if (!jv_is_valid(theirs))
		return sbx_document_merge(document, edit->members, SBX_KEEP_SCALARS);

	SBX_AUTO_JSON jv ours = sbx_document_get(edit->members, edit->narrows);
	SBX_AUTO_JSON jv old = sbx_document_of(edit->narrows, jv_null());
	SBX_AUTO_JSON jv new = sbx_document_of(edit->narrows, narrowed(theirs, ours));

	return sbx_document_merge(without(document, old), new, SBX_KEEP_SCALARS);
}

static int edit_mount(struct sbx_mounts *mounts, const struct sbx_bring_edit *edit,
                      struct sbx_error *err)
{
	const struct sbx_mount *old = find_shared_text(mounts, edit->path);
	SBX_AUTO_JSON jv document = jv_invalid();
	struct sbx_buffer text = { 0 };

	if (sbx_document_parse(edit->path, old && old->text ? old->text : "", &document, err) < 0)
		return sbx_prefix(err, "%s", edit->path);
	document = edit_managed(document, edit);
	sbx_document_print(edit->path, document, &text);
	share_text(mounts, edit->path, sbx_buffer_take(&text));
	return 0;
}

/* What the agent has made unreadable is set aside. If it has blocked the way, it goes without. */
static jv read_own(int folder, const char *name)
{
	SBX_AUTO_FD int file = sbx_open_beneath(folder, name, O_RDONLY, 0);
	SBX_AUTO_FREE char *aside = sbx_format("%s.unreadable", name);
	SBX_AUTO(sbx_buffer) text = { 0 };
	SBX_AUTO_JSON jv document = jv_invalid();
	struct sbx_error ignored;

	if (file >= 0 && sbx_buffer_read_all(&text, file, SBX_DOCUMENT_MAX_BYTES, &ignored) == 0 &&
	    sbx_document_parse(name, text.data ?: "", &document, &ignored) == 0)
		return jv_copy(document);
	renameat(folder, name, folder, aside);
	return jv_object();
}

static void edit_own(struct supervisor *self, int home, const char *name, jv members, bool adds)
{
	SBX_AUTO_FD int folder = make_parents(home, name);
	SBX_AUTO_JSON jv document = read_own(folder, sbx_path_name(name));
	SBX_AUTO(sbx_buffer) text = { 0 };
	struct sbx_error err;

	document = adds ? jv_object_merge_recursive(document, jv_copy(members))
	                : without(document, members);
	sbx_document_print(name, document, &text);
	if (sbx_file_replace(folder, sbx_path_name(name), text.data, text.length, 0600,
	                     SBX_ATOMIC_ONLY, &err) < 0 &&
	    adds)
		sbx_strings_addf(&self->session.notices, "your ~/%s stays behind: %s", name,
		                 err.message);
}

/* An empty file would still count as a command, or as instructions. */
static void remove_mount_point(int home, const char *name)
{
	SBX_AUTO_FREE char *parent = sbx_path_parent(name);
	SBX_AUTO_FD int folder = sbx_open_beneath(home, parent, O_PATH | O_DIRECTORY, 0);
	struct stat status;

	if (fstatat(folder, sbx_path_name(name), &status, AT_SYMLINK_NOFOLLOW) == 0 &&
	    (S_ISDIR(status.st_mode) || !status.st_size))
		unlinkat(folder, sbx_path_name(name), S_ISDIR(status.st_mode) ? AT_REMOVEDIR : 0);
}

static void take_last_out(struct supervisor *self, int home, const char *inside, const char *note)
{
	SBX_AUTO(sbx_luggage) last = { 0 };
	struct sbx_error none;

	if (sbx_stored_load(&stored_luggage, note, &last, &none) < 0)
		return;
	SBX_EACH(mount, &last.mounts)
		if (sbx_path_within(mount->target, inside))
			remove_mount_point(home, sbx_path_within(mount->target, inside));
	SBX_EACH(edit, &last.edits)
		if (sbx_path_within(edit->path, inside))
			edit_own(self, home, sbx_path_within(edit->path, inside), edit->members,
			         false);
	unlink(note);
}

/* The lock lasts as long as this process. */
static int hold_copy(const char *copy, struct sbx_error *err)
{
	int folder = open(copy, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	return folder < 0 || flock(folder, LOCK_SH) < 0 ? sbx_fail_errno(err, "lock %s", copy) : 0;
}

static int unpack(struct supervisor *self, struct sbx_mounts *mounts, struct sbx_error *err)
{
	const struct sbx_luggage *luggage = &self->launch.luggage;
	SBX_AUTO_FREE char *inside = sbx_place(SBX_PLACE_HOME, "");
	SBX_AUTO_FREE char *note = sbx_sandbox_path(self->record.name, NOTE_FILE);
	SBX_AUTO_FD int home =
		openat(self->folder, SBX_HOME_FOLDER, O_PATH | O_DIRECTORY | O_CLOEXEC);

	take_last_out(self, home, inside, note);
	if (sbx_stored_save(&stored_luggage, note, luggage, SBX_ATOMIC_ONLY, err) < 0)
		return -1;
	SBX_EACH(mount, &luggage->mounts)
		if (!find_shared_text(mounts, mount->target))
			sbx_shape_copy(&sbx_mount_shape, mount, SBX_PUSH(mounts));
	SBX_EACH(edit, &luggage->edits) {
		const char *name = sbx_path_within(edit->path, inside);

		if (name && !find_shared_text(mounts, edit->path))
			edit_own(self, home, name, edit->members, true);
		else if (edit_mount(mounts, edit, err) < 0)
			return -1;
	}
	return 0;
}

int unpack_luggage(struct supervisor *self, struct sbx_mounts *mounts, struct sbx_error *err)
{
	const struct sbx_luggage *luggage = &self->launch.luggage;

	if (self->launch.create && !luggage->mounts.count && !luggage->edits.count)
		return 0;
	return luggage->copy && hold_copy(luggage->copy, err) < 0 ? -1 : unpack(self, mounts, err);
}

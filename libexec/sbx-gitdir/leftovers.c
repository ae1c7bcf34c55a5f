#include "leftovers.h"

#include "base/digest.h"
#include "base/path.h"
#include "copy.h"
#include "worktrees.h"

#define SUFFIX ".leftovers"
#define NOTE "note.json"
#define CONFIG_MAX_BYTES (16 * SBX_MIB)

// clang-format off
static const char *const operation_files[] = {
	"rebase-merge", "rebase-apply", "sequencer", "REBASE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD",
	"MERGE_HEAD", "MERGE_MODE", "MERGE_MSG", "MERGE_AUTOSTASH", "ORIG_HEAD",
};
// clang-format on

struct remote {
	char *name, *settings; /* as in a config file */
};
SBX_SHAPED(remote)
SBX_SHAPE(remote, SBX_BYTES(remote, name, .required = true),
          SBX_BYTES(remote, settings, .required = true));

struct note {
	struct {
		SBX_LIST(struct remote);
	} remotes;
	struct worktrees worktrees;
	char *stopped_at; /* see describe_checkout() */
};
SBX_SHAPED(note)
SBX_SHAPE(note, SBX_STRUCT_LIST(note, remotes, remote),
          SBX_STRUCT_LIST(note, worktrees, worktree, .sparse = true), SBX_TEXT(note, stopped_at));

static const struct sbx_stored stored_note = { &note_shape, 1 };

/* An operation can go on only from the HEAD and the index that it stopped with. */
static char *describe_checkout(const struct state *state)
{
	SBX_AUTO(sbx_buffer) text = { 0 };

	sbx_buffer_add_text(&text, state_head_commit(state) ?: "");
	SBX_EACH(entry, &state->entries)
		if (entry->part == PART_HEAD || entry->part == PART_INDEX)
			sbx_buffer_addf(&text, "\n%s/%s", entry->key, entry->value + 1);
	return sbx_digest_hex(text.data, text.length);
}

static void list_new_remotes(const struct repo *repo, const struct config *theirs,
                             struct note *note)
{
	SBX_EACH(setting, theirs) {
		const char *name = sbx_after(setting->key, "remote.");
		const char *end = name ? strrchr(name, '.') : NULL;
		SBX_AUTO_FREE char *remote = end ? sbx_strndup(name, end - name) : NULL;
		SBX_AUTO(sbx_buffer) text = { 0 };

		if (remote && !config_has_remote(&repo->config, remote))
			config_print_clean(&(struct config){ setting, 1 }, &text);
		if (text.length)
			*SBX_PUSH(&note->remotes) =
				(struct remote){ SBX_TAKE(remote), sbx_buffer_take(&text) };
	}
}

/* A name that is missing, or that the sandbox made unmovable, is its own loss. */
static void move_operation(int from, int to)
{
	for (size_t i = 0; i < SBX_COUNT(operation_files); i++)
		renameat(from, operation_files[i], to, operation_files[i]);
}

int leftovers_keep(const struct repo *repo, const struct intake *intake,
                   const struct sbx_strings *pointers, const char *bundle, struct sbx_error *err)
{
	SBX_AUTO_FREE char *folder = sbx_format("%s" SUFFIX, bundle);
	SBX_AUTO_FREE char *path = sbx_path_join(folder, NOTE);
	SBX_AUTO(note) note = { 0 };

	list_new_remotes(repo, &intake->config, &note);
	worktrees_find(repo->site, intake->private, pointers, &note.worktrees);
	if (intake->unfinished)
		note.stopped_at = describe_checkout(&intake->theirs);
	if (!note.remotes.count && !note.worktrees.count && !note.stopped_at)
		return 0;
	if (sbx_folder_make(folder, err) < 0 ||
	    sbx_stored_save(&stored_note, path, &note, SBX_ATOMIC_ONLY, err) < 0)
		return -1;

	SBX_AUTO_FD int kept = open(folder, O_PATH | O_CLOEXEC);

	if (note.stopped_at)
		move_operation(intake->private, kept);
	worktrees_keep(repo->site, &note.worktrees, intake->private, kept);
	return 0;
}

static int return_remotes(const struct repo *repo, const struct note *note, const char *private,
                          struct sbx_error *err)
{
	SBX_AUTO_FREE char *path = sbx_path_join(private, "config");
	SBX_AUTO(sbx_buffer) text = { 0 };

	if (sbx_file_read(AT_FDCWD, path, CONFIG_MAX_BYTES, &text, err) < 0)
		return -1;
	SBX_EACH(remote, &note->remotes)
		if (!config_has_remote(&repo->config, remote->name))
			sbx_buffer_add_text(&text, remote->settings);
	return put_file(private, "config", text.data, text.length, err);
}

int leftovers_return(struct site *site, const char *top, const char *bundle, struct sbx_error *err)
{
	SBX_AUTO_FREE char *folder = sbx_format("%s" SUFFIX, bundle);
	SBX_AUTO_FREE char *path = sbx_path_join(folder, NOTE);
	SBX_AUTO_FREE char *private = sbx_path_join(bundle, "git");
	SBX_AUTO(note) note = { 0 };
	SBX_AUTO(repo) repo = { 0 };
	SBX_AUTO(state) base = { 0 };

	if (sbx_stored_load(&stored_note, path, &note, err) < 0)
		return err->number == ENOENT ? 0 : sbx_tree_remove(AT_FDCWD, folder, err);
	if (repo_open(&repo, site, top, NULL, err) < 0 ||
	    (note.remotes.count && return_remotes(&repo, &note, private, err) < 0) ||
	    (note.stopped_at && intake_read_base(&repo, bundle, &base, err) < 0))
		return -1;

	SBX_AUTO_FD int from = open(folder, O_PATH | O_CLOEXEC);
	SBX_AUTO_FD int to = open(private, O_PATH | O_CLOEXEC);
	SBX_AUTO_FREE char *now = describe_checkout(&base);

	if (sbx_equal(now, note.stopped_at))
		move_operation(from, to);
	worktrees_return(site, &note.worktrees, from, to);
	return sbx_tree_remove(AT_FDCWD, folder, err);
}

const char *leftovers_path_in_worktree(const char *bundle, const char *path)
{
	SBX_AUTO_FREE char *file = sbx_format("%s" SUFFIX "/" NOTE, bundle);
	SBX_AUTO(note) note = { 0 };
	struct sbx_error ignored;

	if (sbx_stored_load(&stored_note, file, &note, &ignored) < 0)
		return NULL;
	SBX_EACH(worktree, &note.worktrees) {
		SBX_AUTO_FREE char *folder = sbx_path_parent(worktree->pointer);

		if (sbx_path_within(path, folder))
			return sbx_path_within(path, folder);
	}
	return NULL;
}

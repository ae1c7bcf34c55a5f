#include "system.h"

#include "base/file.h"
#include "base/places.h"
#include "cli/output.h"
#include "yaml/owner.h"

/* Debian's, and then Fedora's. Each comes with its shell's package, so none is ever made here. */
static const struct system_file {
	const char *shell, *path;
	enum dialect dialect;
} files[] = {
	{ "bash", "/etc/bash.bashrc", DIALECT_SH },
	{ "zsh", "/etc/zsh/zshrc", DIALECT_SH },
	{ "fish", "/etc/fish/config.fish", DIALECT_FISH },
	{ "bash", "/etc/bashrc", DIALECT_SH },
	{ "zsh", "/etc/zshrc", DIALECT_SH },
};

/* Returns what the file's text is to be. The caller frees it. */
typedef char *editor(const char *text, enum dialect dialect, const void *subject,
                     struct sbx_error *err);

void system_files(struct sbx_strings *paths)
{
	for (size_t i = 0; i < SBX_COUNT(files); i++)
		if (access(files[i].path, F_OK) == 0)
			sbx_strings_add(paths, files[i].path);
}

static int edit_file(const struct system_file *file, editor *edit, const void *subject,
                     struct sbx_error *err)
{
	SBX_AUTO_FD int lock = sbx_lock(AT_FDCWD, file->path, SBX_LOCK_BRIEFLY, err);
	SBX_AUTO_FREE char *old = lock < 0 ? NULL : rc_read(file->path, err);
	SBX_AUTO_FREE char *new = old ? edit(old, file->dialect, subject, err) : NULL;
	bool differs = !sbx_equal(old, new);

	if (!new || (differs && rc_rewrite(file->path, old, new, err) < 0))
		return -1;
	sbx_line(stderr, SBX_PLAIN, differs ? "Changed %s, for new shells." : "%s needs no change.",
	         file->path);
	return 0;
}

static int edit_all(const struct rc_flags *flags, editor *edit, const void *subject,
                    struct sbx_error *err)
{
	bool found = false;

	for (const struct system_file *file = files; file < files + SBX_COUNT(files); file++) {
		if ((flags->shell && !sbx_equal(flags->shell, file->shell)) ||
		    access(file->path, F_OK) < 0)
			continue;
		if (edit_file(file, edit, subject, err) < 0)
			return -1;
		found = true;
	}
	return found ? 0
	             : sbx_fail(err, "no_file", "/etc has no start-up file of %s",
	                        flags->shell ?: "bash, zsh or fish");
}

static int check_flags(const struct rc_flags *flags, struct sbx_error *err)
{
	if (flags->file)
		return sbx_fail(err, "usage", "--system contradicts --rc");
	if (geteuid() == 0)
		return 0;
	sbx_fail(err, "not_root", "--system changes files in /etc, which takes root");
	return sbx_hint(err, "run it with sudo");
}

/* Whoever can replace these would run code as every user, root too. */
static int check_installation(struct sbx_error *err)
{
	static const char *const parts[] = { "bin/sandbox", "libexec/sandbox/sandbox-wrap",
		                             "share/sandbox/packs/harnesses" };

	for (size_t i = 0; i < SBX_COUNT(parts); i++) {
		SBX_AUTO_FREE char *path = sbx_place(SBX_PLACE_PREFIX, parts[i]);

		if (sbx_owner_check(path, SBX_OWNER_ROOT, err) < 0)
			return sbx_hint(err,
			                "every user would run it, so install sandbox where only "
			                "root can write");
	}
	return 0;
}

/* Leaves only the one of that name. Root's own definitions are no other user's. */
static int narrow(struct sbx_harnesses *ours, const char *name, struct sbx_error *err)
{
	SBX_EACH(harness, ours) {
		if (!sbx_equal(harness->name, name) && !sbx_strings_has(&harness->aliases, name))
			continue;

		struct sbx_harness chosen = *harness;

		*harness = (struct sbx_harness){ 0 };
		sbx_harnesses_release(ours);
		*SBX_PUSH(ours) = chosen;
		return 0;
	}
	sbx_fail(err, "usage", "--system takes a harness that comes with sandbox, not '%s'", name);
	return sbx_hint(err, "'sandbox harness list' names them");
}

static char *add_wrappers(const char *text, enum dialect dialect, const void *subject,
                          struct sbx_error *err)
{
	const struct sbx_harnesses *harnesses = subject;
	SBX_AUTO_FREE char *edited = sbx_strdup(text);

	SBX_EACH(harness, harnesses) {
		SBX_AUTO(sbx_buffer) lines = { 0 };

		if (block_compose(harness, dialect, &lines, err) < 0)
			return NULL;
		sbx_replace(&edited, block_edit(edited, harness->name, lines.data));
	}
	return SBX_TAKE(edited);
}

int system_enable(const struct rc_flags *flags, const struct sbx_strings *harnesses,
                  struct sbx_error *err)
{
	SBX_AUTO(sbx_harnesses) ours = { 0 };

	if (check_flags(flags, err) < 0 || check_installation(err) < 0 ||
	    sbx_harness_load_ours(&ours, err) < 0 ||
	    (harnesses->count && narrow(&ours, harnesses->items[0], err) < 0))
		return -1;
	return edit_all(flags, add_wrappers, &ours, err);
}

/* `subject` is the name of a harness, or NULL for all. */
static char *remove_wrappers(const char *text, SBX_UNUSED enum dialect dialect, const void *subject,
                             SBX_UNUSED struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) names = { 0 };
	char *edited = sbx_strdup(text);

	block_harnesses(text, &names);
	SBX_EACH(name, &names)
		if (!subject || sbx_equal(*name, subject))
			sbx_replace(&edited, block_edit(edited, *name, NULL));
	return edited;
}

int system_disable(const struct rc_flags *flags, const struct sbx_strings *harnesses,
                   struct sbx_error *err)
{
	const char *name = harnesses->count ? harnesses->items[0] : NULL;
	SBX_AUTO(sbx_harness) harness = { 0 };
	struct sbx_error unknown;

	if (name && sbx_harness_load(name, &harness, &unknown) == 0)
		name = harness.name;
	return check_flags(flags, err) < 0 ? -1 : edit_all(flags, remove_wrappers, name, err);
}

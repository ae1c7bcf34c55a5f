#include "guard.h"

#include "base/path.h"
#include "base/route.h"
#include "base/text.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>

#define INCLUDES_MAX_DEPTH 10 /* as in git */

// clang-format off
static const char *const hook_names[] = {
	"applypatch-msg", "commit-msg", "fsmonitor-watchman", "post-applypatch", "post-checkout",
	"post-commit", "post-index-change", "post-merge", "post-receive", "post-rewrite",
	"post-update", "pre-applypatch", "pre-auto-gc", "pre-commit", "pre-merge-commit", "pre-push",
	"pre-rebase", "pre-receive", "prepare-commit-msg", "proc-receive", "push-to-checkout",
	"reference-transaction", "sendemail-validate", "update",
	"p4-changelist", "p4-post-changelist", "p4-pre-submit", "p4-prepare-changelist",
};

/* Commands that get their operands from git, so that a file which they name is code. */
static const char *const drivers[] = {
	"core.fsmonitor", "hook.*.command", "filter.*.clean", "filter.*.smudge", "filter.*.process",
	"diff.external", "diff.*.command", "diff.*.textconv", "merge.*.driver",
	"core.alternaterefscommand", "gc.recentobjectshook", "uploadpack.packobjectshook",
	"trailer.*.cmd", "trailer.*.command", "interactive.difffilter", "lfs.*.path",
	"lfs.extension.*.clean", "lfs.extension.*.smudge", NULL,
};

/* Any other commands. */
static const char *const launchers[] = {
	"alias.*", "core.askpass", "core.editor", "core.gitproxy", "core.pager", "core.sshcommand",
	"pager.*", "sequence.editor", "credential.*helper", "gpg.*program", "gpg.ssh.defaultkeycommand",
	"*tool.*.cmd", "*tool.*.path", "browser.*.cmd", "browser.*.path", "man.*.cmd", "man.*.path",
	"remote.*.receivepack", "remote.*.uploadpack", "sendemail.*cmd", "sendemail.*smtpserver",
	"submodule.*.update", "imap.tunnel", "instaweb.httpd", "tar.*.command", NULL,
};
// clang-format on

/* Husky writes this folder anew at each `npm install`; its hooks run those beside it. */
static bool is_generated(const char *folder)
{
	return sbx_equal(sbx_path_name(folder), "_");
}

static bool is_exposed(const struct guards *guards, const char *path)
{
	const char *relative = sbx_path_within(path, guards->project);

	if (!relative || !*relative || (guards->common && sbx_path_within(path, guards->common)) ||
	    sbx_equal(sbx_path_name(path), ".git"))
		return false;
	SBX_EACH(known, guards->guarded)
		if (sbx_path_within(relative, known->path))
			return false;
	return true;
}

static void protect(const struct guards *guards, const char *path)
{
	struct sbx_mounts *mounts = guards->mounts;
	struct stat status = { 0 };

	if (!is_exposed(guards, path))
		return;
	landmarks_add(guards->guarded, guards->project, path);
	sbx_strings_add(guards->watched, path);
	/* After any other failure it gets its mount, or the start fails. */
	if (lstat(path, &status) < 0 ? sbx_errno_is_absence(errno) : S_ISLNK(status.st_mode))
		return;

	struct sbx_mount *mount = sbx_mounts_add(mounts, SBX_MOUNT_READ_ONLY, path, path);

	mount->owned = true;
	if (guards->common && S_ISDIR(status.st_mode) && is_generated(path)) {
		mount->kind = SBX_MOUNT_LAYER;
		mount->layer = sbx_format("layers/%zu", mounts->count);
	}
}

/* Protects each link on the way, and where `path` leads, even if nothing is there yet. */
static void guard_file(const struct guards *guards, const char *path)
{
	SBX_AUTO(sbx_route) route = { 0 };

	sbx_route_trace(path, &route);
	SBX_EACH(link, &route.links)
		protect(guards, *link);
	protect(guards, route.end);
}

void guard_hooks(const struct guards *guards, const char *folder)
{
	sbx_strings_add(guards->watched, folder);
	guard_file(guards, folder);
	for (size_t i = 0; i < SBX_COUNT(hook_names); i++) {
		SBX_AUTO_FREE char *hook = sbx_path_join(folder, hook_names[i]);
		SBX_AUTO_FREE char *beside = sbx_format("%s/../%s", folder, hook_names[i]);

		guard_file(guards, hook);
		if (is_generated(folder))
			guard_file(guards, beside);
	}
}

static bool is_among(const char *const *patterns, const char *key)
{
	while (*patterns && fnmatch(*patterns, key, 0) != 0)
		patterns++;
	return *patterns;
}

/* Git gives a command to the shell, at the top of the working tree. */
static void split_command(const char *command, struct sbx_strings *words)
{
	SBX_AUTO_FREE char *rooted =
		sbx_text_replace(command, "$(git rev-parse --show-toplevel)", ".");
	SBX_AUTO_FREE char *text = sbx_text_replace(rooted, "$HOME", "~");
	SBX_AUTO(sbx_buffer) word = { 0 };
	char quote = 0;

	for (const char *byte = text + (*text == '!'); *byte; byte++) {
		if (quote ? *byte == quote : *byte == '"' || *byte == '\'')
			quote = quote ? 0 : *byte;
		else if (quote || !strchr(" \t\n;&|<>()", *byte))
			sbx_buffer_add(&word, byte += *byte == '\\' && byte[1], 1);
		else if (word.length)
			*SBX_PUSH(words) = sbx_buffer_take(&word);
	}
	if (word.length)
		*SBX_PUSH(words) = sbx_buffer_take(&word);
}

/* The program counts even if it is missing. Another word counts if it looks like a script. */
static void guard_command(const struct guards *guards, const char *command, bool is_driver)
{
	SBX_AUTO(sbx_strings) words = { 0 };

	split_command(command, &words);
	SBX_EACH(word, &words) {
		SBX_AUTO_FREE char *path = config_path(*word, guards->top);
		bool has_folder = strchr(*word, '/');
		struct stat status;

		if (word == words.items ? has_folder
		                        : (is_driver || has_folder) && stat(path, &status) == 0 &&
		                                  S_ISREG(status.st_mode))
			guard_file(guards, path);
	}
}

static void guard_programs(const struct guards *guards, const struct setting *setting)
{
	bool is_hooks = sbx_equal(setting->key, "core.hookspath");

	if (is_hooks || sbx_equal(setting->key, "init.templatedir")) {
		SBX_AUTO_FREE char *folder = config_path(setting->value, guards->top);

		(is_hooks ? guard_hooks : guard_file)(guards, folder);
	} else if (is_among(drivers, setting->key) || is_among(launchers, setting->key)) {
		guard_command(guards, setting->value, is_among(drivers, setting->key));
	}
}

static bool guard_includes(const struct guards *guards, const struct config *config)
{
	SBX_AUTO(sbx_strings) files = { 0 };
	size_t known = guards->guarded->count;

	config_list_files(config, &files);
	sbx_strings_add_all(guards->watched, &files);
	SBX_EACH(file, &files)
		guard_file(guards, *file);
	return guards->guarded->count > known;
}

/* The sandbox chooses the branch, so a file that is included on any branch counts. */
static bool guard_at_depth(const struct guards *guards, const struct config *config, int depth)
{
	bool is_steerable = guard_includes(guards, config);

	SBX_EACH(setting, config) {
		bool is_unread = depth > 0 || sbx_after(setting->key, "includeif.onbranch:");
		SBX_AUTO_FREE char *file = is_unread ? config_included(setting) : NULL;
		SBX_AUTO(config) dormant = { 0 };
		struct sbx_error unreadable;

		if (file && depth < INCLUDES_MAX_DEPTH &&
		    config_read(&dormant, &outside_repositories, file, &unreadable) == 0)
			is_steerable |= guard_at_depth(guards, &dormant, depth + 1);
		guard_programs(guards, setting);
	}
	return is_steerable;
}

bool guard_config(const struct guards *guards, const struct config *config)
{
	return guard_at_depth(guards, config, 0);
}

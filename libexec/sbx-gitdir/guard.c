/* Finds what git on the host would run or take settings from, where that lies in the project. */
#include "base/path.h"
#include "seed.h"

#include <limits.h>

#define LINKS_MAX_COUNT 40

// clang-format off
static const char *const hook_names[] = {
	"applypatch-msg", "commit-msg", "fsmonitor-watchman", "post-applypatch", "post-checkout",
	"post-commit", "post-index-change", "post-merge", "post-receive", "post-rewrite",
	"post-update", "pre-applypatch", "pre-auto-gc", "pre-commit", "pre-merge-commit", "pre-push",
	"pre-rebase", "pre-receive", "prepare-commit-msg", "proc-receive", "push-to-checkout",
	"reference-transaction", "sendemail-validate", "update",
};
// clang-format on

/* Husky writes this folder anew at each `npm install`; its hooks run those beside it. */
static bool is_generated(const char *folder)
{
	return sbx_equal(sbx_path_name(folder), "_");
}

static bool is_exposed(const struct sowing *sowing, const char *path)
{
	const char *relative = sbx_path_within(path, sowing->repo->site->project);

	if (!relative || !*relative || sbx_path_within(path, sowing->repo->common) ||
	    sbx_equal(sbx_path_name(path), ".git"))
		return false;
	SBX_EACH(known, &sowing->seed->guarded)
		if (sbx_path_within(relative, known->path))
			return false;
	return true;
}

static void protect(struct sowing *sowing, const char *path)
{
	struct sbx_mounts *mounts = &sowing->seed->mounts;
	struct stat status;

	if (!is_exposed(sowing, path))
		return;
	sowing_mark(sowing, &sowing->seed->guarded, path);
	if (lstat(path, &status) < 0 || S_ISLNK(status.st_mode))
		return;

	struct sbx_mount *mount = sbx_mounts_add(mounts, SBX_MOUNT_READ_ONLY, path, path);

	mount->owned = true;
	if (S_ISDIR(status.st_mode) && is_generated(path)) {
		mount->kind = SBX_MOUNT_LAYER;
		mount->layer = sbx_format("layers/%zu", mounts->count);
	}
}

/* Protects each link on the way, and returns where `path` leads, even if nothing is there yet. */
static char *resolve(struct sowing *sowing, const char *path, int *links_left)
{
	SBX_AUTO(sbx_strings) names = { 0 };
	char *reached = sbx_strdup("/");

	sbx_strings_split(&names, path, '/');
	SBX_EACH(name, &names) {
		SBX_AUTO_FREE char *next = sbx_path_join(reached, *name);
		char target[PATH_MAX] = { 0 };

		if (sbx_equal(*name, "..")) {
			sbx_replace(&reached, sbx_path_parent(reached));
		} else if (readlink(next, target, sizeof(target) - 1) > 0 && (*links_left)-- > 0) {
			SBX_AUTO_FREE char *onward =
				sbx_path_join(*target == '/' ? "" : reached, target);

			protect(sowing, next);
			sbx_replace(&reached, resolve(sowing, onward, links_left));
		} else if (!sbx_equal(*name, ".")) {
			sbx_replace(&reached, SBX_TAKE(next));
		}
	}
	return reached;
}

static void guard(struct sowing *sowing, const char *folder, const char *name)
{
	SBX_AUTO_FREE char *path = sbx_path_join(folder, name);
	SBX_AUTO_FREE char *reached = resolve(sowing, path, &(int){ LINKS_MAX_COUNT });

	protect(sowing, reached);
}

static void guard_hooks(struct sowing *sowing, const char *folder)
{
	SBX_AUTO_FREE char *beside = sbx_path_join(folder, "..");

	sbx_strings_add(&sowing->seed->sources.paths, folder);
	guard(sowing, folder, "");
	for (size_t i = 0; i < SBX_COUNT(hook_names); i++) {
		guard(sowing, folder, hook_names[i]);
		if (is_generated(folder))
			guard(sowing, beside, hook_names[i]);
	}
}

void sow_guards(struct sowing *sowing)
{
	const struct repo *repo = sowing->repo;
	SBX_AUTO_FREE char *usual = sbx_path_join(repo->common, "hooks");
	SBX_AUTO(sbx_strings) files = { 0 };

	config_list_files(&repo->config, &files);
	SBX_EACH(file, &files)
		guard(sowing, *file, "");
	sowing->seed->includes_project = sowing->seed->guarded.count > 0;
	guard_hooks(sowing, usual);
	SBX_EACH(setting, &repo->config) {
		SBX_AUTO_FREE char *path = config_path(setting->value, repo->top);

		if (sbx_equal(setting->key, "core.hookspath"))
			guard_hooks(sowing, path);
		else if (sbx_equal(setting->key, "core.fsmonitor") && strchr(setting->value, '/'))
			guard(sowing, path, "");
	}
}

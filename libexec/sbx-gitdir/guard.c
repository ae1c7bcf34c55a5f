#include "guard.h"

#include "base/path.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>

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
	struct stat status;

	if (!is_exposed(guards, path))
		return;
	landmarks_add(guards->guarded, guards->project, path);
	sbx_strings_add(guards->watched, path);
	if (lstat(path, &status) < 0 || S_ISLNK(status.st_mode))
		return;

	struct sbx_mount *mount = sbx_mounts_add(mounts, SBX_MOUNT_READ_ONLY, path, path);

	mount->owned = true;
	if (guards->common && S_ISDIR(status.st_mode) && is_generated(path)) {
		mount->kind = SBX_MOUNT_LAYER;
		mount->layer = sbx_format("layers/%zu", mounts->count);
	}
}

/* Protects each link on the way, and returns where `path` leads, even if nothing is there yet. */
static char *resolve(const struct guards *guards, const char *path, int *links_left)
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

			protect(guards, next);
			sbx_replace(&reached, resolve(guards, onward, links_left));
		} else if (!sbx_equal(*name, ".")) {
			sbx_replace(&reached, SBX_TAKE(next));
		}
	}
	return reached;
}

void guard_file(const struct guards *guards, const char *path)
{
	SBX_AUTO_FREE char *reached = resolve(guards, path, &(int){ LINKS_MAX_COUNT });

	protect(guards, reached);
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

void guard_programs(const struct guards *guards, const struct config *config, const char *top)
{
	SBX_EACH(setting, config) {
		bool is_hooks = sbx_equal(setting->key, "core.hookspath");

		if (!is_hooks &&
		    !(sbx_equal(setting->key, "core.fsmonitor") && strchr(setting->value, '/')))
			continue;

		SBX_AUTO_FREE char *path = config_path(setting->value, top);

		(is_hooks ? guard_hooks : guard_file)(guards, path);
	}
}

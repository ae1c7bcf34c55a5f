/* A path is judged by the view, and then by the stages that cover what they find in a folder. */
#include "check.h"

#include "base/file.h"
#include "base/path.h"
#include "base/places.h"
#include "base/random.h"
#include "glob/glob.h"
#include "record/record.h"
#include "runtime/runtime.h"
#include "view/view.h"
#include "workspace/covers.h"
#include "workspace/gitdir.h"

struct inquiry {
	const struct sbx_policy *policy;
	const char *project;
	struct sbx_sight sight;
	const char *folder; /* the project, or the context or granted folder that the path is in */
	const char *path;   /* relative to that */
	const char *cause;  /* if the walk of the folder lowered the access: "it is ..." */
};

static void inquiry_release(struct inquiry *inquiry)
{
	sbx_sight_release(&inquiry->sight);
}

static void lower(struct inquiry *inquiry, enum sbx_access access, const char *cause)
{
	if (access >= inquiry->sight.access)
		return;
	inquiry->sight.access = access;
	inquiry->cause = cause;
	sbx_free_at(&inquiry->sight.key);
	sbx_free_at(&inquiry->sight.rule);
}

static void mask(struct inquiry *inquiry, const char *secret)
{
	const struct sbx_strings *masks = &inquiry->policy->workspace.masks;
	struct sbx_globs *globs = sbx_globs_new_masks(masks);
	int position = sbx_globs_match(globs, secret);

	sbx_globs_free(globs);
	lower(inquiry, SBX_ACCESS_NONE, "masked as a secret");
	sbx_replace(&inquiry->sight.key, sbx_strdup("workspace.masks"));
	sbx_replace(&inquiry->sight.rule, position < 0 ? NULL : sbx_strdup(masks->items[position]));
}

/* What is committed is no secret, and only sbx-gitdir knows which those are. */
static int mask_unless_committed(struct inquiry *inquiry, const char *secret, struct sbx_error *err)
{
	SBX_AUTO_FREE char *suffix = sbx_random_hex(16);
	SBX_AUTO_FREE char *name = sbx_format("check-%s", suffix);
	SBX_AUTO_FREE char *scratch = sbx_place(SBX_PLACE_STATE, name);
	SBX_AUTO(sbx_gitdir) gitdir = { 0 };
	SBX_AUTO(sbx_gitdir_request) request = {
		.project = sbx_strdup(inquiry->project),
		.sandbox = sbx_strdup(name),
		.folder = sbx_path_join(scratch, "git"),
		.cache = sbx_path_join(scratch, "cache"),
	};
	struct sbx_error removal;

	sbx_strings_add(&request.secrets, secret);

	int result = sbx_stage_call(&sbx_gitdir_prepare, &request, &gitdir, err);

	if (sbx_tree_remove(AT_FDCWD, scratch, result < 0 ? &removal : err) < 0 || result < 0)
		return -1;
	if (sbx_path_holder(&gitdir.masked, inquiry->path))
		mask(inquiry, secret);
	return 0;
}

static int walk(const struct inquiry *inquiry, struct sbx_taken *taken, struct sbx_error *err)
{
	SBX_AUTO_FREE char *store = sbx_project_path(inquiry->folder, SBX_STORE_FOLDER);
	struct sbx_take_request request = {
		.project = (char *)inquiry->folder,
		.store = inquiry->folder == inquiry->project && access(store, F_OK) == 0 ? store
		                                                                         : NULL,
		.masks = inquiry->policy->workspace.masks,
		.unmask = inquiry->policy->workspace.unmask,
	};

	return sbx_stage_call(&sbx_snapshot_take, &request, taken, err);
}

static int apply_hazards(struct inquiry *inquiry, bool is_context, struct sbx_error *err)
{
	SBX_AUTO(sbx_taken) taken = { 0 };
	SBX_AUTO(sbx_covers) covers = { 0 };

	if (walk(inquiry, &taken, err) < 0)
		return -1;
	sbx_covers_add(&covers, inquiry->folder, &taken.hazards, is_context);
	SBX_EACH(cover, &covers)
		if (sbx_path_within(inquiry->path, cover->path))
			lower(inquiry,
			      cover->kind == SBX_MOUNT_HIDE ? SBX_ACCESS_NONE : SBX_ACCESS_READ,
			      cover->being);

	const char *secret = sbx_path_holder(&taken.hazards.secrets, inquiry->path);

	if (secret && is_context)
		mask(inquiry, secret);
	else if (secret && inquiry->folder == inquiry->project)
		return mask_unless_committed(inquiry, secret, err);
	return 0;
}

static bool is_in_git_directory(const char *path)
{
	SBX_AUTO(sbx_strings) names = { 0 };

	sbx_strings_split(&names, path, '/');
	return sbx_strings_has(&names, ".git");
}

static void apply_workspace_mode(struct inquiry *inquiry)
{
	enum sbx_workspace_mode mode = inquiry->policy->workspace.mode;

	if (mode == SBX_WORKSPACE_EMPTY)
		lower(inquiry, SBX_ACCESS_NONE, "in the project, and workspace.mode is empty");
	else if (mode == SBX_WORKSPACE_COPY)
		lower(inquiry, SBX_ACCESS_READ,
		      "copied, and writes go to the copy (workspace.mode)");
	else if (mode == SBX_WORKSPACE_READ_ONLY)
		lower(inquiry, SBX_ACCESS_READ, "in the project, and workspace.mode is read-only");
}

static int look_closer(struct inquiry *inquiry, struct sbx_error *err)
{
	const struct sbx_sight *sight = &inquiry->sight;
	bool in_project = sbx_path_within(sight->path, inquiry->project);
	bool is_context = !in_project && sight->in_context;

	inquiry->folder = in_project ? inquiry->project : sight->granted;
	if (!inquiry->folder || sight->access == SBX_ACCESS_NONE)
		return 0;
	inquiry->path = sbx_path_within(sight->path, inquiry->folder);
	if (in_project && is_in_git_directory(inquiry->path))
		lower(inquiry, SBX_ACCESS_NONE, "replaced by a private git directory");
	else if (apply_hazards(inquiry, is_context, err) < 0)
		return -1;
	if (in_project)
		apply_workspace_mode(inquiry);
	return 0;
}

static char *reason_for(const struct inquiry *inquiry)
{
	static const char *const states[] = { "hidden", "read-only", "writable" };
	const struct sbx_sight *sight = &inquiry->sight;
	const char *state = states[sight->access];

	if (sight->rule)
		return sbx_format("%s, by %s in %s", state, sight->rule, sight->key);
	if (inquiry->cause)
		return sbx_format("%s: it is %s", state, inquiry->cause);
	if (sight->key)
		return sbx_format("%s (%s)", state, sight->key);
	return sbx_format("it is outside the project, and nothing grants it");
}

static char *remedy_for(const struct inquiry *inquiry, bool for_writing)
{
	const struct sbx_sight *sight = &inquiry->sight;

	if (sbx_equal(sight->key, "workspace.masks"))
		return sbx_format("add it to workspace.unmask");
	if (!inquiry->cause && (!sight->key || sbx_equal(sight->key, "filesystem.allow_read")))
		return sbx_format("add it to filesystem.allow_%s", for_writing ? "write" : "read");
	return NULL;
}

int check_path(const struct sbx_policy *policy, const char *project, const char *path,
               bool for_writing, struct finding *finding, struct sbx_error *err)
{
	struct sbx_view_request request = { policy, project, getenv("PATH") };
	SBX_AUTO(inquiry) inquiry = { policy, project };
	const struct sbx_sight *sight = &inquiry.sight;
	struct sbx_traits traits;

	if (sbx_project_check(project, err) < 0 ||
	    sbx_runtime_ask(policy->runtime, &traits, err) < 0)
		return -1;
	request.in_image = traits.images;
	if (sbx_view_look(&request, path, &inquiry.sight, err) < 0 ||
	    look_closer(&inquiry, err) < 0)
		return -1;
	*finding = (struct finding){
		.subject = sbx_strdup(sight->path),
		.allowed = sight->access >= (for_writing ? SBX_ACCESS_WRITE : SBX_ACCESS_READ),
		.access = sbx_strdup(sbx_access_names[sight->access]),
		.key = sbx_strdup(sight->key),
		.rule = sbx_strdup(sight->rule),
		.reason = reason_for(&inquiry),
	};
	finding->remedy = finding->allowed ? NULL : remedy_for(&inquiry, for_writing);
	return 0;
}

/* From the policy to what the runtime is to build, and to the environment inside. */
#include "supervisor.h"

#include "base/places.h"
#include "egress/requests.h"
#include "store/store.h"

static int ask_for_authority(struct supervisor *self, struct start *start, struct sbx_error *err)
{
	SBX_AUTO(sbx_ca_request) request = { .sandbox = sbx_strdup(self->record.name) };

	sbx_request_rules_hosts(&self->launch.policy, &request.hosts);
	SBX_EACH(credential, &self->launch.credentials)
		sbx_strings_add_all(&request.hosts, &credential->hosts);
	if (!request.hosts.count)
		return 0;
	if (sbx_stage_start(&start->authority, &sbx_ca_issue, NULL, err) < 0)
		return -1;
	sbx_stage_send(&start->authority, &request);
	return 0;
}

/*
 * A walk opens closed folders for a moment, which would mislead the search for denied paths. Every
 * walk that does, of any sandbox or command, holds the store's lock.
 */
static int keep_walks_out(const struct supervisor *self, struct sbx_store *store,
                          struct sbx_error *err)
{
	const struct sbx_policy *policy = &self->launch.policy;

	if (!policy->filesystem.deny_read.count && !policy->admin.deny_read.count)
		return 0;

	SBX_AUTO_FREE char *path = sbx_record_store(&self->record);

	return sbx_store_open(store, path, err);
}

static int build_view(struct supervisor *self, struct sbx_view *view, struct sbx_error *err)
{
	const struct sbx_policy_request *origin = &self->record.recipe.request;
	SBX_AUTO_FREE char *caches = sbx_project_path(origin->project, "caches");
	SBX_AUTO(sbx_store) store = { 0 };
	const struct sbx_view_request request = {
		.policy = &self->launch.policy,
		.project = origin->project,
		.search_path = self->launch.search_path,
		.program = origin->harness ? self->harness.command : origin->program,
		.caches = caches,
		.in_image = self->launch.image,
	};

	return keep_walks_out(self, &store, err) < 0 ? -1 : sbx_view_build(&request, view, err);
}

/* The stages were started before the grants were known, with a PATH that may lead into one. */
static int distrust_grants(struct supervisor *self, struct start *start, struct sbx_error *err)
{
	struct sbx_strings *writable = &self->record.writable;

	SBX_EACH(mount, &start->view.mounts)
		if (mount->kind == SBX_MOUNT_WRITABLE && sbx_equal(mount->source, mount->target))
			sbx_strings_add(writable, mount->source);
	if (!writable->count)
		return 0;
	sbx_strings_sort_unique(writable);
	sbx_record_distrust(&self->record);
	workspace_stages_release(&start->workspace.stages);
	return workspace_stages_start(&start->workspace.stages, &sbx_gitdir_prepare, err);
}

/* All that needs no walk of the project, and so is done during it. */
static int plan_surroundings(struct supervisor *self, struct start *start, struct sbx_error *err)
{
	const char *project = sbx_record_project(&self->record);
	struct sbx_mounts *mounts = &start->plan.mounts;

	start->plan.hostname = sbx_strdup(self->record.name);
	start->plan.home = sbx_place(SBX_PLACE_HOME, "");
	limits_plan(self, &start->plan);
	runtime_plan(self, &start->plan);
	make_placeholders(self);
	build_environment(self, &start->view);
	if (furnish_home(self, mounts, err) < 0 || hooks_plan(self, mounts, err) < 0 ||
	    errands_plan(self, mounts, err) < 0)
		return -1;
	sbx_mounts_add(mounts, SBX_MOUNT_WRITABLE, project, project)->owned = true;
	sbx_mounts_add_all(mounts, &start->view.mounts);
	sbx_strings_add_all(&self->session.notices, &start->view.notices);
	if (unpack_luggage(self, mounts, err) < 0 ||
	    (start->authority.call && await_stage(&start->authority, &self->egress.ca, err) < 0))
		return -1;
	return share_trust(self, mounts, err);
}

static int plan_workspace(struct supervisor *self, struct start *start, struct sbx_error *err)
{
	struct workspace *workspace = &start->workspace;
	struct sbx_mounts *mounts = &start->plan.mounts;

	if (workspace_prepare(self, workspace, &start->view, err) < 0 ||
	    ssh_plan(self, mounts, err) < 0 ||
	    cover_grants(self, &start->view, &workspace->gitdir, mounts, err) < 0 ||
	    cover_project(self, &start->view, &workspace->taken.hazards, &workspace->gitdir, mounts,
	                  err) < 0)
		return -1;
	workspace_redirect(&self->record, mounts);
	cover_past(sbx_record_project(&self->record), &start->view, &(struct sbx_strings){ 0 },
	           mounts);
	return 0;
}

int make_plan(struct supervisor *self, struct start *start, struct sbx_error *err)
{
	const char *harness = self->record.recipe.request.harness;

	if (ask_for_authority(self, start, err) < 0 ||
	    (harness && sbx_harness_load(harness, &self->harness, err) < 0) ||
	    build_view(self, &start->view, err) < 0 || distrust_grants(self, start, err) < 0 ||
	    workspace_begin(self, &start->workspace, err) < 0 ||
	    plan_surroundings(self, start, err) < 0)
		return -1;
	return plan_workspace(self, start, err);
}

/* A sandbox on another machine: here, handing it over to sbx-remote; there, being told its policy.
 */
#include "supervisor.h"

#include "base/path.h"
#include "record/copy.h"
#include "remote/remote.h"

#include <sys/mman.h>

/* The target cannot read the project, so the covers of dotenv files get their text here. */
static int dress_covers(struct supervisor *self, struct sbx_error *err)
{
	SBX_AUTO(sbx_copy) copy = { 0 };
	SBX_AUTO_FREE char *tree = sbx_record_workspace(&self->record);
	SBX_AUTO_FD int lock = sbx_copy_open(self->record.name, &copy, err);

	if (lock < 0)
		return -1;
	SBX_EACH(mount, &copy.gitdir.mounts) {
		const char *path =
			sbx_path_within(mount->target, sbx_record_project(&self->record));
		SBX_AUTO_FREE char *place = path ? sbx_path_join(tree, path) : NULL;

		/* Of one in a folder that is held back, not even the keys may go. */
		if (place && access(place, F_OK) == 0)
			dotenv_dress(self, mount);
	}
	return sbx_copy_save(self->record.name, &copy, SBX_DURABLE, err);
}

int remote_prepare(struct supervisor *self, struct workspace *workspace, struct sbx_view *view,
                   struct sbx_error *err)
{
	SBX_AUTO_FREE char *caches = sbx_project_path(sbx_record_project(&self->record), "caches");
	/* Of the view, only what it denies in the project matters here. */
	const struct sbx_view_request request = { &self->launch.policy,
		                                  sbx_record_project(&self->record),
		                                  .caches = caches, .in_image = true };

	make_placeholders(self);
	SBX_EACH(credential, &self->launch.credentials)
		sbx_credential_conceal(credential, &self->record.recipe.arguments);
	if (sbx_view_build(&request, view, err) < 0 || workspace_begin(self, workspace, err) < 0 ||
	    workspace_prepare(self, workspace, view, err) < 0)
		return -1;
	return dress_covers(self, err);
}

/* Copies come first, since one of `fds` may be where another is to go. */
static int place_fds(int fds[3])
{
	for (int i = 0; i < 3; i++)
		if ((fds[i] = fcntl(fds[i], F_DUPFD_CLOEXEC, SBX_REMOTE_DOOR_FD + 1)) < 0)
			return -1;
	for (int i = 0; i < 3; i++)
		if (dup2(fds[i], SBX_REMOTE_CONNECTION_FD + i) < 0)
			return -1;
	return 0;
}

int remote_hand_over(struct supervisor *self, struct sbx_error *err)
{
	SBX_AUTO_FREE char *program = sbx_stage_locate(sbx_remote_run.stage, err);
	SBX_AUTO_FD int order = memfd_create("launch", MFD_CLOEXEC);

	if (!program || sbx_shape_write(&sbx_launch_shape, &self->launch, order, err) < 0)
		return -1;
	if (lseek(order, 0, SEEK_SET) == 0 && dup2(order, STDIN_FILENO) == STDIN_FILENO &&
	    place_fds((int[]){ FIRST_CONNECTION, self->folder, self->door }) == 0)
		execl(program, program, sbx_remote_run.verb, NULL);
	return sbx_fail_errno(err, "run %s", program);
}

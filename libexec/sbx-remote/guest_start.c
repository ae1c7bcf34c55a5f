/* Receiving a sandbox, and starting a supervisor of this machine on it. */
#include "guest.h"

#include "base/clock.h"
#include "base/path.h"
#include "base/places.h"
#include "control/control.h"
#include "record/copy.h"
#include "runtime/runtime.h"

/* The origin of a copy that has had no agent. Here only a timeline needs a snapshot. */
#define NO_SNAPSHOT "none"

/* The project keeps its path, and the home does not. */
static void rehome(const struct guest *guest, const char *their_home, char **path)
{
	const char *below = sbx_path_within(*path, their_home);

	if (below && !sbx_path_within(*path, guest->project))
		sbx_replace(path, sbx_place(SBX_PLACE_HOME, below));
}

static void fit_policy(const struct guest *guest, struct terms *terms)
{
	struct sbx_policy *policy = &terms->policy;
	struct sbx_strings *lists[] = { &policy->filesystem.allow_read,
		                        &policy->filesystem.allow_write,
		                        &policy->filesystem.deny_read, &policy->admin.deny_read };

	for (size_t i = 0; i < SBX_COUNT(lists); i++)
		SBX_EACH(path, lists[i])
			rehome(guest, terms->home, path);
	/* A grant must not reach this user's other sandboxes, or the settings that they run under.
	 */
	sbx_strings_release(&policy->sources);
	sbx_strings_add_all(&policy->sources, &guest->own);
	if (lists[0]->count || lists[1]->count)
		sbx_strings_add(&policy->admin.deny_read, guest->own.items[0]);
	sbx_replace(&policy->runtime, sbx_strdup(SBX_NATIVE_RUNTIME));
	sbx_replace(&policy->remote.carried, sbx_path_join(guest->root, "config"));
}

static bool is_carried(const struct terms *terms, const char *name)
{
	SBX_EACH(file, &terms->files)
		if (sbx_equal(file->path, name))
			return true;
	return false;
}

static int remove_others(const struct terms *terms, const char *name, struct sbx_error *err)
{
	SBX_AUTO_FREE char *path = sbx_path_join(terms->policy.remote.carried, name);
	SBX_AUTO(sbx_strings) entries = { 0 };

	if (is_carried(terms, name) || unlink(path) == 0)
		return 0;
	if (sbx_folder_list(AT_FDCWD, path, &entries, err) < 0)
		return -1;
	SBX_EACH(entry, &entries) {
		SBX_AUTO_FREE char *below = sbx_path_join(name, *entry);

		if (remove_others(terms, below, err) < 0)
			return -1;
	}
	return 0;
}

int guest_adopt_terms(const struct guest *guest, struct terms *terms, struct sbx_error *err)
{
	if (terms->fault)
		return 0;
	fit_policy(guest, terms);
	SBX_EACH(file, &terms->files) {
		SBX_AUTO_FREE char *path = sbx_path_join(terms->policy.remote.carried, file->path);
		SBX_AUTO_FREE char *folder = sbx_path_parent(path);

		if (sbx_folder_make(folder, err) < 0 ||
		    sbx_file_replace(AT_FDCWD, path, file->text, strlen(file->text), 0600,
		                     SBX_ATOMIC_ONLY, err) < 0)
			return -1;
	}
	/* Only now, so that a daemon that starts meanwhile misses no rule. */
	return remove_others(terms, "", err);
}

static void fit_mounts(const struct guest *guest, const char *their_home, struct sbx_mounts *mounts)
{
	SBX_AUTO_FREE char *folder = sbx_sandbox_path(guest->errand.sandbox, "");
	SBX_AUTO_FREE char *real = realpath(folder, NULL);

	SBX_EACH(mount, mounts) {
		rehome(guest, their_home, &mount->target);
		if (mount->source && mount->kind != SBX_MOUNT_LINK && *mount->source != '/')
			sbx_replace(&mount->source, sbx_path_join(real ?: folder, mount->source));
	}
}

static void fit_order(const struct guest *guest, struct order *order)
{
	struct sbx_launch *launch = &order->launch;

	fit_mounts(guest, order->terms.home, &order->gitdir.mounts);
	fit_mounts(guest, order->terms.home, &launch->luggage.mounts);
	SBX_EACH(edit, &launch->luggage.edits)
		rehome(guest, order->terms.home, &edit->path);
	sbx_policy_release(&launch->policy);
	sbx_shape_copy(&sbx_policy_shape, &order->terms.policy, &launch->policy);
	sbx_policy_request_unfix(&launch->recipe.request);
	sbx_replace(&launch->search_path, sbx_strdup(getenv("PATH")));
	sbx_replace(&launch->target, NULL);
	launch->create = launch->disposable = false;
}

/* The supervisor then finds a stopped sandbox, whose copy has been made. */
static int lay_records(const struct guest *guest, const struct order *order, struct sbx_error *err)
{
	char *name = guest->errand.sandbox;
	struct sbx_record record = {
		name,
		order->seed,
		.recipe.request.project = guest->project,
		.created_ms = sbx_clock_ms(CLOCK_REALTIME),
		.workspace = order->launch.policy.workspace.mode,
		.setup_command = order->setup_command,
		.masks = order->launch.policy.workspace.masks,
		.unmask = order->launch.policy.workspace.unmask,
		.stints = { (struct sbx_stint[]){ { .fate = SBX_FATE_KEPT }, {} }, 1 },
	};
	SBX_AUTO(sbx_copy) copy = { 0 };
	SBX_AUTO(sbx_taken) taken = { 0 };
	SBX_AUTO_FREE char *tree = sbx_record_workspace(&record);
	SBX_AUTO_FREE char *notes = sbx_sandbox_path(name, SBX_COPY_NOTES);
	SBX_AUTO_FREE char *store = sbx_project_path(guest->project, SBX_STORE_FOLDER);
	const struct sbx_take_request first = { tree,         store,         name,          NULL,
		                                record.masks, record.unmask, .notes = notes };
	SBX_AUTO_FD int lock = sbx_copy_open(name, &copy, err);

	if (lock < 0 || sbx_folder_make(notes, err) < 0 ||
	    (order->launch.recipe.request.harness &&
	     sbx_equal(copy.origin ?: NO_SNAPSHOT, NO_SNAPSHOT) &&
	     sbx_stage_call(&sbx_snapshot_take, &first, &taken, err) < 0))
		return -1;

	char *origin = taken.snapshot ?: copy.origin ?: NO_SNAPSHOT;
	const struct sbx_copy laid = { origin, order->gitdir, origin };

	if (sbx_copy_save(name, &laid, SBX_DURABLE, err) < 0)
		return -1;
	return sbx_record_save(&record, SBX_DURABLE, err);
}

/* Until the stamps are back, nothing here counts as work. */
static int receive_copy(struct guest *guest, struct sbx_error *err)
{
	const struct errand *errand = &guest->errand;
	SBX_AUTO_FREE char *folder = sbx_sandbox_path(errand->sandbox, "");
	SBX_AUTO_FREE char *home = sbx_sandbox_path(errand->sandbox, SBX_HOME_FOLDER);
	SBX_AUTO_FREE char *layers = sbx_sandbox_path(errand->sandbox, SBX_LAYERS_FOLDER);
	SBX_AUTO_FD int lock = sbx_folder_make(folder, err) < 0
	                               ? -1
	                               : sbx_record_lock(errand->sandbox, SBX_LOCK_BRIEFLY, err);

	if (lock < 0 || (!errand->keeps_copy && sbx_copy_discard(errand->sandbox, err) < 0) ||
	    (!errand->keeps_home && (sbx_tree_remove(AT_FDCWD, home, err) < 0 ||
	                             sbx_tree_remove(AT_FDCWD, layers, err) < 0)))
		return -1;
	link_put_json(&guest->link, FRAME_NOTE, &reading_shape,
	              &(struct reading){ .has_copy = unlink(guest->trees.stamps) == 0 });
	if (trees_receive(&guest->trees, &guest->link, err) < 0)
		return -1;
	return trees_stamp(&guest->trees, err);
}

/* The credentials go from the link to the supervisor's pipe, and nowhere else. */
static int start_supervisor(struct guest *guest, const struct sbx_launch *launch,
                            struct sbx_error *err)
{
	SBX_AUTO(sbx_sandbox_name) reply = { 0 };
	SBX_AUTO(sbx_session) state = { 0 };
	struct sbx_stage supervisor = { 0 };
	int ends[2];

	if (sbx_socket_pair(ends) < 0)
		return sbx_fail_errno(err, "make a socket");

	SBX_AUTO(sbx_fds) theirs = { { ends[1] }, 1 };

	guest->starter = ends[0];
	if (sbx_stage_start(&supervisor, &sbx_supervise_run, &theirs, err) < 0)
		return -1;
	sbx_fds_release(&theirs);
	sbx_stage_send(&supervisor, launch);
	if (sbx_control_query(guest->starter, &(struct sbx_control_message){ SBX_CONTROL_ASK },
	                      &state, err) > 0)
		return 0;
	return sbx_stage_receive(&supervisor, &reply, err) < 0
	               ? -1
	               : sbx_fail(err, "not_running", "%s stopped at once", launch->name);
}

int guest_start(struct guest *guest, struct sbx_error *err)
{
	SBX_AUTO(order) order = { 0 };
	struct sbx_error ignored;

	if (receive_copy(guest, err) < 0) {
		/* The other machine forgets a first seed that was cut short. */
		if (!guest->errand.keeps_home && !guest->errand.keeps_copy)
			(void)!sbx_tree_remove(AT_FDCWD, guest->root, &ignored);
		return -1;
	}
	if (link_receive_note(&guest->link, &order_shape, &order, err) < 0)
		return -1;
	guest->project = sbx_strdup(order.launch.recipe.request.project);
	if (guest_adopt_terms(guest, &order.terms, err) < 0)
		return -1;
	fit_order(guest, &order);
	if (lay_records(guest, &order, err) < 0)
		return -1;
	return start_supervisor(guest, &order.launch, err);
}

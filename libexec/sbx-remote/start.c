/* Starting a sandbox on its target, and taking up one that runs there already. */
#include "visit.h"

#include "control/control.h"
#include "event/feed.h"
#include "record/copy.h"

#define RETRY_FIRST_SECONDS 2
#define RETRY_LAST_SECONDS 60

/* Whoever started us must not be kept waiting on a pipe. */
static void let_go_of(int stream)
{
	SBX_AUTO_FD int nowhere = open("/dev/null", O_RDWR | O_CLOEXEC);

	dup2(nowhere, stream);
}

/* Returns as fork(2) does. The child is nobody's to wait for. */
static pid_t leave_caller(void)
{
	pid_t child = fork();

	if (child == 0) {
		setsid();
		for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
			let_go_of(stream);
	}
	return child;
}

/* Edits of the policy, asks and logs wait for the link, so it is not left to the next command. */
static _Noreturn void keep_trying(const char *name)
{
	struct sbx_error err = { "unreachable" };

	for (unsigned pause = RETRY_FIRST_SECONDS; sbx_equal(err.code, "unreachable");
	     pause = SBX_MIN(2 * pause, RETRY_LAST_SECONDS)) {
		sleep(pause);
		if (sbx_remote_call(&sbx_remote_rejoin, name, &err) == 0)
			break;
	}
	_exit(0);
}

static int write_order(struct visit *visit, struct order *order, struct sbx_error *err)
{
	struct sbx_launch *launch = &order->launch;
	SBX_AUTO(sbx_copy) copy = { 0 };

	if (sbx_copy_peek(launch->name, &copy, err) < 0)
		return -1;
	sbx_shape_copy(&sbx_gitdir_shape, &copy.gitdir, &order->gitdir);
	order->seed = sbx_strdup(visit->record.seed);
	order->setup_command = sbx_strdup(visit->record.setup_command);
	terms_make(&visit->record, &launch->policy, &order->terms);
	sbx_policy_release(&launch->policy);
	/* The target would store them, and the value of an --env can hold a credential. */
	for (struct sbx_flag_settings *flags = &launch->recipe.request.flags; flags->count;)
		sbx_flag_setting_release(&flags->items[--flags->count]);
	sbx_strings_release(&launch->recipe.labels);
	sbx_replace(&launch->luggage.copy, NULL);
	visit->errand.verb = ERRAND_START;
	visit_add_mounts(visit, &order->gitdir.mounts);
	visit_add_mounts(visit, &launch->luggage.mounts);
	return order->terms.fault ? sbx_fail(err, "bad_value", "%s", order->terms.fault) : 0;
}

static int check_size(const struct visit *visit, int64_t max_mb, struct sbx_error *err)
{
	int64_t size_bytes = trees_measure(&visit->trees, err);

	if (size_bytes <= max_mb * (int64_t)SBX_MIB)
		return size_bytes < 0 ? -1 : 0;
	sbx_fail(err, "too_large", "the copy has %.1f MiB with its history, over the limit of %jd",
	         (double)size_bytes / SBX_MIB, (intmax_t)max_mb);
	return sbx_hint(err, "raise workspace.max_upload_mb, or pass --runtime native");
}

static int seed(struct visit *visit, const struct sbx_policy *policy, struct sbx_error *err)
{
	/* Here the home is empty, and only says that the target is to keep the real one. */
	SBX_AUTO_FREE char *home = sbx_sandbox_path(visit->record.name, SBX_HOME_FOLDER);
	struct reading reading = { 0 };

	visit->errand.keeps_home = access(home, F_OK) == 0;
	visit->errand.keeps_copy = access(visit->trees.stamps, F_OK) == 0;
	visit->errand.admin_digest = admin_digest();
	if ((!visit->errand.keeps_copy &&
	     check_size(visit, policy->workspace.max_upload_mb, err) < 0) ||
	    visit_begin(visit, ERRAND_START, &reading, err) < 0)
		return -1;
	if (!reading.has_copy)
		unlink(visit->trees.stamps);
	return trees_send(&visit->trees, &visit->link, err) < 0 ? -1 : sbx_folder_make(home, err);
}

/* No process of the user's has run, so there is no work to gather. */
static int give_up(struct sbx_record *record, bool is_new)
{
	struct sbx_error ignored;

	record->live = false;
	(void)!(is_new ? sbx_record_delete(record, &ignored)
	               : sbx_record_save(record, SBX_DURABLE, &ignored));
	return -1;
}

int run_run(SBX_UNUSED const void *request, void *reply, struct sbx_error *err)
{
	const struct post post = { SBX_REMOTE_LOCK_FD, SBX_REMOTE_DOOR_FD,
		                   SBX_REMOTE_CONNECTION_FD };
	SBX_AUTO(visit) visit = NO_VISIT;
	SBX_AUTO(order) order = { 0 };
	const struct sbx_launch *launch = &order.launch;
	struct reading reading = { 0 };

	if (sbx_stage_read_request(&sbx_launch_shape, &order.launch, err) < 0 ||
	    visit_plan(&visit, launch->name, err) < 0)
		return -1;
	let_go_of(STDIN_FILENO);
	if (write_order(&visit, &order, err) < 0 || seed(&visit, &order.terms.policy, err) < 0)
		return give_up(&visit.record, launch->create);
	link_put_json(&visit.link, FRAME_NOTE, &order_shape, &order);
	/* If the link is what failed, it may well be running. */
	if (visit_catch_up(&visit, &reading, err) < 0)
		return sbx_equal(err->code, "unreachable") ? -1
		                                           : give_up(&visit.record, launch->create);
	let_go_of(STDERR_FILENO);
	sbx_feed_add_life(launch->name, launch->create ? "created" : "started", NULL);
	((struct sbx_remote_sandbox *)reply)->name = sbx_strdup(launch->name);
	sbx_launch_release(&order.launch);
	if (stand_in(&visit, post, &order.terms, err) == 0)
		return 0;
	if (leave_caller() == 0)
		keep_trying(visit.record.name);
	return -1;
}

static bool has_stand_in(const char *name)
{
	SBX_AUTO_FREE char *path = sbx_sandbox_path(name, "");
	SBX_AUTO_FD int folder = open(path, O_PATH | O_CLOEXEC);
	SBX_AUTO_FD int connection = sbx_socket_connect(folder, SBX_CONTROL_SOCKET);

	return connection >= 0;
}

int run_rejoin(const void *request, void *reply, struct sbx_error *err)
{
	const char *name = ((const struct sbx_remote_sandbox *)request)->name;
	struct post post = { -1, -1, -1 };
	SBX_AUTO(visit) visit = NO_VISIT;
	SBX_AUTO(terms) terms = { 0 };
	struct reading reading = { 0 };

	((struct sbx_remote_sandbox *)reply)->name = sbx_strdup(name);
	if (visit_take_turn(&visit, name, err) < 0 || visit_plan(&visit, name, err) < 0)
		return -1;
	if (!visit.record.live || has_stand_in(name))
		return 0;
	if (visit_begin(&visit, ERRAND_REJOIN, NULL, err) < 0 ||
	    visit_catch_up(&visit, &reading, err) < 0 ||
	    (post.lock = sbx_record_lock(name, SBX_LOCK_BRIEFLY, err)) < 0)
		return -1;
	if (!reading.runs)
		return stand_in(&visit, post, &terms, err);
	unlinkat(post.lock, SBX_CONTROL_SOCKET, 0);
	if ((post.door = sbx_socket_listen(post.lock, SBX_CONTROL_SOCKET)) < 0 || chdir("/") < 0)
		return sbx_fail_errno(err, "listen for commands");
	sbx_close(&visit.turn);

	pid_t child = leave_caller();

	/* The transport is the child's to use, and ends when the child closes the link. */
	visit.link.transport.child.pid = 0;
	if (child != 0)
		return child < 0 ? sbx_fail_errno(err, "start a process") : 0;
	if (stand_in(&visit, post, &terms, err) < 0)
		keep_trying(name);
	_exit(0);
}

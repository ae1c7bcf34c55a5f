/* Taking an errand from another machine, which the user's ssh has let in. */
#include "guest.h"

#include "base/path.h"
#include "base/places.h"
#include "control/control.h"
#include "record/changes.h"

#include <glob.h>

#define GUESTS "guests"
#define KNOCKER "knock"
#define PATIENCE_MS 300000
#define KNOCK_PAUSE_US 20000

static int64_t count_running(const char *pattern)
{
	SBX_AUTO_FREE char *state = sbx_place(SBX_PLACE_STATE, "");
	int64_t count = 0;
	glob_t found;

	if (chdir(state) < 0 || glob(pattern, 0, NULL, &found) != 0)
		return 0;
	for (size_t i = 0; i < found.gl_pathc; i++) {
		SBX_AUTO_FD int folder = open(found.gl_pathv[i], O_PATH | O_CLOEXEC);
		SBX_AUTO_FD int connection = sbx_socket_connect(folder, SBX_CONTROL_SOCKET);

		count += connection >= 0;
	}
	globfree(&found);
	return count;
}

/* A guest's policy is resolved elsewhere, so other limits than those it met cannot be kept. */
static int check_admin(const struct errand *errand, struct sbx_error *err)
{
	SBX_AUTO_FREE char *digest = admin_digest();

	if (!digest || sbx_equal(digest, errand->admin_digest))
		return 0;
	sbx_fail(err, "limited", "its admin file is not the same as this machine's");
	return sbx_hint(err,
	                "have both machines use one admin file, or run sandbox there yourself");
}

static int probe(struct guest *guest, struct sbx_error *err)
{
	const struct errand *errand = &guest->errand;
	const char *wanted = errand->program;
	SBX_AUTO_FREE char *program =
		wanted ? sbx_program_find(wanted, getenv("PATH") ?: "") : NULL;
	double load = 0;

	if (wanted && !program && (*wanted != '/' || access(wanted, X_OK) < 0)) {
		sbx_fail(err, "not_installed", "there is no '%s' in the PATH that ~/.profile sets",
		         wanted);
		return errand->install ? sbx_hint(err, "install it there with: %s", errand->install)
		                       : -1;
	}
	getloadavg(&load, 1);

	struct reading reading = {
		count_running("sandboxes/*") + count_running(GUESTS "/*/state/sandbox/sandboxes/*"),
		sysconf(_SC_NPROCESSORS_ONLN),
		(int64_t)(load * 100),
	};

	link_put_json(&guest->link, FRAME_NOTE, &reading_shape, &reading);
	return 0;
}

/* From here on, we and all that we start know of no other sandbox, and no other settings. */
static int move_in(struct guest *guest, struct sbx_error *err)
{
	const struct errand *errand = &guest->errand;

	if (!errand->sandbox || !errand->guest || !sbx_path_is_plain(errand->guest) ||
	    strchr(errand->guest, '/'))
		return link_fail_garbled(&guest->link, err);
	*SBX_PUSH(&guest->own) = sbx_place(SBX_PLACE_STATE, "");
	*SBX_PUSH(&guest->own) = sbx_place(SBX_PLACE_CONFIG, "");
	guest->root = sbx_format("%s/" GUESTS "/%s", guest->own.items[0], errand->guest);

	SBX_AUTO_FREE char *state = sbx_path_join(guest->root, "state");
	SBX_AUTO_FREE char *config = sbx_path_join(guest->root, "config");

	setenv("XDG_STATE_HOME", state, 1);
	setenv("XDG_CONFIG_HOME", config, 1);
	guest->trees.stamps = sbx_sandbox_path(errand->sandbox, SBX_REMOTE_STAMPS);
	SBX_EACH(part, &errand->parts)
		*SBX_PUSH(&guest->trees) =
			(struct part){ sbx_sandbox_path(errand->sandbox, part->path),
			               part->writable };
	return sbx_name_check(errand->sandbox, err);
}

/* The server of a link that was cut may not know yet. The lock lasts as long as this process. */
static int take_over(struct guest *guest, struct sbx_error *err)
{
	int lock;

	if (sbx_folder_make(guest->root, err) < 0)
		return -1;

	SBX_AUTO_FD int root = open(guest->root, O_PATH | O_CLOEXEC);

	while ((lock = sbx_lock(AT_FDCWD, guest->root, SBX_LOCK_TRY, err)) < 0) {
		SBX_AUTO_FD SBX_UNUSED int knock = sbx_socket_connect(root, KNOCKER);

		if (!sbx_equal(err->code, "busy"))
			return -1;
		usleep(KNOCK_PAUSE_US);
	}
	unlinkat(lock, KNOCKER, 0);
	guest->link.interrupt = guest->knocks = sbx_socket_listen(lock, KNOCKER);
	return guest->knocks < 0 ? sbx_fail_errno(err, "listen in %s", guest->root) : 0;
}

static int fetch(struct guest *guest, struct sbx_error *err)
{
	if (access(guest->trees.stamps, F_OK) < 0)
		return sbx_fail(err, "no_copy", "it has no whole copy for %s",
		                guest->errand.sandbox);
	guest->trees.homeward = true;

	int crossed = trees_send(&guest->trees, &guest->link, err);

	if (crossed > 0)
		link_put_json(&guest->link, FRAME_NOTE, &reading_shape, &(struct reading){ 0 });
	return crossed;
}

static int list_changes(struct guest *guest, struct sbx_error *err)
{
	const struct sbx_remote_span *span = &guest->errand.span;
	SBX_AUTO(sbx_record) record = { 0 };
	SBX_AUTO(sbx_diff) diff = { 0 };

	if (sbx_record_load(guest->errand.sandbox, &record, err) < 0 ||
	    sbx_changes_list(&record, &span->tree, span->patch, &diff.changes, err) < 0)
		return -1;
	diff.project = sbx_strdup(sbx_record_project(&record));
	diff.store = sbx_project_path(diff.project, SBX_STORE_FOLDER);
	diff.from = sbx_strdup(span->tree.before);
	diff.to = sbx_strdup(span->tree.after);
	link_put_json(&guest->link, FRAME_NOTE, &sbx_diff_shape, &diff);
	return 0;
}

static int remove_guest(struct guest *guest, struct sbx_error *err)
{
	if (sbx_control_stop(guest->errand.sandbox, err) < 0 ||
	    sbx_tree_remove(AT_FDCWD, guest->root, err) < 0)
		return -1;
	link_put_json(&guest->link, FRAME_NOTE, &reading_shape, &(struct reading){ 0 });
	return 0;
}

static int serve(struct guest *guest, struct sbx_error *err)
{
	const struct errand *errand = &guest->errand;

	if (link_receive_note(&guest->link, &errand_shape, &guest->errand, err) < 0 ||
	    (errand->verb <= ERRAND_START && check_admin(errand, err) < 0))
		return -1;
	if (errand->verb == ERRAND_PROBE)
		return probe(guest, err);
	if (move_in(guest, err) < 0)
		return -1;
	if (errand->verb == ERRAND_FETCH)
		return fetch(guest, err);
	if (errand->verb == ERRAND_CHANGES)
		return list_changes(guest, err);
	if (take_over(guest, err) < 0)
		return -1;
	if (errand->verb == ERRAND_REMOVE)
		return remove_guest(guest, err);
	if (errand->verb == ERRAND_START && guest_start(guest, err) < 0)
		return -1;
	return guest_attend(guest, err);
}

int run_serve(SBX_UNUSED const void *request, SBX_UNUSED void *reply, struct sbx_error *err)
{
	static struct guest guest = {
		.link = { STDIN_FILENO, STDOUT_FILENO, -1, PATIENCE_MS, "the user's machine" },
		.knocks = -1,
		.starter = -1,
	};
	SBX_AUTO(sbx_buffer) document = { 0 };

	fcntl(STDIN_FILENO, F_SETFL, O_NONBLOCK);
	fcntl(STDOUT_FILENO, F_SETFL, O_NONBLOCK);
	sbx_buffer_add_text(&guest.link.unsent, "\n" GREETING RELEASE "\n");
	if (serve(&guest, err) < 0) {
		if (sbx_equal(err->code, "unreachable"))
			return 0;
		sbx_stage_print_error(err, &document);
		link_put(&guest.link, FRAME_FAILED, 0, document.data, document.length);
	}
	return link_flush(&guest.link, err);
}

/*
 * Covering what has appeared in a shared folder. The kernel does not say who made a file, so a
 * secret that is new to the sandbox is treated as a start would treat it. A socket does tell
 * whose it is.
 */
#include "supervisor.h"

#include "base/clock.h"
#include "base/path.h"
#include "base/sorted.h"

#include <sys/socket.h>
#include <sys/un.h>

#define SOCKET_LIST_MAX_BYTES (64 * SBX_MIB)

bool findings_match(const struct sbx_strings *patterns, const char *relative, bool or_above)
{
	struct sbx_globs *globs = sbx_globs_new(patterns);
	bool found =
		or_above ? sbx_globs_cover(globs, relative) : sbx_globs_match(globs, relative) >= 0;

	sbx_globs_free(globs);
	return found;
}

static bool changed_since(const char *path, int64_t since_ms)
{
	struct stat status;

	return lstat(path, &status) == 0 && sbx_timespec_ms(status.st_ctim) >= since_ms;
}

/* Source that was committed with a key in it, such as a test, is there to be edited. */
static bool stays_visible(const struct supervisor *self, const struct site *site,
                          const char *secret, const char *path)
{
	const struct sbx_record *record = &self->record;

	return sbx_equal(site->path, sbx_record_project(record)) &&
	       sbx_sorted_covers(&sbx_record_stint(record)->visible, secret) &&
	       (!changed_since(path, self->watcher.since_ms) ||
	        (site->kind == SITE_PROJECT && !findings_match(&record->masks, secret, true)));
}

void findings_sift_secrets(struct supervisor *self, const struct site *site,
                           struct sbx_strings *secrets)
{
	const char *project = sbx_record_project(&self->record);
	SBX_AUTO(sbx_strings) all = *secrets;

	*secrets = (struct sbx_strings){ 0 };
	SBX_EACH(secret, &all) {
		SBX_AUTO_FREE char *path = sbx_path_join(site->path, *secret);

		/* In a folder around the project, the project is a site of its own. */
		if (sbx_path_within(path, project) && !sbx_path_within(site->path, project))
			continue;
		if (!covers_have(self, path, true) && !stays_visible(self, site, *secret, path) &&
		    !claims_vouch(self, path))
			sbx_strings_add(secrets, *secret);
	}
}

void findings_add_denied(const struct supervisor *self, const struct site *site,
                         const struct sbx_strings *changed, struct sbx_strings *secrets)
{
	SBX_AUTO(sbx_strings) paths = { 0 };
	SBX_AUTO(sbx_strings) denied = { 0 };

	SBX_EACH(relative, changed)
		*SBX_PUSH(&paths) = sbx_path_join(site->path, *relative);
	sbx_view_find_denied(&self->launch.policy, &paths, &denied);
	SBX_EACH(path, &denied) {
		const char *relative = sbx_path_within(*path, site->path);
		/* In the project a cover is not enough: git must be told to pass over it. */
		bool is_known = site->kind == SITE_PROJECT
		                        ? sbx_path_holder(&self->session.masked, relative) != NULL
		                        : covers_have(self, *path, true);

		if (*relative && !is_known && !sbx_path_holder(secrets, relative))
			sbx_strings_add(secrets, relative);
	}
}

/*
 * No diff shows what was masked. A sandbox must not earn that for code by putting a key in it, or
 * for its edit of a committed file.
 */
static bool is_kept_from_diffs(const struct supervisor *self, const struct sbx_mount *mask,
                               const char *relative)
{
	return mask->kind == SBX_MOUNT_HIDE &&
	       findings_match(&self->record.masks, relative, true) &&
	       !findings_match(&self->watcher.on_open, relative, false) &&
	       !sbx_sorted_covers(&sbx_record_stint(&self->record)->visible, relative);
}

void findings_hide_secrets(struct supervisor *self, const struct site *site,
                           struct sbx_mounts *masks)
{
	struct sbx_stint *stint = sbx_record_stint(&self->record);
	SBX_AUTO_FREE char *being = sbx_format(
		", being a new secret; if it is the agent's own, 'sandbox unmask %s FILE' shows it",
		self->record.name);

	SBX_EACH(mask, masks)
		dotenv_dress(self, mask);
	covers_add(self, masks, site->kind == SITE_PROJECT ? being : ", being a new secret");
	if (site->kind != SITE_PROJECT || !masks->count)
		return;
	SBX_EACH(mask, masks) {
		const char *relative = sbx_path_within(mask->target, site->path);

		sbx_strings_add(&self->session.masked, relative);
		if (is_kept_from_diffs(self, mask, relative))
			sbx_strings_add(&stint->masked, relative);
		sbx_strings_add(&stint->late, relative);
		sbx_strings_add(&self->watcher.late, relative);
	}
	sbx_strings_sort_unique(&stint->masked);
	sbx_strings_sort_unique(&stint->late);
	save_record(self);
}

/* The list has a path as it was given to bind(2), which may be a relative one. */
static bool is_listed(const struct sbx_buffer *list, const char *path)
{
	SBX_AUTO_FREE char *ending = sbx_format("%s\n", path);

	for (const char *part = ending; list->length && part; part = strchr(part + 1, '/')) {
		SBX_AUTO_FREE char *whole = sbx_format(" %s", part == ending ? part : part + 1);
		SBX_AUTO_FREE char *dotted = sbx_format(".%s", part);

		if (strstr(list->data, whole) || strstr(list->data, dotted))
			return true;
	}
	return false;
}

/* Asking for a datagram makes no connection, and is refused only by a file that nobody holds. */
static bool is_live_socket(const struct site *site, const char *relative)
{
	SBX_AUTO_FD int top = open(site->path, O_PATH | O_CLOEXEC);
	SBX_AUTO_FD int file = sbx_open_beneath(top, relative, O_PATH, 0);
	SBX_AUTO_FD int probe = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	struct sockaddr_un address = { AF_UNIX };

	snprintf(address.sun_path, sizeof(address.sun_path), "/proc/self/fd/%d", file);
	return file >= 0 && (connect(probe, (struct sockaddr *)&address, sizeof(address)) == 0 ||
	                     errno != ECONNREFUSED);
}

void findings_hide_sockets(struct supervisor *self, const struct site *site,
                           const struct sbx_strings *endpoints)
{
	SBX_AUTO_FREE char *table = sbx_format("/proc/%d/net/unix", (int)self->watcher.init);
	SBX_AUTO(sbx_buffer) own = { 0 };
	SBX_AUTO(sbx_remount) masks = { 0 };
	struct sbx_error ignored;

	if (endpoints->count &&
	    sbx_file_read(AT_FDCWD, table, SOCKET_LIST_MAX_BYTES, &own, &ignored) < 0)
		sbx_buffer_release(&own);
	SBX_EACH(endpoint, endpoints) {
		SBX_AUTO_FREE char *path = sbx_path_join(site->path, *endpoint);

		if (!covers_have(self, path, true) && !is_listed(&own, path) &&
		    is_live_socket(site, *endpoint))
			sbx_mounts_add(&masks.mounts, SBX_MOUNT_HIDE, path, NULL);
	}
	covers_add(self, &masks.mounts, ", being a socket that was opened outside");
}

/* A walk can miss the other name of a link that is just being made, so two have to agree. */
static void sift_links(struct supervisor *self, struct site *site, struct sbx_strings *paths)
{
	SBX_AUTO(sbx_strings) all = *paths;

	*paths = (struct sbx_strings){ 0 };
	SBX_EACH(relative, &all) {
		SBX_AUTO_FREE char *path = sbx_path_join(site->path, *relative);

		if (covers_have(self, path, false))
			continue;
		if (!sbx_strings_has(&site->seemed_linked, *relative))
			site->has_links = true;
		else
			sbx_strings_add(paths, *relative);
	}
}

void findings_pin_links(struct supervisor *self, struct site *site, struct sbx_hazards *hazards)
{
	SBX_AUTO(sbx_strings) found = { 0 };
	SBX_AUTO(sbx_remount) pins = { 0 };
	struct sbx_error err;

	sbx_strings_add_all(&found, &hazards->linked_files);
	sbx_strings_add_all(&found, &hazards->linked_folders);
	sift_links(self, site, &hazards->linked_files);
	sift_links(self, site, &hazards->linked_folders);
	sbx_strings_release(&site->seemed_linked);
	sbx_strings_add_all(&site->seemed_linked, &found);
	if (cover_links(self, site->path, hazards, &pins.mounts, &err) < 0)
		loop_stop(self, err.message);
	covers_add(self, &pins.mounts, ", being hard-linked to somewhere else");
}

/*
 * Following edits of the policy. The network follows at once, and is cut while the policy does not
 * resolve. Mounts and the environment were made at the start, and follow at the next.
 */
#include "supervisor.h"

#include "base/path.h"
#include "record/first_policy.h"
#include "rules/rules.h"

#include <limits.h>
#include <sys/inotify.h>

/* An editor saves in several steps. */
#define QUIET_MS 50
/* The kernel allows a user only so many watches. Without one, we look for ourselves. */
#define UNWATCHED_MS 900
#define CHANGES (IN_CLOSE_WRITE | IN_CREATE | IN_DELETE | IN_MOVE | IN_ATTRIB | IN_ONLYDIR)

static bool concerns_us(const struct policy_watch *watch, const struct inotify_event *event)
{
	SBX_EACH(watched, &watch->names)
		if (watched->watch == event->wd &&
		    (!watched->name || !event->len || sbx_equal(watched->name, event->name)))
			return true;
	return event->mask & IN_Q_OVERFLOW;
}

static void on_change(struct supervisor *self, int inotify)
{
	_Alignas(struct inotify_event) char
		events[16 * (sizeof(struct inotify_event) + NAME_MAX + 1)];
	ssize_t length = read(inotify, events, sizeof(events));

	for (ssize_t at = 0; at < length;) {
		const struct inotify_event *event = (const void *)(events + at);

		/* A timer that is running stays, or a stream of writes could hold it off for ever.
		 */
		if (concerns_us(&self->watch, event) && !self->loop.timers[TIMER_RELOAD].act)
			loop_after(self, TIMER_RELOAD, QUIET_MS, reload_policy);
		at += (ssize_t)(sizeof(*event) + event->len);
	}
}

/* Watches `name` in `folder`, or all of it if that is NULL, or else the way to where it would be.
 */
static bool watch_in(struct policy_watch *watch, const char *folder, const char *name)
{
	int added = inotify_add_watch(watch->inotify, folder, CHANGES);
	bool is_missing = added < 0 && (errno == ENOENT || errno == ENOTDIR);
	SBX_AUTO_FREE char *parent = sbx_path_parent(folder);

	if (added >= 0)
		*SBX_PUSH(&watch->names) = (struct watched_name){ added, sbx_strdup(name) };
	return is_missing ? watch_in(watch, parent, sbx_path_name(folder)) : added >= 0;
}

static bool watch_path(struct policy_watch *watch, const char *path)
{
	/* People keep their configuration in a repository of dotfiles, and link to it. */
	SBX_AUTO_FREE char *real = realpath(path, NULL);
	bool is_watched = watch_in(watch, path, NULL);

	return (!real || sbx_equal(real, path) || watch_in(watch, real, NULL)) && is_watched;
}

static bool watch_sources(struct supervisor *self)
{
	const char *project = sbx_record_project(&self->record);
	struct policy_watch *watch = &self->watch;
	SBX_AUTO(sbx_strings) paths = { 0 };
	bool watched = true;

	if (watch->inotify < 0 && (watch->inotify = inotify_init1(IN_CLOEXEC | IN_NONBLOCK)) >= 0)
		loop_watch(self, watch->inotify, on_change);
	while (watch->names.count)
		free(watch->names.items[--watch->names.count].name);
	sbx_policy_inputs(&self->launch.policy, project, &paths);
	if (self->harness.hooks.tier)
		sbx_rules_folders(project, NULL, &paths);
	SBX_EACH(path, &paths)
		watched &= watch_path(watch, *path);
	return watched;
}

/* A credential goes on only to the hosts that it was bound to at the start and still is. */
static void narrow_credential(struct sbx_credential *credential, const struct sbx_policy *policy)
{
	struct sbx_strings hosts = { 0 };

	SBX_EACH(binding, &policy->credentials)
		SBX_EACH(host, &binding->hosts)
			if (sbx_equal(binding->name, credential->name) &&
			    sbx_strings_has(&credential->hosts, *host))
				sbx_strings_add(&hosts, *host);
	sbx_strings_release(&credential->hosts);
	credential->hosts = hosts;
}

void narrow_credentials(struct sbx_launch *launch)
{
	SBX_EACH(credential, &launch->credentials)
		narrow_credential(credential, &launch->policy);
}

/* The project's own files may be what tightens the policy, and they go where the project goes. */
static int check_project(const struct supervisor *self, struct sbx_error *err)
{
	const char *project = sbx_record_project(&self->record);

	SBX_EACH(source, &self->launch.policy.sources)
		if (sbx_path_within(*source, project) &&
		    !sbx_record_worked_in(&self->record, project))
			return sbx_fail(err, "astray", "%s was moved or deleted", project);
	return 0;
}

void impose_policy(struct supervisor *self, struct sbx_policy *policy, const char *fault)
{
	if (fault && !self->watch.broken)
		log_notice(self, "no network until the policy is mended: %s", fault);
	self->watch.broken = fault;
	if (!fault) {
		struct sbx_policy old = self->launch.policy;

		sbx_first_policy_note(&self->record, &old);
		sbx_first_policy_note(&self->record, policy);
		self->launch.policy = *policy;
		*policy = old;
		narrow_credentials(&self->launch);
	}
	if (!is_guest(self) && !watch_sources(self))
		loop_after(self, TIMER_RELOAD, UNWATCHED_MS, reload_policy);
	audit_policy(self);
	egress_update(self);
	ssh_update(self);
	hooks_update(self);
	ports_update(self);
}

void reload_policy(struct supervisor *self)
{
	SBX_AUTO(sbx_resolution) resolution = { 0 };
	struct sbx_error err;

	self->watch.has_begun = true;
	if (is_guest(self)) {
		egress_update(self);
		hooks_update(self);
		return;
	}
	/* Before reading, so that no edit falls between the two; and after, for new sources. */
	watch_sources(self);

	bool is_broken = check_project(self, &err) < 0 ||
	                 sbx_stage_call(&sbx_policy_resolve, &self->record.recipe.request,
	                                &resolution, &err) < 0;

	impose_policy(self, &resolution.policy, is_broken ? err.message : NULL);
}

void follow_policy(struct supervisor *self)
{
	if (!self->watch.has_begun)
		reload_policy(self);
}

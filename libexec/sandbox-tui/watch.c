/*
 * Nothing is polled. Two commands stream the events and the asks. A tool call is no event, so the
 * folders of running sandboxes are watched too, only to know when to ask again.
 */
#include "view.h"

#include "base/state.h"

#include <inttypes.h>
#include <signal.h>
#include <sys/inotify.h>

struct folder {
	int watch;
	char *sandbox;
};

static struct {
	struct job *activity, *approvals, *notify;
	int inotify;
	struct {
		SBX_LIST(struct folder);
	} folders;
} self = { .inotify = -1 };

void note_change(const char *sandbox)
{
	sandboxes_note_change(sandbox);
	frame_refresh();
}

static void on_event(SBX_UNUSED void *unused, const char *line)
{
	activity_add(line);
}

static void on_asks(SBX_UNUSED void *unused, const char *line)
{
	asks_update(line);
}

static void on_stream_end(void *context, const struct job *job)
{
	struct job **stream = context;
	const char *errors = job->errors.data ?: "";

	*stream = NULL;
	if (stream == &self.approvals)
		asks_update("{}");
	if (stream != &self.notify)
		frame_say(SBX_RED, "%s has ended; Ctrl-L starts it again. %.*s", job->title,
		          (int)strcspn(errors, "\n"), errors);
}

static void follow(struct job **stream, const char *const *words,
                   void (*on_line)(void *, const char *))
{
	*stream = job_start(&(struct job_order){ words, JOB_LOOK, on_line, on_stream_end, stream });
}

int watch_start(void)
{
	SBX_AUTO_FREE char *since = sbx_format("--since=%" PRId64, activity_last_sequence());

	follow(&self.activity, WORDS("activity", "--follow", since, "-o", "json"), on_event);
	follow(&self.approvals, WORDS("approvals", "--watch", "-o", "json"), on_asks);
	if (getenv("DBUS_SESSION_BUS_ADDRESS"))
		follow(&self.notify, WORDS("notify"), NULL);
	if (self.inotify < 0)
		self.inotify = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
	return self.inotify;
}

void watch_stop(void)
{
	job_cancel(&self.activity, SIGTERM);
	job_cancel(&self.approvals, SIGTERM);
	job_cancel(&self.notify, SIGTERM);
}

static struct folder *find_folder(int watch)
{
	SBX_EACH(folder, &self.folders)
		if (folder->watch == watch)
			return folder;
	return NULL;
}

void watch_folder_of(const char *sandbox)
{
	SBX_AUTO_FREE char *path = sbx_sandbox_path(sandbox, "");
	int watch = inotify_add_watch(self.inotify, path, IN_MODIFY | IN_MOVED_TO | IN_CLOSE_WRITE);

	if (watch >= 0 && !find_folder(watch))
		*SBX_PUSH(&self.folders) = (struct folder){ watch, sbx_strdup(sandbox) };
}

void watch_take_changes(void)
{
	_Alignas(struct inotify_event) char bytes[16 * SBX_KIB];
	ssize_t length = read(self.inotify, bytes, sizeof(bytes));

	for (ssize_t at = 0; at < length;) {
		const struct inotify_event *event = (const void *)(bytes + at);
		struct folder *folder = find_folder(event->wd);

		note_change(folder ? folder->sandbox : NULL);
		if (folder && (event->mask & IN_IGNORED)) {
			free(folder->sandbox);
			*folder = self.folders.items[--self.folders.count];
		}
		at += (ssize_t)(sizeof(*event) + event->len);
	}
}

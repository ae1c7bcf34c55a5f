#include "job.h"

#include "base/places.h"
#include "cli/output.h"

#include <signal.h>
#include <sys/syscall.h>

#define OUTPUT_MAX_BYTES (128 * SBX_MIB)
#define ERRORS_MAX_BYTES SBX_MIB

enum slot {
	SLOT_OUT,
	SLOT_ERRORS,
	SLOT_ENDED,
	SLOT_COUNT
};

static struct job *jobs;

static int spawn(struct job *job, const struct sbx_strings *argv, struct sbx_error *err)
{
	bool has_terminal = job->order.kind == JOB_TERMINAL;
	struct sbx_spawn spawn = {
		.program = argv->items[0],
		.argv = (const char *const *)argv->items,
		.in = has_terminal ? SBX_STREAM_INHERIT : SBX_STREAM_NULL,
		.out = has_terminal ? SBX_STREAM_INHERIT : SBX_STREAM_PIPE,
		.errors = has_terminal ? SBX_STREAM_INHERIT : SBX_STREAM_PIPE,
		.new_session = !has_terminal,
	};

	if (sbx_child_start(&job->child, &spawn, err) < 0)
		return -1;
	job->lines.fd = job->child.out;
	job->ended = (int)syscall(SYS_pidfd_open, job->child.pid, 0);
	return job->ended < 0 ? sbx_fail_errno(err, "watch %s", job->title) : 0;
}

struct job *job_start(const struct job_order *order)
{
	struct job *job = sbx_alloc(sizeof(*job));
	SBX_AUTO(sbx_strings) argv = { 0 };
	bool is_ours = *order->words[0] != '/';
	struct sbx_error err;

	if (is_ours)
		sbx_strings_add(&argv, "sandbox");
	for (const char *const *word = order->words; *word; word++)
		sbx_strings_add(&argv, *word);
	*job = (struct job){ jobs, *order, sbx_strings_join(&argv, " "), .ended = -1 };
	if (is_ours)
		sbx_replace(&argv.items[0], sbx_place(SBX_PLACE_PREFIX, "bin/sandbox"));
	if (spawn(job, &argv, &err) < 0) {
		sbx_child_release(&job->child);
		sbx_buffer_add_text(&job->errors, err.message);
	}
	return jobs = job;
}

const struct sbx_buffer *job_output(const struct job *job)
{
	return &job->lines.pending;
}

int job_parse(const struct job *job, const struct sbx_shape *shape, void *value,
              struct sbx_error *err)
{
	const struct sbx_buffer *output = job_output(job);
	const char *errors = job->errors.data ?: "";
	const char *cause = sbx_after(errors, "sandbox: ") ?: errors;

	sbx_shape_release(shape, value);
	if (job->status != 0)
		return sbx_fail(err, "failed", "%s failed: %.*s", job->title,
		                (int)strcspn(cause, "\n"), cause);
	if (sbx_shape_parse_later(shape, output->data ?: "", output->length, SBX_NEW_KEYS_SKIPPED,
	                          value, err) == 0)
		return 0;
	sbx_shape_release(shape, value);
	return -1;
}

void job_lines(const struct job *job, struct sbx_strings *lines)
{
	sbx_strings_split(lines, job->errors.data, '\n');
	sbx_strings_split(lines, job_output(job)->data, '\n');
}

void job_print(SBX_UNUSED void *unused, const struct job *job)
{
	SBX_AUTO(sbx_strings) lines = { 0 };

	job_lines(job, &lines);
	SBX_EACH(line, &lines)
		sbx_line(stderr, SBX_PLAIN, "%s", *line);
}

static void send_signal(const struct job *job, int signal)
{
	if (job->child.pid > 0)
		kill(job->order.kind == JOB_TERMINAL ? job->child.pid : -job->child.pid, signal);
}

void job_cancel(struct job **job, int signal)
{
	if (!*job)
		return;
	send_signal(*job, signal);
	(*job)->order.on_line = NULL;
	(*job)->order.on_end = NULL;
	*job = NULL;
}

void jobs_signal(enum job_kind kind, int signal)
{
	for (struct job *job = jobs; job; job = job->next)
		if (job->order.kind == kind)
			job_cancel(&(struct job *){ job }, signal);
}

void jobs_hand_over(enum job_kind kind, void (*on_end)(void *context, const struct job *job))
{
	for (struct job *job = jobs; job; job = job->next)
		if (job->order.kind == kind)
			job->order.on_end = on_end;
}

const struct job *job_find(enum job_kind kind)
{
	const struct job *job = jobs;

	while (job && job->order.kind != kind)
		job = job->next;
	return job;
}

static void read_output(struct job *job)
{
	struct sbx_error ignored;
	const char *line;

	if (sbx_lines_fill(&job->lines, &ignored) <= 0)
		sbx_close(&job->child.out);
	while (job->order.on_line && (line = sbx_lines_next(&job->lines)))
		job->order.on_line(job->order.context, line);
	if (job->lines.pending.length > OUTPUT_MAX_BYTES) {
		sbx_close(&job->child.out);
		sbx_buffer_addf(&job->errors, "it wrote more than %zu MiB, too much to show here\n",
		                OUTPUT_MAX_BYTES / SBX_MIB);
	}
}

static void read_errors(struct job *job)
{
	if (sbx_buffer_read(&job->errors, job->child.errors) <= 0)
		sbx_close(&job->child.errors);
	if (job->errors.length > ERRORS_MAX_BYTES)
		sbx_buffer_consume(&job->errors, ERRORS_MAX_BYTES / 2);
}

static void finish(struct job *job)
{
	struct job **link = &jobs;

	while (*link != job)
		link = &(*link)->next;
	*link = job->next;
	job->status = sbx_child_wait(&job->child);
	if (job->order.on_end)
		job->order.on_end(job->order.context, job);
	sbx_close(&job->ended);
	sbx_lines_release(&job->lines);
	sbx_buffer_release(&job->errors);
	free(job->title);
	free(job);
}

static bool has_output_left(const struct job *job)
{
	struct pollfd pipes[] = { { job->child.out, POLLIN }, { job->child.errors, POLLIN } };

	return poll(pipes, SBX_COUNT(pipes), 0) > 0;
}

/* It does not wait for the pipes to close: a daemon that the command started may hold them. */
static void serve(struct job *job, const struct pollfd *slots)
{
	if (slots[SLOT_OUT].revents)
		read_output(job);
	if (slots[SLOT_ERRORS].revents)
		read_errors(job);
	if (job->ended < 0 || (slots[SLOT_ENDED].revents && !has_output_left(job)))
		finish(job);
}

void jobs_poll(struct pollfd *own, size_t own_count, int timeout_ms)
{
	struct {
		SBX_LIST(struct pollfd);
	} slots = { 0 };
	struct job *next = jobs;

	for (size_t i = 0; i < own_count; i++)
		*SBX_PUSH(&slots) = (struct pollfd){ own[i].fd, own[i].events };
	for (const struct job *job = jobs; job; job = job->next) {
		*SBX_PUSH(&slots) = (struct pollfd){ job->child.out, POLLIN };
		*SBX_PUSH(&slots) = (struct pollfd){ job->child.errors, POLLIN };
		*SBX_PUSH(&slots) = (struct pollfd){ job->ended, POLLIN };
		timeout_ms = job->ended < 0 ? 0 : timeout_ms;
	}
	poll(slots.items, slots.count, timeout_ms);
	for (size_t i = 0; i < own_count; i++)
		own[i] = slots.items[i];
	/* A job that a handler starts goes in front of these, so they stay in step. */
	for (size_t i = own_count; i < slots.count; i += SLOT_COUNT) {
		struct job *job = next;

		next = job->next;
		serve(job, slots.items + i);
	}
	free(slots.items);
}

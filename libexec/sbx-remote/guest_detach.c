/* What becomes of the processes of a link that is cut, and of all that never got across. */
#include "guest.h"

#include "base/file.h"
#include "init/protocol.h"

#include <sys/mman.h>

struct process {
	const struct end *connection;
	struct end *channel, *outputs[2];
};

static bool is_channel(const struct end *end)
{
	return end->kind == END_SOCKET && !end->is_double && end->fd >= 0;
}

/* The status that a channel has told of and that did not get across, or -1. */
static int unconfirmed_exit(const struct end *channel)
{
	const struct sbx_buffer *told = &channel->unconfirmed;
	struct sbx_init_message last = { 0 };

	if (told->length >= sizeof(last))
		memcpy(&last, told->data + told->length - sizeof(last), sizeof(last));
	return last.kind == SBX_INIT_EXITED ? (uint8_t)last.value : -1;
}

static void find_outputs(const struct tunnel *tunnel, struct process *process)
{
	size_t count = 0;

	SBX_EACH(each, tunnel) {
		struct end *end = *each;
		/* A terminal that was taken over came with the connection, and not with its
		 * channel. */
		bool is_ours =
			end->parent == process->channel->id ||
			(end->parent == process->connection->id && end->kind == END_TERMINAL);

		if (is_ours && end->fd >= 0 && end->kind != END_SINK &&
		    count < SBX_COUNT(process->outputs))
			process->outputs[count++] = end;
	}
}

/* A channel that tells of the exit once more. */
static int replay_exit(int status)
{
	int ends[2];

	if (sbx_socket_pair(ends) < 0)
		return -1;
	sbx_init_send(ends[1], SBX_INIT_EXITED, status, NULL);
	close(ends[1]);
	return ends[0];
}

static void write_unconfirmed(int file, const struct end *end)
{
	if (end && end->kind == END_SOURCE)
		(void)!sbx_write_all(file, end->unconfirmed.data, end->unconfirmed.length);
}

/* What a terminal shows is only drawing. */
static void load_outputs(struct tunnel *tunnel, const struct process *process, struct sbx_fds *fds)
{
	int earlier = memfd_create("output", MFD_CLOEXEC);

	for (size_t i = 0; i < SBX_COUNT(process->outputs); i++) {
		const struct end *end = process->outputs[i];

		write_unconfirmed(earlier, end);
		fds->items[fds->count++] = end && end->kind == END_SOURCE
		                                   ? dup(end->fd)
		                                   : cargo_withdraw(tunnel, NULL);
	}
	if (lseek(earlier, 0, SEEK_SET) == 0)
		fds->items[fds->count++] = earlier;
}

/* The ends stay in the tunnel unless the supervisor takes them, which it does not if it stops. */
static void hand_over(struct tunnel *tunnel, struct process *process)
{
	int status = unconfirmed_exit(process->channel), connection = process->connection->fd;
	const struct end *first = process->outputs[0];
	struct sbx_control_message message = { SBX_CONTROL_DETACH };
	SBX_AUTO(sbx_control_message) reply = { 0 };
	SBX_AUTO(sbx_fds) fds = { 0 };
	struct sbx_error ignored;

	if (!first && status < 0)
		return;
	fds.items[fds.count++] = status < 0 ? dup(process->channel->fd) : replay_exit(status);
	if (status < 0 && first->kind == END_TERMINAL) {
		message.modes = "";
		fds.items[fds.count++] = dup(first->fd);
	} else {
		load_outputs(tunnel, process, &fds);
	}
	fcntl(connection, F_SETFL, 0);

	int sent = sbx_control_send(connection, &message, &fds, &ignored);

	sbx_fds_release(&fds);
	if (sent < 0 || sbx_control_receive(connection, &reply, &fds, &ignored) <= 0)
		return;
	tunnel_close(tunnel, process->channel);
	for (size_t i = 0; i < SBX_COUNT(process->outputs) && process->outputs[i]; i++)
		tunnel_close(tunnel, process->outputs[i]);
}

/* Does for a sandbox that has stopped what its supervisor would have done. */
static void log_leftovers(struct tunnel *tunnel, const char *name)
{
	SBX_AUTO_FREE char *path = sbx_sandbox_path(name, SBX_OUTPUT_LOG);
	SBX_AUTO(sbx_record) record = { 0 };
	struct sbx_error ignored;
	SBX_AUTO_FD int lock = sbx_sandbox_acquire(name, SBX_LOCK_BRIEFLY, &record, &ignored);

	if (lock < 0)
		return;

	SBX_AUTO_FD int log = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
	enum sbx_job_state job = SBX_JOB_NONE;

	tunnel_drain(tunnel);
	SBX_EACH(each, tunnel) {
		const struct end *end = *each;

		if (is_channel(end) && unconfirmed_exit(end) >= 0) {
			job = SBX_JOB_FINISHED;
			record.job_status = unconfirmed_exit(end);
		} else if (end->kind == END_SOURCE && end->unconfirmed.length) {
			job = job ?: SBX_JOB_INTERRUPTED;
			write_unconfirmed(log, end);
		}
	}
	record.job = job ?: record.job;
	(void)!sbx_record_save(&record, SBX_DURABLE, &ignored);
}

void guest_detach_sessions(struct tunnel *tunnel, const char *name)
{
	struct sbx_error ignored;
	SBX_AUTO(sbx_session) state = { 0 };

	SBX_EACH(end, tunnel) {
		struct process process = { tunnel_find(tunnel, (*end)->parent), *end };

		if (is_channel(*end) && process.connection &&
		    process.connection->kind == END_CONTROL) {
			find_outputs(tunnel, &process);
			hand_over(tunnel, &process);
		}
	}
	if (sbx_control_ask(name, &state, &ignored) <= 0)
		log_leftovers(tunnel, name);
}

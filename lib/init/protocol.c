#include "init/protocol.h"

/* Then come the directory, the arguments and the environment, each string ending with a NUL. */
struct packed_process {
	uint32_t argument_count, umask;
	uint8_t terminal, terminal_errors, has_modes;
	struct winsize size;
	struct termios modes;
};

int sbx_init_send(int socket, enum sbx_init_kind kind, uint32_t value, const struct sbx_fds *fds)
{
	struct sbx_init_message message = { kind, value };

	return sbx_socket_send(socket, &message, sizeof(message), fds);
}

struct sbx_init_message sbx_init_receive(int socket, struct sbx_fds *fds)
{
	struct sbx_init_message message;
	ssize_t length = sbx_socket_receive(socket, &message, sizeof(message), fds);

	/* A peer that left with something of ours unread may still have had a last word. */
	if (length < 0 && errno == ECONNRESET)
		length = sbx_socket_receive(socket, &message, sizeof(message), fds);
	return length == sizeof(message) ? message : (struct sbx_init_message){ SBX_INIT_GONE };
}

void sbx_init_send_failure(int socket, const struct sbx_error *err)
{
	/* Nobody is left to tell if this fails. */
	SBX_UNUSED bool sent = sbx_init_send(socket, SBX_INIT_FAILED, 0, NULL) == 0 &&
	                       sbx_socket_send(socket, err, sizeof(*err), NULL) == 0;
}

static void pack_string(struct sbx_buffer *out, const char *text)
{
	sbx_buffer_add(out, text, strlen(text) + 1);
}

void sbx_process_pack(const struct sbx_process *process, struct sbx_buffer *out)
{
	struct packed_process head;

	/* The padding goes into the sandbox too. */
	memset(&head, 0, sizeof(head));
	head.argument_count = process->argv.count;
	head.umask = process->umask;
	head.terminal = process->terminal;
	head.terminal_errors = process->terminal_errors;
	head.has_modes = process->modes != NULL;
	head.size = process->size;
	if (process->modes)
		head.modes = *process->modes;
	sbx_buffer_add(out, &head, sizeof(head));
	pack_string(out, process->directory ? process->directory : "/");
	SBX_EACH(argument, &process->argv)
		pack_string(out, *argument);
	SBX_EACH(variable, &process->environment)
		pack_string(out, *variable);
}

int sbx_process_unpack(const char *bytes, size_t length, struct sbx_process *process,
                       struct sbx_error *err)
{
	const struct packed_process *head = (const void *)bytes;

	if (length <= sizeof(*head) || bytes[length - 1] != '\0')
		return sbx_fail(err, "bad_request", "the request for a process is cut short");
	*process = (struct sbx_process){
		.directory = bytes + sizeof(*head),
		.umask = head->umask,
		.terminal = head->terminal,
		.terminal_errors = head->terminal && head->terminal_errors,
		.size = head->size,
		.modes = head->has_modes ? &head->modes : NULL,
	};
	for (const char *text = process->directory; (text += strlen(text) + 1) < bytes + length;) {
		bool is_argument = process->argv.count < head->argument_count;

		sbx_strings_add(is_argument ? &process->argv : &process->environment, text);
	}
	if (process->argv.count == 0 || process->argv.count != head->argument_count)
		return sbx_fail(err, "bad_request", "the request for a process lacks its command");
	return 0;
}

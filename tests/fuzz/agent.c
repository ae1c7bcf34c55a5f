/* What the processes in a sandbox say to us. */
#include "../../libexec/sbx-hookd/payload.c" // NOLINT(bugprone-suspicious-include)
#include "fuzz.h"

#include "base/text.h"
#include "init/protocol.h"
#include "shell/shell.h"
#include "terminal/screen.h"
#include "wire/hook.h"

#include <sys/resource.h>
#include <sys/socket.h>

static void check_spans(const struct sbx_spans *spans, size_t count)
{
	SBX_EACH(span, spans)
		MUST(span->first <= span->end && span->end <= count);
}

void fuzz_shell(char *text, SBX_UNUSED size_t length)
{
	static const struct sbx_shell_places places = { "/home/u", "/home/u/app", "/home/u/app" };
	SBX_AUTO(sbx_script) script = { 0 };
	struct sbx_error err;

	if (sbx_script_parse(text, &places, &script, &err) < 0) {
		MUST(sbx_equal(err.code, "too_large"));
		return;
	}
	SBX_EACH(command, &script) {
		MUST(command->program && command->folder);
		check_spans(&command->data_from, script.count);
		check_spans(&command->code_from, script.count);
	}
}

/* In place of the C library's: the judge's limit on memory leaves no room for a sanitizer. */
int setrlimit(SBX_UNUSED __rlimit_resource_t resource, SBX_UNUSED const struct rlimit *rlimits)
{
	return 0;
}

static struct sbx_judge *judge;

/* libjq keeps only a pointer to the end of its stack, which looks like a leak while it lives. */
static void free_judge(void)
{
	sbx_judge_free(judge);
}

static struct sbx_judge *built_in_rules(void)
{
	static struct sbx_policy policy;
	struct sbx_error err;

	if (!judge)
		MUST((judge = sbx_judge_new(&policy, "/nonexistent/app", &err)) &&
		     atexit(free_judge) == 0);
	return judge;
}

void fuzz_hook(char *text, size_t length)
{
	SBX_AUTO_FREE char *packed = sbx_strdup(text);
	SBX_AUTO_JSON jv payload = jv_invalid();
	SBX_AUTO(sbx_hook_event) event = { 0 };
	SBX_AUTO(sbx_verdict) verdict = { 0 };
	struct sbx_hook_reply reply;
	struct sbx_error err;

	MUST(!sbx_hook_reply_unpack(packed, &reply) || (reply.out && reply.err));
	if (payload_parse(text, length, &payload, &err) < 0 ||
	    sbx_shape_decode(&sbx_hook_event_shape, payload, &event, &err) < 0)
		return;
	sbx_judge_event(built_in_rules(), &event, &verdict);
	MUST(verdict.action == SBX_ACTION_ALLOW || verdict.title);

	SBX_AUTO_FREE char *subject = sbx_hook_event_subject(&event);

	free(sbx_rules_redact(subject));
}

/* The host's end: the input follows word of a failure. */
static void hear_failure(const char *text, size_t length)
{
	struct sbx_error err = { 0 };
	int ends[2];

	MUST(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) == 0);

	SBX_AUTO_FD int host = ends[0];
	SBX_AUTO_FD int inside = ends[1];

	MUST(sbx_init_send(inside, SBX_INIT_FAILED, 0, NULL) == 0 &&
	     write(inside, text, length) >= 0);
	MUST(sbx_init_fail_with(host, sbx_init_receive(host, NULL), &err) < 0);
	MUST(strlen(err.code) < sizeof(err.code) && strlen(err.message) < sizeof(err.message) &&
	     strlen(err.hint) < sizeof(err.hint));
}

void fuzz_init(char *text, size_t length)
{
	struct sbx_process process = { 0 };
	struct sbx_error err;

	if (sbx_process_unpack(text, length, &process, &err) == 0)
		MUST(process.argv.count > 0 &&
		     process.directory + strlen(process.directory) < text + length);
	sbx_strings_release(&process.argv);
	sbx_strings_release(&process.environment);
	hear_failure(text, length);
}

static void filter(enum sbx_screen_kind kind, const char *bytes, size_t length, size_t step,
                   struct sbx_buffer *out)
{
	SBX_AUTO(sbx_screen) screen = { kind };

	for (size_t at = 0; at < length; at += step)
		sbx_screen_filter(&screen, bytes + at, SBX_MIN(step, length - at), out);
}

void fuzz_screen(char *text, size_t length)
{
	for (enum sbx_screen_kind kind = SBX_SCREEN_TEXT; kind <= SBX_SCREEN_FULL; kind++) {
		SBX_AUTO(sbx_buffer) shown = { 0 };
		SBX_AUTO(sbx_buffer) pieces = { 0 };
		SBX_AUTO(sbx_buffer) twice = { 0 };

		filter(kind, text, length, length, &shown);
		filter(kind, text, length, 1, &pieces);
		MUST(are_same(&shown, &pieces));
		/* Dropping one sequence must not join its neighbours into another. */
		filter(kind, shown.data, shown.length, shown.length, &twice);
		MUST(are_same(&shown, &twice));
	}
}

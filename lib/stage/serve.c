#include "base/file.h"
#include "base/program.h"
#include "stage/progress.h"
#include "stage/stage.h"

static const struct sbx_verb *find_verb(int argc, char **argv, const struct sbx_verb *verbs,
                                        struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) names = { 0 };

	for (const struct sbx_verb *verb = verbs; verb->call; verb++) {
		if (argc <= 2 && sbx_equal(verb->call->verb, argv[1]))
			return verb;
		if (verb->call->verb)
			sbx_strings_add(&names, verb->call->verb);
	}

	SBX_AUTO_FREE char *choices = sbx_strings_join(&names, "|");

	sbx_fail(err, "usage", "usage: %s %s%s< REQUEST", program_invocation_short_name, choices,
	         *choices ? " " : "");
	sbx_hint(err, "see 'man %s'", program_invocation_short_name);
	return NULL;
}

int sbx_stage_read_request(const struct sbx_shape *shape, void *request, struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) text = { 0 };

	if (sbx_buffer_read_all(&text, STDIN_FILENO, SBX_JSON_MAX_BYTES, err) < 0)
		return sbx_prefix(err, "the request");
	/* In a pipeline, the first stage's error is the one worth passing on. */
	if (sbx_after(text.data, "{\"error\":") &&
	    sbx_stage_parse_error(text.data, text.length, err))
		return -1;
	if (sbx_shape_parse(shape, text.data, text.length, request, err) < 0)
		return sbx_prefix(err, "the request to %s", program_invocation_short_name);
	return 0;
}

static int serve(const struct sbx_verb *verb, struct sbx_error *err)
{
	/* Both last until the process ends; freeing them would only keep the caller waiting. */
	static void *request, *reply;
	const struct sbx_call *call = verb->call;

	request = call->request && !verb->reads_request ? sbx_alloc(call->request->size) : NULL;
	reply = call->reply ? sbx_alloc(call->reply->size) : NULL;
	if (request && sbx_stage_read_request(call->request, request, err) < 0)
		return -1;
	if (verb->run(request, reply, err) < 0)
		return -1;
	if (!reply)
		return 0;
	if (sbx_shape_write(call->reply, reply, STDOUT_FILENO, err) < 0)
		return -1;
	/* The caller goes on at the end of the reply, so no lock of ours may outlast that. */
	closefrom(STDERR_FILENO + 1);
	close(STDOUT_FILENO);
	return 0;
}

int sbx_stage_main(int argc, char **argv, const struct sbx_verb *verbs)
{
	SBX_AUTO(sbx_buffer) document = { 0 };
	struct sbx_error err;

	sbx_program_init();
	sbx_progress_init();

	const struct sbx_verb *verb = find_verb(argc, argv, verbs, &err);

	if (verb && serve(verb, &err) == 0)
		return SBX_EXIT_OK;
	sbx_stage_print_error(&err, &document);
	if (sbx_write_all(STDOUT_FILENO, document.data, document.length) < 0)
		return SBX_EXIT_ERROR;
	return sbx_error_status(&err);
}

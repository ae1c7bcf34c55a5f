#include "stage/stage.h"

int sbx_stage_start(struct sbx_stage *stage, const struct sbx_call *call, const struct sbx_fds *fds,
                    struct sbx_error *err)
{
	SBX_AUTO_FREE char *program = sbx_stage_locate(call->stage, err);
	struct sbx_spawn spawn = {
		.program = program,
		.argv = (const char *[]){ program, call->verb, NULL },
		.in = SBX_STREAM_PIPE,
		.out = SBX_STREAM_PIPE,
		.errors = SBX_STREAM_INHERIT,
		.fds = fds ? fds->items : NULL,
		.fd_count = fds ? fds->count : 0,
	};

	stage->call = call;
	return program ? sbx_child_start(&stage->child, &spawn, err) : -1;
}

void sbx_stage_send(struct sbx_stage *stage, const void *request)
{
	struct sbx_error ignored;

	/* A stage that stops reading says why in its reply. */
	SBX_UNUSED int sent =
		sbx_shape_write(stage->call->request, request, stage->child.in, &ignored);

	sbx_close(&stage->child.in);
}

int sbx_stage_receive(struct sbx_stage *stage, void *reply, struct sbx_error *err)
{
	const struct sbx_call *call = stage->call;
	SBX_AUTO(sbx_buffer) text = { 0 };

	if (sbx_buffer_read_all(&text, stage->child.out, SBX_JSON_MAX_BYTES, err) < 0)
		return sbx_prefix(err, "the reply of sbx-%s", call->stage);

	int status = sbx_child_wait(&stage->child);

	if (status == 0 && sbx_shape_parse(call->reply, text.data, text.length, reply, err) < 0)
		return sbx_prefix(err, "the reply of sbx-%s", call->stage);
	if (status == 0)
		return 0;
	if (sbx_stage_parse_error(text.data, text.length, err))
		return -1;
	return sbx_fail(err, status == SBX_EXIT_INTERRUPTED ? "interrupted" : "stage_failed",
	                "sbx-%s ended with status %d and no answer", call->stage, status);
}

void sbx_stage_release(struct sbx_stage *stage)
{
	sbx_child_release(&stage->child);
}

int sbx_stage_call(const struct sbx_call *call, const void *request, void *reply,
                   struct sbx_error *err)
{
	SBX_AUTO(sbx_stage) stage = { 0 };

	if (sbx_stage_start(&stage, call, NULL, err) < 0)
		return -1;
	sbx_stage_send(&stage, request);
	return sbx_stage_receive(&stage, reply, err);
}

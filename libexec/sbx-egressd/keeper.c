#include "keeper.h"

#include "json/lines.h"

#include <pthread.h>

static pthread_mutex_t line_lock = PTHREAD_MUTEX_INITIALIZER;
static struct sbx_stage stage;
static struct sbx_lines answers;

static pthread_mutex_t keepsakes_lock = PTHREAD_MUTEX_INITIALIZER;
static char *keepsakes[KEEPSAKE_COUNT];

int keeper_start(const struct sbx_grant *grant, struct sbx_error *err)
{
	if (grant->kind == SBX_GRANT_NONE)
		return 0;
	if (sbx_stage_start(&stage, &sbx_token_serve, NULL, err) < 0)
		return -1;
	answers.fd = stage.child.out;
	return sbx_shape_write(&sbx_grant_shape, grant, stage.child.in, err);
}

bool keeper_is_running(void)
{
	return stage.call;
}

static int converse(const struct sbx_token_request *request, struct sbx_token *token,
                    struct sbx_error *err)
{
	const char *line;

	/* We cannot start another. The supervisor starts us again, and so both. */
	if (sbx_shape_write(&sbx_token_request_shape, request, stage.child.in, err) < 0 ||
	    sbx_lines_wait(&answers, &line, err) <= 0)
		_exit(SBX_EXIT_ERROR);
	if (sbx_after(line, "{\"error\":") && sbx_stage_parse_error(line, strlen(line), err))
		return -1;
	return sbx_shape_parse(&sbx_token_shape, line, strlen(line), token, err);
}

static void remember(const struct sbx_token *token, enum sbx_token_verb verb)
{
	pthread_mutex_lock(&keepsakes_lock);
	if (!sbx_equal(token->value, keepsakes[KEEPSAKE_VALUE])) {
		sbx_replace(&keepsakes[KEEPSAKE_PREVIOUS_VALUE], keepsakes[KEEPSAKE_VALUE]);
		keepsakes[KEEPSAKE_VALUE] = sbx_strdup(token->value);
	}
	/* After a new login, this is not the one that the sandbox started with. */
	if (verb != SBX_TOKEN_CURRENT)
		sbx_replace(&keepsakes[KEEPSAKE_PLACEHOLDER], sbx_strdup(token->placeholder));
	pthread_mutex_unlock(&keepsakes_lock);
}

int keeper_ask(const struct sbx_token_request *request, struct sbx_token *token,
               struct sbx_error *err)
{
	pthread_mutex_lock(&line_lock);

	int result = converse(request, token, err);

	if (result == 0)
		remember(token, request->verb);
	pthread_mutex_unlock(&line_lock);
	return result;
}

char *keeper_recall(enum keepsake which)
{
	pthread_mutex_lock(&keepsakes_lock);

	char *copy = sbx_strdup(keepsakes[which]);

	pthread_mutex_unlock(&keepsakes_lock);
	return copy;
}

/* Who keeps a place when sbx-hookd has none left. */
#include "../../libexec/sbx-hookd/serve.c" // NOLINT(bugprone-suspicious-include)
#include "unit.h"

/* Nothing is judged here. */
int judge_hear(SBX_UNUSED struct judge *judge, SBX_UNUSED struct sbx_buffer *request,
               SBX_UNUSED struct hearing *hearing)
{
	abort();
}

int judge_reply(SBX_UNUSED struct judge *judge, SBX_UNUSED const struct hearing *hearing,
                SBX_UNUSED const struct sbx_hook_order *order, SBX_UNUSED struct sbx_buffer *out,
                SBX_UNUSED struct sbx_error *err)
{
	abort();
}

void hearing_release(SBX_UNUSED struct hearing *hearing)
{
}

/* Returns the hook's end. */
static int arrive(struct server *server, int64_t ticket)
{
	int ends[2];

	assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
	admit(server, ticket, ends[0]);
	return ends[1];
}

static bool is_denied(int hook)
{
	return recv(hook, &(char){ 0 }, 1, MSG_DONTWAIT) == 0;
}

TEST(a_silent_hook_gives_way_and_one_that_was_heard_does_not)
{
	static struct server server;
	int hooks[MAX_CLIENTS + 2];

	for (size_t i = 0; i < SBX_COUNT(hooks); i++) {
		hooks[i] = arrive(&server, (int64_t)i);
		server.clients[server.count - 1].reported = i != 7;
	}
	for (size_t i = 0; i < SBX_COUNT(hooks); i++)
		assert_int_equal(is_denied(hooks[i]), i == 7 || i == MAX_CLIENTS + 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_silent_hook_gives_way_and_one_that_was_heard_does_not),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

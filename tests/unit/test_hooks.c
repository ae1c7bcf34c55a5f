/* The ledger of calls, the watch for silence, and the reply that sbx-hook reads. */
#include "../../libexec/sbx-supervise/ledger.c" // NOLINT(bugprone-suspicious-include)
#include "../../libexec/sbx-supervise/silence.h"
#include "unit.h"
#include "wire/hook.h"

#define CALL(id) (&(struct sbx_mark){ .call = (id), .tool = "Shell" })
#define WRITE(path) (&(struct sbx_mark){ .tool = "Write", .text = (path) })
#define MINUTE_MS ((int64_t)60000)

TEST(a_long_call_outlasts_many_short_ones)
{
	struct ledger ledger = { 0 };

	ledger_open(&ledger, CALL("long"), NULL, true);
	for (int i = 0; i < 3 * LEDGER_MAX_CALLS; i++) {
		SBX_AUTO_FREE char *id = sbx_format("%d", i);

		ledger_open(&ledger, CALL(id), NULL, true);
		assert_int_equal(ledger_close(&ledger, CALL(id)), CALL_RUNNING);
	}
	assert_int_equal(ledger.count, LEDGER_MAX_CALLS);
	assert_int_equal(ledger_close(&ledger, CALL("0")), CALL_UNKNOWN);
	assert_int_equal(ledger_close(&ledger, CALL("long")), CALL_RUNNING);
	assert_int_equal(ledger_close(&ledger, CALL("long")), CALL_ENDED);
	free(ledger.items);
}

TEST(calls_without_an_id_are_paired_by_what_they_do)
{
	struct ledger ledger = { 0 };

	ledger_open(&ledger, WRITE("allowed"), NULL, true);
	ledger_open(&ledger, WRITE("denied"), NULL, false);
	assert_int_equal(ledger_close(&ledger, WRITE("denied")), CALL_DENIED);
	assert_int_equal(ledger_close(&ledger, WRITE("./allowed")), CALL_RUNNING);
	assert_int_equal(ledger_close(&ledger, WRITE("another")), CALL_UNKNOWN);
	free(ledger.items);
}

TEST(only_steady_work_is_a_silence)
{
	struct silence steady = { 0 }, polling = { 0 };

	for (int64_t i = 0; i < 20; i++) {
		assert_int_equal(silence_note_work(&steady, 1 + i * MINUTE_MS, 10 * MINUTE_MS),
		                 i * MINUTE_MS);
		assert_int_equal(silence_note_work(&polling, 1 + i * 6 * MINUTE_MS, 10 * MINUTE_MS),
		                 0);
	}
}

TEST(only_a_whole_reply_is_one)
{
	SBX_AUTO(sbx_buffer) packed = { 0 };
	struct sbx_hook_reply reply;

	sbx_hook_reply_pack(&(struct sbx_hook_reply){ "a\nb", NULL, 2 }, &packed);
	for (size_t length = 0; length < packed.length; length++) {
		SBX_AUTO_FREE char *part = sbx_strndup(packed.data, length);

		assert_false(sbx_hook_reply_unpack(part, &reply));
	}
	assert_true(sbx_hook_reply_unpack(packed.data, &reply));
	assert_string_equal(reply.out, "a\nb");
	assert_string_equal(reply.err, "");
	assert_int_equal(reply.status, 2);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_long_call_outlasts_many_short_ones),
		cmocka_unit_test(calls_without_an_id_are_paired_by_what_they_do),
		cmocka_unit_test(only_steady_work_is_a_silence),
		cmocka_unit_test(only_a_whole_reply_is_one),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

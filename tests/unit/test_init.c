#include "unit.h"

#include "init/protocol.h"

static void pack_example(struct sbx_buffer *packed)
{
	struct sbx_process process = {
		.argv = { (char *[]){ "echo", "", "caf\xe9" }, 3 },
		.environment = { (char *[]){ "A=1", "B=" }, 2 },
		.directory = "/work",
		.umask = 027,
		.terminal = true,
		.size = { 24, 80 },
		.modes = &(struct termios){ .c_iflag = IUTF8 },
	};

	sbx_process_pack(&process, packed);
}

static void release(struct sbx_process *process)
{
	sbx_strings_release(&process->argv);
	sbx_strings_release(&process->environment);
}

TEST(a_process_survives_packing)
{
	SBX_AUTO(sbx_buffer) packed = { 0 };
	struct sbx_process process;
	struct sbx_error err;

	pack_example(&packed);
	assert_int_equal(sbx_process_unpack(packed.data, packed.length, &process, &err), 0);

	SBX_AUTO_FREE char *argv = sbx_strings_join(&process.argv, "|");
	SBX_AUTO_FREE char *environment = sbx_strings_join(&process.environment, "|");

	assert_string_equal(argv, "echo||caf\xe9");
	assert_string_equal(environment, "A=1|B=");
	assert_string_equal(process.directory, "/work");
	assert_int_equal(process.umask, 027);
	assert_true(process.terminal && !process.terminal_errors);
	assert_int_equal(process.size.ws_col, 80);
	assert_int_equal(process.modes->c_iflag, IUTF8);
	release(&process);
}

TEST(a_request_cut_before_its_last_argument_is_refused)
{
	SBX_AUTO(sbx_buffer) packed = { 0 };

	pack_example(&packed);
	for (size_t length = 0; length < packed.length - sizeof("A=1\0B="); length++) {
		struct sbx_process process = { 0 };
		struct sbx_error err;

		assert_int_equal(sbx_process_unpack(packed.data, length, &process, &err), -1);
		assert_string_equal(err.code, "bad_request");
		release(&process);
	}
}

TEST(streams_that_are_no_pipes_are_refused)
{
	struct sbx_process process = { .argv = { (char *[]){ "true" }, 1 } };
	struct sbx_streams streams;
	struct sbx_error err;
	int channel[2], ends[2];

	assert_true(sbx_socket_pair(channel) == 0 && pipe(ends) == 0);

	struct sbx_fds fds = { { ends[1], ends[0], ends[0] }, 3 };

	assert_int_equal(sbx_init_send(channel[1], SBX_INIT_SPAWNED, 0, &fds), 0);
	assert_int_equal(sbx_init_spawn(channel[0], &process, &streams, &err), 0);
	fds.items[2] = channel[1];
	assert_int_equal(sbx_init_send(channel[1], SBX_INIT_SPAWNED, 0, &fds), 0);
	assert_int_equal(sbx_init_spawn(channel[0], &process, &streams, &err), -1);
	assert_string_equal(err.code, "bad_reply");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_process_survives_packing),
		cmocka_unit_test(a_request_cut_before_its_last_argument_is_refused),
		cmocka_unit_test(streams_that_are_no_pipes_are_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

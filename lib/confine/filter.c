#include "confine/filter.h"

#include "base/list.h"

#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>

#if defined(__x86_64__) && !defined(__ILP32__)
#define NATIVE_ABI AUDIT_ARCH_X86_64
#elif defined(__aarch64__) && !defined(__AARCH64EB__)
#define NATIVE_ABI AUDIT_ARCH_AARCH64
#else
#error "the system call filters are written for x86-64 and arm64"
#endif

/* x32 calls come with x86-64's ABI mark, and numbers from here on. */
#define FIRST_X32_CALL 0x40000000

struct program {
	SBX_LIST(struct sock_filter);
};

static void load(struct program *program, size_t offset)
{
	*SBX_PUSH(program) = (struct sock_filter)BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offset);
}

static void skip(struct program *program, int comparison, uint32_t value, size_t if_true,
                 size_t if_false)
{
	*SBX_PUSH(program) = (struct sock_filter)BPF_JUMP(BPF_JMP | comparison | BPF_K, value,
	                                                  if_true, if_false);
}

static void finish(struct program *program, uint32_t action)
{
	*SBX_PUSH(program) = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, action);
}

static uint32_t action_for(int answer)
{
	return answer == SBX_FILTER_ALLOW ? SECCOMP_RET_ALLOW : SECCOMP_RET_ERRNO | answer;
}

static void add_test(struct program *program, const struct sbx_filter_test *test, size_t on_failure)
{
	load(program, offsetof(struct seccomp_data, args) + test->argument * sizeof(uint64_t));
	if (test->relation == SBX_FILTER_IS_NOT)
		skip(program, BPF_JEQ, test->value, on_failure, 0);
	else
		skip(program, test->relation == SBX_FILTER_IS ? BPF_JEQ : BPF_JSET, test->value, 0,
		     on_failure);
}

/* Each rule finds the call's number in the accumulator, and leaves it there. */
static void add_rule(struct program *program, const struct sbx_filter_rule *rule)
{
	size_t tests = 0;

	while (tests < SBX_FILTER_MAX_TESTS && rule->tests[tests].relation != SBX_FILTER_END)
		tests++;
	skip(program, BPF_JEQ, rule->call, 0, tests ? 2 * tests + 2 : 1);
	for (size_t i = 0; i < tests; i++)
		add_test(program, &rule->tests[i], 2 * (tests - i) - 1);
	finish(program, action_for(rule->answer));
	if (tests)
		load(program, offsetof(struct seccomp_data, nr));
}

static void add_abi_check(struct program *program)
{
	load(program, offsetof(struct seccomp_data, arch));
	skip(program, BPF_JEQ, NATIVE_ABI, 1, 0);
	finish(program, SECCOMP_RET_KILL_PROCESS);
	load(program, offsetof(struct seccomp_data, nr));
	/* Not fatal: a tracer skips a call by making its number -1. */
	skip(program, BPF_JGE, FIRST_X32_CALL, 0, 1);
	finish(program, action_for(ENOSYS));
}

int sbx_filter_install(const struct sbx_filter_rule *rules, size_t count, int otherwise,
                       struct sbx_error *err)
{
	struct program program = { 0 };

	add_abi_check(&program);
	for (size_t i = 0; i < count; i++)
		add_rule(&program, &rules[i]);
	finish(&program, action_for(otherwise));

	SBX_AUTO_FREE struct sock_filter *code = program.items;
	struct sock_fprog filter = { .len = program.count, .filter = code };

	/* Without SPEC_ALLOW, kernels before 5.16 turn on mitigations that slow every build. */
	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0 ||
	    syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &filter))
		return sbx_fail_errno(err, "install the seccomp filter");
	return 0;
}

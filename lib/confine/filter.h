/* Seccomp filters, written as tables. */
#pragma once

#include "base/error.h"

#include <sys/syscall.h>

/* Newer than the oldest headers that we build with, and the same on every architecture. */
#ifndef SYS_fchmodat2
#define SYS_fchmodat2 452
#endif

/* Tests see the low 32 bits of an argument, which is all that the kernel reads of an int. */
struct sbx_filter_test {
	enum {
		SBX_FILTER_END,
		SBX_FILTER_IS,
		SBX_FILTER_IS_NOT,
		SBX_FILTER_HAS_ANY,
	} relation;
	unsigned argument;
	uint32_t value;
};

// clang-format off
#define SBX_ARG_IS(argument, value)     { SBX_FILTER_IS, argument, value }
#define SBX_ARG_IS_NOT(argument, value) { SBX_FILTER_IS_NOT, argument, value }
#define SBX_ARG_HAS_ANY(argument, bits) { SBX_FILTER_HAS_ANY, argument, bits }
// clang-format on

#define SBX_FILTER_ALLOW 0
#define SBX_FILTER_MAX_TESTS 4

/* Decides a call whose arguments pass all of its tests. The first such rule wins. */
struct sbx_filter_rule {
	int call;
	int answer; /* an errno value, or SBX_FILTER_ALLOW */
	struct sbx_filter_test tests[SBX_FILTER_MAX_TESTS];
};

/*
 * Sets no_new_privs and filters this thread and its descendants for good. A call that no rule
 * decides gets `otherwise`. A call through a foreign ABI kills the process.
 */
SBX_MUST_CHECK int sbx_filter_install(const struct sbx_filter_rule *rules, size_t count,
                                      int otherwise, struct sbx_error *err);

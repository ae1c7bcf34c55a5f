/* A policy's host lists, ready to search. Private to the files behind decide.h. */
#pragma once

#include "egress/decide.h"
#include "host/set.h"

#include <limits.h>

/* The hosts of one kind that the feeds block. */
struct category {
	char *name;
	struct sbx_host_set hosts;
};

struct sbx_rules {
	enum sbx_network_mode mode;
	bool may_unblock, hosts_locked, ports_locked;
	uint8_t ports[(UINT16_MAX + 1) / CHAR_BIT];
	struct sbx_host_set own_addresses, own_subnets;
	struct sbx_host_set admin_block, allow_only, block;
	struct sbx_host_set harness, credentials, unblocked, allow, lists, remotes;
	struct {
		SBX_LIST(struct category);
	} feeds;
};

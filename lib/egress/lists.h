/* The host lists that we ship. In them "*.name" covers the name itself too. */
#pragma once

#include "json/shape.h"

enum sbx_host_list_kind {
	SBX_HOSTS_ALLOW, /* named in egress.lists */
	SBX_HOSTS_BLOCK, /* named in egress.feeds */
};

struct sbx_host_group {
	char *name; /* in a feed, the code of the refusal */
	struct sbx_strings hosts;
};
SBX_SHAPED(sbx_host_group)

struct sbx_host_list {
	int64_t version;
	struct {
		SBX_LIST(struct sbx_host_group);
	} groups;
};
SBX_SHAPED(sbx_host_list)

SBX_MUST_CHECK int sbx_host_list_load(enum sbx_host_list_kind kind, const char *name,
                                      struct sbx_host_list *list, struct sbx_error *err);

/* The effective policy of one sandbox. A member's path is its key: egress.allow. */
#pragma once

#include "json/shape.h"

enum sbx_network_mode {
	SBX_NETWORK_DENY,
	SBX_NETWORK_ALLOWLIST,
	SBX_NETWORK_OPEN
};
enum sbx_workspace_mode {
	SBX_WORKSPACE_COPY,
	SBX_WORKSPACE_MOUNT
};
enum sbx_on_exit {
	SBX_ON_EXIT_ASK,
	SBX_ON_EXIT_KEEP,
	SBX_ON_EXIT_UNDO
};

/* A variable whose real value goes only to `hosts`, each "name:port". */
struct sbx_binding {
	char *name;
	struct sbx_strings hosts;
};

struct sbx_policy {
	char *pack;
	bool keep_headless;
	struct {
		enum sbx_network_mode mode;
	} network;
	struct {
		struct sbx_strings feeds; /* names of block lists */
		struct sbx_strings block;
		struct sbx_strings allow;
		struct sbx_strings lists; /* names of our curated allow lists */
		struct sbx_strings unblocked;
		struct sbx_strings harness_hosts; /* the agent's own provider, open in every mode */
		struct {
			SBX_LIST(int64_t);
		} ports;
	} egress;
	struct {
		enum sbx_workspace_mode mode;
		enum sbx_on_exit on_exit;
		bool snapshot;
		struct sbx_strings masks, unmask, review;
	} workspace;
	struct {
		bool yolo;
	} harness;
	struct {
		struct sbx_strings allow_read, allow_write, deny_read; /* absolute globs */
		struct sbx_strings context; /* absolute folders; read-only, secrets masked */
	} filesystem;
	struct {
		struct sbx_strings pass; /* names */
		struct sbx_strings set;  /* NAME=VALUE */
	} env;
	struct {
		SBX_LIST(struct sbx_binding);
	} credentials;
	struct {
		struct sbx_strings egress_block, egress_allow_only;
		struct sbx_strings deny_read; /* no narrower grant reopens these */
		bool allow_unblock;
	} admin;
	/* The files that this policy came from, which no sandbox may write. */
	struct sbx_strings sources;
};
SBX_SHAPED(sbx_policy)

/* The effective policy of one sandbox. A member's path is its key; settings.def lists them. */
#pragma once

#include "json/shape.h"

/* Where one value is looser than another, it comes later. */
// clang-format off
enum sbx_network_mode    { SBX_NETWORK_DENY, SBX_NETWORK_ALLOWLIST, SBX_NETWORK_OPEN };
enum sbx_profile         { SBX_PROFILE_STRICT, SBX_PROFILE_BALANCED, SBX_PROFILE_OPEN };
enum sbx_approvals_mode  { SBX_APPROVALS_MANUAL, SBX_APPROVALS_TRIAGE, SBX_APPROVALS_AUTO };
enum sbx_workspace_mode  { SBX_WORKSPACE_EMPTY, SBX_WORKSPACE_COPY, SBX_WORKSPACE_READ_ONLY,
                           SBX_WORKSPACE_MOUNT };
enum sbx_on_exit         { SBX_ON_EXIT_ASK, SBX_ON_EXIT_KEEP, SBX_ON_EXIT_UNDO };
enum sbx_project_servers { SBX_PROJECT_SERVERS_BLOCK, SBX_PROJECT_SERVERS_ALLOW };
enum sbx_fail_mode       { SBX_FAIL_CLOSED };
enum sbx_reaction        { SBX_REACTION_STOP, SBX_REACTION_ALERT };
// clang-format on

/* A profile is a name for the network mode of the same position. */
extern const char *const sbx_network_mode_names[], *const sbx_profile_names[];
extern const char *const sbx_approvals_mode_names[], *const sbx_workspace_mode_names[];
extern const char *const sbx_on_exit_names[], *const sbx_project_servers_names[];
extern const char *const sbx_fail_mode_names[], *const sbx_reaction_names[];

/* A variable whose real value goes only to `hosts`, each "name:port". */
struct sbx_binding {
	char *name;
	struct sbx_strings hosts;
};
SBX_SHAPED(sbx_binding)

/* For each TYPE of settings.def: the member's C type, and how a struct sbx_field describes it. */
// clang-format off
#define SBX_MEMBER_BOOL      bool
#define SBX_MEMBER_INT       int64_t
#define SBX_MEMBER_TEXT      char *
#define SBX_MEMBER_PATH      char *
#define SBX_MEMBER_ENUM(tag) enum tag
#define SBX_MEMBER_INTS      struct { SBX_LIST(int64_t); }
#define SBX_MEMBER_TEXTS     struct sbx_strings
#define SBX_MEMBER_PATHS     struct sbx_strings
#define SBX_MEMBER_BINDINGS  struct { SBX_LIST(struct sbx_binding); }

#define SBX_FORM_BOOL      .type = SBX_TYPE_BOOL
#define SBX_FORM_INT       .type = SBX_TYPE_INT
#define SBX_FORM_TEXT      .type = SBX_TYPE_TEXT
#define SBX_FORM_PATH      .type = SBX_TYPE_BYTES
#define SBX_FORM_ENUM(tag) .type = SBX_TYPE_ENUM, .names = tag##_names
#define SBX_FORM_INTS      .type = SBX_TYPE_INT, .list = true
#define SBX_FORM_TEXTS     .type = SBX_TYPE_TEXT, .list = true
#define SBX_FORM_PATHS     .type = SBX_TYPE_BYTES, .list = true
#define SBX_FORM_BINDINGS  .type = SBX_TYPE_STRUCT, .list = true, .shape = &sbx_binding_shape

/* Its hosts are canonical, and its paths and globs outside the workspace group are absolute. */
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are member names
struct sbx_policy {
#define KEY(...)
#define TOP(member, form, ...)            SBX_MEMBER_##form member;
#define GROUP(group)                      struct {
#define SETTING(group, member, form, ...) SBX_MEMBER_##form member;
#define END(group)                        } group;
#include "policy/settings.def"
};
// NOLINTEND(bugprone-macro-parentheses)
// clang-format on
SBX_SHAPED(sbx_policy)

/* A digest of the settings that only a start applies. The caller frees it. */
SBX_NEVER_NULL char *sbx_policy_fingerprint(const struct sbx_policy *policy);

/* The hosts that get the real value of that variable, or NULL if it is no credential. */
const struct sbx_strings *sbx_policy_bound_hosts(const struct sbx_policy *policy, const char *name);

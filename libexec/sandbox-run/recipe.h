/* From the flags of `run` and `create` to a new sandbox, or to the one that they mean. */
#pragma once

#include "session.h"

#include "policy/flags.h"

enum scope {
	SCOPE_SESSION, /* a new sandbox */
	SCOPE_AGENT,   /* the folder's one for this harness */
	SCOPE_SHARED,  /* the folder's one for all */
};

struct recipe_flags {
	const char *name, *repo, *model, *provider, *agent, *config_dir, *restore_config;
	struct sbx_strings labels;
	struct sbx_policy_flags policy;
};

extern const struct sbx_option recipe_options[];

/* Fills in the session's order, harness, and command or arguments. It starts nothing. */
SBX_MUST_CHECK int recipe_read(struct session *session, const struct recipe_flags *flags,
                               const struct sbx_arguments *arguments, struct sbx_error *err);
/* Starts a new sandbox from the order, under a name of our choosing if it has none. */
SBX_MUST_CHECK int recipe_create(struct session *session, struct sbx_error *err);

/* A name that no sandbox has. The caller frees it. */
SBX_NEVER_NULL char *recipe_invent_name(const char *project);
/* The name of the sandbox that a scope stands for. The caller frees it. */
SBX_NEVER_NULL char *recipe_scoped_name(const struct sbx_recipe *recipe, enum scope scope);

/* sbx-policy-resolve: every layer of policy in, one effective policy out. */
#pragma once

#include "policy/policy.h"
#include "stage/stage.h"

/* What one flag says: --safe gives harness.yolo the value "false". */
struct sbx_flag_setting {
	char *flag, *key, *value;
};
SBX_SHAPED(sbx_flag_setting)

struct sbx_flag_settings {
	SBX_LIST(struct sbx_flag_setting);
};

/* As it was typed. The caller frees the result. */
SBX_NEVER_NULL char *sbx_flag_setting_spell(const struct sbx_flag_setting *flag);

/* Stands in for the project where there is none. */
#define SBX_NO_PROJECT "/nonexistent"

/* A sandbox's record stores this, so that its policy can be resolved again. */
struct sbx_policy_request {
	char *project;     /* absolute and resolved */
	char *harness;     /* NULL for a plain command */
	char *program;     /* the first word of a plain command, or NULL */
	char *model_key;   /* the variable that holds the model's key, or NULL */
	char *model_host;  /* "name:port", where that key goes */
	char *second_host; /* another, such as a login's issuer; or NULL */
	struct sbx_strings overlays;
	struct sbx_strings trusted;     /* the digests of project files that this sandbox trusts */
	struct sbx_strings ssh_remotes; /* as the supervisor found them at the last start */
	struct sbx_flag_settings flags;
	/* What the sandbox was made with, and keeps whatever the configuration comes to say. */
	struct sbx_flag_settings fixed;
	struct sbx_flag_settings needs; /* of what sbx-bring brought at the last start */
};
SBX_SHAPED(sbx_policy_request)

/* The value that is fixed for the setting `key`, or NULL. */
const char *sbx_policy_request_fixed(const struct sbx_policy_request *request, const char *key);
/* Does nothing if the setting is fixed already, or `value` is NULL. */
void sbx_policy_request_fix(struct sbx_policy_request *request, const char *key, const char *value);
/* For a request that a new sandbox starts from. */
void sbx_policy_request_unfix(struct sbx_policy_request *request);

struct sbx_resolution {
	struct sbx_policy policy;
	struct sbx_strings lowered; /* a sentence for each flag that a limit lowered; to confirm */
	struct sbx_strings notices; /* other sentences that the user should see before a run */
};
SBX_SHAPED(sbx_resolution)

/* The layers, in the order in which they apply. */
enum sbx_source {
	SBX_SOURCE_DEFAULT,
	SBX_SOURCE_PACK,
	SBX_SOURCE_HARNESS,
	SBX_SOURCE_COMPANY,
	SBX_SOURCE_USER,
	SBX_SOURCE_OVERLAY,
	SBX_SOURCE_FLAG,
	SBX_SOURCE_PROJECT,
	SBX_SOURCE_ADMIN,
};
extern const char *const sbx_source_names[];

/* The value of a setting, or one entry of a list, and where it was written. */
struct sbx_origin {
	char *key, *value;
	enum sbx_source source;
	char *origin; /* "FILE:LINE" or a flag; NULL for a default */
	char *limit;  /* if it was refused, by what: a key of the admin file, or "trust" */
};
SBX_SHAPED(sbx_origin)

struct sbx_origins {
	SBX_LIST(struct sbx_origin);
};

/* A file that a sandbox could have written, and that can only tighten until it is trusted. */
struct sbx_project_file {
	char *path, *digest;
	bool trusted, is_pack;
};
SBX_SHAPED(sbx_project_file)

struct sbx_project_files {
	SBX_LIST(struct sbx_project_file);
};

struct sbx_explanation {
	struct sbx_resolution resolution;
	char *pack_digest;
	char *admin_file; /* NULL if there is none */
	struct sbx_origins settings, refused;
	struct sbx_project_files project_files;
};
SBX_SHAPED(sbx_explanation)

extern const struct sbx_call sbx_policy_resolve; /* sbx_policy_request -> sbx_resolution */
extern const struct sbx_call sbx_policy_explain; /* sbx_policy_request -> sbx_explanation */
extern const struct sbx_call sbx_policy_limits;  /* sbx_policy_request -> sbx_policy */

/* The defaults and the admin file alone. Returns 1, 0 if there is no such file, or -1. */
SBX_MUST_CHECK int sbx_policy_read_limits(struct sbx_policy *limits, struct sbx_error *err);
/* "sha256:..." of every setting; the same for users who differ only in their home. Free it. */
SBX_NEVER_NULL char *sbx_policy_digest(const struct sbx_policy *policy);

/* Adds the files and folders where an edit can change `policy`, whether or not they exist. */
void sbx_policy_inputs(const struct sbx_policy *policy, const char *project,
                       struct sbx_strings *paths);

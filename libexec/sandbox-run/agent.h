/* Turning a harness's definition into a command line and a model credential. */
#pragma once

#include "harness/harness.h"

/* Where the agent's model is, and the key to it if the user has one. */
struct model {
	char *api_url;
	char *host;     /* "name:port" */
	char *variable; /* NULL without a key */
	char *key;
	char *origin; /* where the key was found */
};

SBX_MUST_CHECK int model_find(const struct sbx_harness *harness, struct model *model,
                              struct sbx_error *err);
void model_release(struct model *model);

/* A credential's value as it was meant, without the space that editors and shells add, or NULL. */
SBX_MUST_CHECK char *credential_clean(const char *value);

/* Fails, with the command that installs it, if the agent is not in `search_path`. */
SBX_MUST_CHECK int agent_check_installed(const struct sbx_harness *harness, const char *search_path,
                                         struct sbx_error *err);
bool agent_is_headless(const struct sbx_harness *harness, const struct sbx_strings *arguments);
/* Adds the options at the start of `arguments`, as far as they also suit a later session. */
void agent_lasting_options(const struct sbx_harness *harness, const struct sbx_strings *arguments,
                           struct sbx_strings *options);
/* Adds the `remembered` options that `arguments` does not give again, and then those. */
void agent_merge_options(const struct sbx_harness *harness, const struct sbx_strings *remembered,
                         const struct sbx_strings *arguments, struct sbx_strings *merged);
/* `prompt` may be NULL. Without `yolo`, arguments that would skip prompts are dropped aloud. */
void agent_command(const struct sbx_harness *harness, bool yolo, const char *prompt,
                   const struct sbx_strings *arguments, struct sbx_strings *argv);

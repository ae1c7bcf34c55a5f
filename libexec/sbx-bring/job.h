#pragma once

#include "base/file.h"
#include "bring/bring.h"
#include "egress/decide.h"
#include "harness/harness.h"
#include "secret/guess.h"
#include "view/viewer.h"
#include "json/each.h"

struct job {
	const struct sbx_bring_request *request;
	const struct sbx_policy *policy;
	struct sbx_harness harness; /* zeroed for a plain command */
	struct sbx_brought *brought;
	struct sbx_registries *survey; /* set if registries are only looked for */
	struct sbx_strings refused;    /* hosts that a limit has kept the policy from opening */
	struct sbx_strings scripts;    /* that settings name, to be copied too */

	/* Made on first use. */
	struct sbx_view_request view_request;
	struct sbx_viewer *viewer;
	struct sbx_rules *rules;
	jv documents; /* by path, those that passed as USER_ONLY; one can take megabytes */
};

/* job.c. Without the view or the rules nothing can be judged, so these two exit if they fail. */
struct sbx_viewer *viewer_of(struct job *job);
const struct sbx_rules *rules_of(struct job *job);
void job_release(struct job *job);

/* Both borrow their texts. `fix` may be NULL. */
void note_brought(struct job *job, const char *what);
void leave_behind(struct job *job, const char *what, const char *why, const char *fix);

/* Where a path of a harness file is inside, and where on the host. The caller frees it. */
SBX_NEVER_NULL char *inside_path(const char *written);
SBX_NEVER_NULL char *host_path(const struct job *job, const char *written);

/* Each does nothing where the sandbox sees the host's own file. The first takes `members`. */
void add_edit(struct job *job, const char *written, jv members, const char *narrows);
void add_file(struct job *job, const char *written, const char *text);

/* read.c. What cannot be read, but is there, is listed as left behind. */
enum trust {
	ANY_WRITER,
	USER_ONLY, /* it opens hosts, and says where secrets go */
};

bool read_text(struct job *job, const char *path, enum trust trust, struct sbx_buffer *text);
/* An object, or else invalid. */
SBX_MUST_CHECK jv read_document(struct job *job, const char *path, enum trust trust);
/* Appends a file whose resolved path has been vetted. */
SBX_MUST_CHECK int read_vetted(const char *real, size_t max_bytes, struct sbx_buffer *text,
                               struct sbx_error *err);

/* url.c */
struct url {
	char *scheme;          /* lowercase, with "://", and what a tool puts before it */
	char *user, *password; /* decoded; NULL if absent */
	char *authority;       /* the host and port as written */
	char *rest;
	bool is_secure;
	struct sbx_destination destination;
};

/* False unless it is HTTP or HTTPS. Release it either way. */
bool url_parse(const char *text, struct url *url);
void url_release(struct url *url);
/* The caller frees both. */
SBX_NEVER_NULL char *url_decode(const char *text, size_t length);
SBX_NEVER_NULL char *url_encode(const char *text);

/* hosts.c */
enum consent {
	IMPLIED,   /* the user's agent talks to it on the host */
	CONFIRMED, /* the user has named it to us, so it may be on a private network */
};

/* Has the policy open it, or else lists `what` as left behind and returns false. */
bool admit_host(struct job *job, const char *what, const struct sbx_destination *destination,
                enum consent consent);
/* True for a value that a request can carry in place of a placeholder. */
bool fits_request(const char *value);
/* What stands for `value` inside; the caller frees it. `label` is made into a variable's name. */
SBX_NEVER_NULL char *bind_secret(struct job *job, const char *label, const char *value,
                                 const struct sbx_strings *hosts);
SBX_NEVER_NULL char *bind_secret_to(struct job *job, const char *label, const char *value,
                                    const struct sbx_destination *destination);
/* Resolves the policy with what is needed. Returns 1 if it has it all, 0 if not, or -1. */
SBX_MUST_CHECK int settle_needs(struct job *job, struct sbx_error *err);

/* variables.c */
/*
 * Fills in the host's ${NAME}, ${NAME:-DEFAULT} and {env:NAME}. One that is unset, or bound and so
 * there inside, stays. Sets *has_secret if a secret went in. The caller frees the result.
 */
SBX_NEVER_NULL char *expand_variables(const struct job *job, const char *text, bool *has_secret);

/* The parts of a set-up. */
void bring_settings(struct job *job);
SBX_MUST_CHECK int bring_copies(struct job *job, struct sbx_error *err);
SBX_MUST_CHECK int bring_servers(struct job *job, struct sbx_error *err);
void bring_registries(struct job *job);
/* Adds the registries that the project names to job->survey. */
void survey_project(struct job *job);

/* server.c: the definition as it is inside, or invalid if it stays behind. Borrows `definition`. */
SBX_MUST_CHECK jv adapt_server(struct job *job, const char *name, jv definition);
/* The member of a definition that holds its URL, or NULL if it is a command. */
const char *url_member(const struct job *job, jv definition);

/* prune.c: empties what a JSON file's top members hold for other folders. NULL if it cannot tell.
 */
SBX_MUST_CHECK char *without_other_projects(const char *json, const char *project);

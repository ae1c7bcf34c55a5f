/* The files in a project that the user has trusted, each with the digest that it had then. */
#pragma once

#include "policy/resolve.h"

/* In the project's folder of our state. */
#define SBX_TRUST_FILE "trust.json"

/* The limit that holds back what an untrusted file asks for. */
#define SBX_LIMIT_TRUST "trust"

struct sbx_trust {
	struct sbx_project_files files;
};
SBX_SHAPED(sbx_trust)

/* A project that nobody has trusted has no files. */
SBX_MUST_CHECK int sbx_trust_load(const char *project, struct sbx_trust *trust,
                                  struct sbx_error *err);
SBX_MUST_CHECK int sbx_trust_save(const char *project, const struct sbx_trust *trust,
                                  struct sbx_error *err);

bool sbx_trust_covers(const struct sbx_trust *trust, const char *path, const char *digest);
/* Takes the place of any earlier trust in `path`. */
void sbx_trust_add(struct sbx_trust *trust, const char *path, const char *digest);

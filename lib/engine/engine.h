/* The program of a container engine. We use only what Podman and Docker spell alike. */
#pragma once

#include "base/list.h"
#include "base/process.h"

/* The label of our containers, whose value is the sandbox's name. */
#define SBX_ENGINE_LABEL "sandbox.name"
#define SBX_IMAGE_ID_PREFIX "sha256:"

/* `wanted` is container.engine, or NULL. Returns a path, which the caller frees. */
SBX_MUST_CHECK char *sbx_engine_find(const char *wanted, struct sbx_error *err);

/* Its stdout and stderr are pipes. */
SBX_MUST_CHECK int sbx_engine_start(struct sbx_child *child, const char *engine,
                                    const char *const *words, struct sbx_error *err);
/*
 * Runs it with `words`, which end with NULL, and appends its output to `out` unless that is NULL.
 * If it fails, so does this, with "engine" and its own last words.
 */
SBX_MUST_CHECK int sbx_engine_run(const char *engine, const char *const *words,
                                  struct sbx_buffer *out, struct sbx_error *err);

struct sbx_engine_image {
	char *id;     /* with SBX_IMAGE_ID_PREFIX, which Podman leaves out */
	char *digest; /* NAME@DIGEST; Docker gives one only to what has been in a registry */
	int64_t size_bytes;
};
void sbx_engine_image_release(struct sbx_engine_image *image);

/* Of an image that the engine has. It pulls none. */
SBX_MUST_CHECK int sbx_engine_inspect(const char *engine, const char *name,
                                      struct sbx_engine_image *image, struct sbx_error *err);

#define SBX_WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })

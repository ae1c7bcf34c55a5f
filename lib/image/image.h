/* sbx-image, which builds and keeps the images that agents run in. */
#pragma once

#include "base/file.h"
#include "stage/stage.h"

/* All that an image follows from. */
struct sbx_image_recipe {
	char *engine; /* its absolute path */
	char *harness, *version;
	char *base;    /* as the policy has it */
	char *install; /* a shell command */
};
SBX_SHAPED(sbx_image_recipe)

struct sbx_image {
	char *id; /* "sha256:..." */
	char *tag;
	struct sbx_image_recipe recipe;
	char *pinned_base; /* what `base` stood for at the build */
	int64_t size_bytes, built_ms;
	int64_t chosen_ms; /* when it was last chosen; 0 until it has passed its check */

	/* Only in a list. */
	bool missing; /* its engine no longer has it */
	bool current; /* of its harness and engine, the one that was chosen last */
	struct sbx_strings sandboxes;
};
SBX_SHAPED(sbx_image)

struct sbx_images {
	struct {
		SBX_LIST(struct sbx_image);
	} images;
};
SBX_SHAPED(sbx_images)

struct sbx_image_order {
	struct sbx_image_recipe recipe;
	bool verbose; /* the build's log goes to stderr too */
};
SBX_SHAPED(sbx_image_order)

/* What is NULL leaves none out. */
struct sbx_image_filter {
	char *engine, *harness;
};
SBX_SHAPED(sbx_image_filter)

struct sbx_image_choice {
	struct sbx_strings ids;
};
SBX_SHAPED(sbx_image_choice)

/* sbx_image_order -> sbx_image, which has yet to pass its check. */
extern const struct sbx_call sbx_image_build;
/* sbx_image_filter -> sbx_images, those that are recorded, newest first. */
extern const struct sbx_call sbx_image_list;
/* sbx_image_choice, both ways. Marks them as checked, and as current. */
extern const struct sbx_call sbx_image_choose;
/* sbx_image_choice, both ways. Removes none if a sandbox uses one. */
extern const struct sbx_call sbx_image_remove;

/* A path among the records and the logs of images. The caller frees it. */
SBX_NEVER_NULL char *sbx_image_path(const char *name, const char *suffix);
/* Held from before an image of that harness is built until it is checked. */
SBX_MUST_CHECK int sbx_image_lock(const char *harness, enum sbx_lock_wait wait,
                                  struct sbx_error *err);
/* Of an image in a list. Fails with "in_use", and names the sandboxes. */
SBX_MUST_CHECK int sbx_image_check_unused(const struct sbx_image *image, struct sbx_error *err);

/* One layer of policy: what a file, or the flags, say about settings. */
#pragma once

#include "policy/resolve.h"
#include "policy/setting.h"
#include "yaml/owner.h"

/* The key that holds a section of configuration for each harness. */
#define SBX_HARNESS_SECTIONS "harnesses"

struct sbx_whence {
	enum sbx_source source;
	const char *place; /* a file or a flag, borrowed; NULL for a default */
	int line;          /* 0 for a flag */
};

/* "FILE:LINE", the flag, or NULL. The caller frees it. */
SBX_MUST_CHECK char *sbx_whence_spell(const struct sbx_whence *whence);

/* A clean value, or one entry of a list. */
struct sbx_entry {
	char *text;
	struct sbx_whence whence;
};

/* The same for a reply. The caller releases it. */
struct sbx_origin sbx_entry_origin(const struct sbx_setting *setting,
                                   const struct sbx_entry *entry);

struct sbx_assignment {
	const struct sbx_setting *setting;
	char *harness; /* NULL outside a harness's section */
	struct sbx_whence whence;
	SBX_LIST(struct sbx_entry);
};

struct sbx_layer {
	enum sbx_source source;
	char *path; /* NULL if it is no file */
	struct sbx_buffer text;
	bool in_project;     /* so a sandbox could have written it */
	const char *held_by; /* if set, the layer can only tighten, and this names why */
	SBX_LIST(struct sbx_assignment);
};

struct sbx_layers {
	SBX_LIST(struct sbx_layer);
};

/* Parses layer->text. Set `source` and `path` first. */
SBX_MUST_CHECK int sbx_layer_parse(struct sbx_layer *layer, enum sbx_file_kind kind,
                                   struct sbx_error *err);

struct sbx_layer_file {
	const char *path; /* absolute */
	enum sbx_source source;
	enum sbx_file_kind kind;
	enum sbx_owner owner; /* not asked of a user's file in the project, which needs trust */
	const char *project;  /* or NULL */
};

/* Appends a layer. Returns 1, 0 if there is no such file, or -1. */
SBX_MUST_CHECK int sbx_layers_read(struct sbx_layers *layers, const struct sbx_layer_file *file,
                                   struct sbx_error *err);

/* Adds an assignment of one value that no file holds. `place` is borrowed. */
SBX_MUST_CHECK int sbx_layer_assign(struct sbx_layer *layer, const char *place,
                                    const struct sbx_setting *setting, const char *written,
                                    struct sbx_error *err);

/* The value that the layer gives a key such as "name", or NULL. */
const struct sbx_entry *sbx_layer_value(const struct sbx_layer *layer, const char *key);
/* "sha256:" and the hex digest of its text. The caller frees it. */
SBX_NEVER_NULL char *sbx_layer_digest(const struct sbx_layer *layer);

void sbx_layer_release(struct sbx_layer *layer);
void sbx_layers_release(struct sbx_layers *layers);

/* What an editor, a shell or an agent on the host runs merely on opening a folder. */
#pragma once

#include "glob/glob.h"

/* Adds the globs of packs/on-open.yaml. */
SBX_MUST_CHECK int sbx_on_open_load(struct sbx_strings *globs, struct sbx_error *err);

/* Those globs, and the links in a project through which they reach files of other names. */
struct sbx_on_open {
	struct sbx_globs *globs;
	struct sbx_strings links, targets; /* side by side, relative to the project */
};

SBX_MUST_CHECK int sbx_on_open_init(struct sbx_on_open *on_open, struct sbx_error *err);
/* Looks at the top of `project`, and in the hidden folders there. */
void sbx_on_open_add_links(struct sbx_on_open *on_open, const char *project);
bool sbx_on_open_matches(const struct sbx_on_open *on_open, const char *path);
void sbx_on_open_release(struct sbx_on_open *on_open);

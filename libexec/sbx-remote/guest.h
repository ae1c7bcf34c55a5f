/* The target's side. Each guest has folders of its own for our state and for our settings. */
#pragma once

#include "errand.h"
#include "tunnel.h"

struct guest {
	struct link link;
	struct errand errand;
	struct trees trees;
	char *root;             /* below this user's own folder of state */
	struct sbx_strings own; /* that folder, and this user's settings */
	char *project;
	int knocks;  /* a later link's, which wants to take over */
	int starter; /* the connection that started the supervisor, or -1 */
};

int run_serve(const void *request, void *reply, struct sbx_error *err);

/* guest_start.c */
SBX_MUST_CHECK int guest_start(struct guest *guest, struct sbx_error *err);
/* Lays out the files, and makes the policy fit this machine. */
SBX_MUST_CHECK int guest_adopt_terms(const struct guest *guest, struct terms *terms,
                                     struct sbx_error *err);

/* guest_attend.c: serves the tunnel until the sandbox stops, and then sends its work home. */
SBX_MUST_CHECK int guest_attend(struct guest *guest, struct sbx_error *err);
/* guest_detach.c: a cut link ends no process. Each goes on as if its session had detached. */
void guest_detach_sessions(struct tunnel *tunnel, const char *name);

/*
 * A view while it is being worked out. Private to lib/view.
 *
 * A scene is a set of spots, each a path and what lies there. What holds for any path is what the
 * deepest spot at or above it says. The host's files keep their paths, so one name serves for both.
 */
#pragma once

#include "base/route.h"
#include "base/variables.h"
#include "view/catalog.h"
#include "view/view.h"

/* As many scripts as the kernel lets stand behind one another. */
#define MAX_INTERPRETERS 4

enum spot_kind {
	SPOT_VOID, /* withdrawn: the spot above decides */
	SPOT_OWN,  /* the sandbox's own folder, with nothing of the host's */
	SPOT_HIDDEN,
	SPOT_LINK,
	SPOT_READ_ONLY,
	SPOT_WRITABLE,
};

/* Where two spots have the same path, the higher rank stays. */
enum spot_rank {
	RANK_FOUND,   /* the system and toolchains */
	RANK_GUARDED, /* the credentials beside those */
	RANK_READ_GRANT,
	RANK_WRITE_GRANT,
	RANK_DENIED,
	RANK_PROTECTED,
	RANK_GIVEN, /* the project and the sandbox's own folders */
};

/* Why a spot is there. The strings are borrowed. */
struct cause {
	enum spot_rank rank;
	const char *key, *rule;
};

struct spot {
	char *path;
	enum spot_kind kind;
	struct cause cause;
	char *link;       /* what a link says */
	bool holds_spots; /* of a hidden folder: something below it shows */
};

struct scene {
	const struct sbx_view_request *request;
	const struct sbx_catalog *catalog;
	struct sbx_view *view;
	struct {
		SBX_LIST(struct spot *);
	} spots;
	void *by_path;               /* the spots again, for tsearch(3) */
	struct sbx_strings writable; /* where this sandbox or an earlier one may have written */
	struct sbx_strings vetted;   /* folders known to be no earlier project */
	struct sbx_strings roots;    /* of the toolchains that are shown */
	char *pnpm_store;            /* where it is inside; NULL without pnpm */
	bool only_looking;           /* nothing may be made on the disk */
};

struct routes {
	SBX_LIST(struct sbx_route);
};

/* A glob over the host's paths, with the links before its first wildcard resolved. */
struct path_glob {
	struct sbx_route base;    /* up to the first wildcard */
	struct sbx_strings parts; /* of the whole resolved glob; none if it has no wildcard */
	struct cause cause;
};

struct path_globs {
	SBX_LIST(struct path_glob);
	struct sbx_globs *filter;
};

#define routes_release sbx_routes_release
#define path_globs_release sbx_path_globs_release
#define scene_release sbx_scene_release

/* distrust.c. True if a sandbox could have written `path`, which is resolved. */
bool sbx_scene_distrusts(struct scene *scene, const char *path);
/* The first link on a route that a sandbox could have planted, or NULL. */
const char *sbx_scene_planted_link(struct scene *scene, const struct sbx_route *route);

/* scene.c. Putting gives NULL, and does nothing, where a spot of at least that rank is. */
struct spot *sbx_scene_put(struct scene *scene, const char *path, enum spot_kind kind,
                           struct cause cause);
void sbx_scene_put_links(struct scene *scene, const struct sbx_route *route, struct cause cause);
/* The spot at exactly `path`, or NULL; the one that decides for it; the one for its folder. */
struct spot *sbx_scene_at(const struct scene *scene, const char *path);
struct spot *sbx_scene_cover(const struct scene *scene, const char *path);
struct spot *sbx_scene_above(const struct scene *scene, const char *path);
/* The spot that stops the sandbox on a route, or else the one at its end. *path is where. */
struct spot *sbx_scene_follow(const struct scene *scene, const struct sbx_route *route,
                              const char **path);
void sbx_scene_release(struct scene *scene);

static inline bool shows_host(const struct spot *spot)
{
	return spot->kind == SPOT_READ_ONLY || spot->kind == SPOT_WRITABLE;
}

/* search.c. `folder` is taken as it is, and `glob` lies below it. */
void sbx_path_globs_add(struct path_globs *globs, const char *folder, const char *glob,
                        struct cause cause);
/* The first that matches `path` itself, or NULL. */
const struct path_glob *sbx_path_globs_match(struct path_globs *globs, const char *path);
/* The same for `path` or else the nearest folder above it. */
const struct path_glob *sbx_path_globs_cover(struct path_globs *globs, const char *path);
void sbx_path_globs_release(struct path_globs *globs);

struct search {
	struct path_globs *globs;
	const struct scene *bounds; /* if set, the search stays out of its other spots */
	struct sbx_strings matches;
	struct sbx_strings unlisted; /* folders that may hold a match but cannot be read */
};

#define search_release sbx_search_release
/* Looks below `folder`, through no link and into no match. */
void sbx_search_below(struct search *search, const char *folder);
void sbx_search_release(struct search *search);
/* Adds a route for each match. A glob without wildcards has one, whether or not it exists. */
void sbx_route_expand(const char *folder, const char *glob, struct routes *routes);
void sbx_routes_release(struct routes *routes);

/* compose.c */
SBX_MUST_CHECK int sbx_scene_compose(struct scene *scene, struct sbx_error *err);

/* Its steps, in their order. */
SBX_MUST_CHECK int sbx_scene_add_grants(struct scene *scene, struct sbx_error *err);
SBX_MUST_CHECK int sbx_scene_add_system(struct scene *scene, struct sbx_error *err);
void sbx_scene_add_toolchains(struct scene *scene);
SBX_MUST_CHECK int sbx_scene_apply_denials(struct scene *scene, struct sbx_error *err);
SBX_MUST_CHECK int sbx_scene_protect(struct scene *scene, struct sbx_error *err);
SBX_MUST_CHECK int sbx_scene_check_program(struct scene *scene, struct sbx_error *err);

/* found.c: what shows without being granted. It never follows a planted link or into secrets. */
bool sbx_scene_may_find(struct scene *scene, const struct sbx_route *route);
void sbx_scene_find(struct scene *scene, const char *folder, const char *glob, const char *key);
void sbx_scene_guard(struct scene *scene, const char *folder, const char *glob);

/* layouts.c. Shows the toolchain that a folder of programs is part of; false if it knows none. */
bool sbx_scene_add_layout(struct scene *scene, const char *written, const char *resolved);
void sbx_scene_add_named_layouts(struct scene *scene);

/* pnpm.c */
void sbx_scene_add_pnpm_store(struct scene *scene);
void sbx_scene_name_pnpm_store(const struct scene *scene);

/* agents.c. Adds the files and folders of admin.barred_programs, resolved. */
void sbx_scene_find_barred(struct scene *scene, struct sbx_strings *paths);

/* program.c */
/* The file that a command is on the host, or NULL. The caller frees it. */
SBX_MUST_CHECK char *sbx_scene_program(const struct scene *scene, const char *name);
/* Adds the words of a script's "#!" line. */
void sbx_script_interpreter(const char *path, struct sbx_strings *words);

/* environment.c */
void sbx_view_pass(struct sbx_view *view, const char *name);
void sbx_scene_add_environment(struct scene *scene);

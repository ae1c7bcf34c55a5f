/* Moving objects between repositories, always as a pack that the receiving git checks. */
#pragma once

#include "state.h"

#define PACK_PREFIX "pack"
#define MANY_REFS 500

void objects_add_lines(struct sbx_buffer *lines, const char *sign, const struct sbx_strings *ids);
/* Revisions for git's --stdin. A partial clone lacks the blobs that it has not checked out. */
void objects_add_revisions(struct sbx_buffer *revisions, const char *sign, enum part part,
                           const char *value, bool partial);
const char *objects_missing_option(const struct repo *repo);
/* All that the user's refs, HEAD and stash reach is left out. */
void objects_exclude_known(const struct state *user, struct sbx_buffer *revisions);
/*
 * The same, for a walk that only needs to end somewhere. Git reads each commit that is left out, so
 * of many refs this names only HEAD and those that `changes` touch.
 */
void objects_exclude_near(const struct state *user, const struct changes *changes,
                          struct sbx_buffer *revisions);
/* Leaves out what refs reach after `changes`. Unless `exactly`, of many refs it names only some. */
void objects_exclude_staying(const struct state *user, const struct changes *changes, bool exactly,
                             struct sbx_buffer *revisions);

/* Brings what the new values need from the scratch repository `from`, and checks all of it. */
SBX_MUST_CHECK int objects_import(const struct repo *repo, const struct state *user,
                                  const struct sbx_git *from, const struct changes *changes,
                                  struct sbx_error *err);
/* Fails unless the user's repository has all that the new values need. */
SBX_MUST_CHECK int objects_check(const struct repo *repo, const struct state *user,
                                 const struct changes *changes, struct sbx_error *err);

/* Lists the commits and tags that only the old values reach, as the keys of refs. */
SBX_MUST_CHECK int objects_list_orphans(const struct repo *repo, const struct state *user,
                                        const struct changes *changes, struct state *orphans,
                                        struct sbx_error *err);
/* Saves what only the old values reach, if there is any, where `git gc` cannot drop it. */
SBX_MUST_CHECK int objects_keep(const struct repo *repo, const struct state *user,
                                const struct changes *changes, const char *pack,
                                struct sbx_error *err);
SBX_MUST_CHECK int objects_receive(const struct repo *repo, const char *path, bool trusted,
                                   struct sbx_error *err);

/*
 * Packs what `revisions` and the option `scope` select in the scratch repository `git`.
 * Without `scope`, each line names one object.
 */
SBX_MUST_CHECK int objects_pack_into(const struct repo *repo, const struct sbx_git *git,
                                     const char *scope, const struct sbx_buffer *revisions,
                                     const char *folder, struct sbx_error *err);

/* Adds the ids in the pack that has the file `index`. */
SBX_MUST_CHECK int objects_list_pack(const struct repo *repo, const char *index,
                                     struct sbx_strings *ids, struct sbx_error *err);

/* `content` ends with a NUL. It is NULL if the object is missing, too large, or no blob. */
typedef int blob_visitor(void *context, const char *id, const char *content, size_t length,
                         struct sbx_error *err);

/* Visits each of `ids` in turn. */
SBX_MUST_CHECK int objects_read_blobs(const struct repo *repo, const struct sbx_strings *ids,
                                      size_t max_bytes, blob_visitor *visit, void *context,
                                      struct sbx_error *err);

/* Globs over the host's paths. One walk serves any number of them. */
#include "base/file.h"
#include "base/path.h"
#include "glob/glob.h"
#include "view/scene.h"

#include <dirent.h>
#include <fnmatch.h>

#define WILDCARDS "*?["

/* The one name that a part matches, where "[*]" stands for a star; NULL if it has a wildcard. */
static char *plain_name(const char *part)
{
	SBX_AUTO_FREE char *name = sbx_alloc(strlen(part) + 1);

	for (char *out = name; *part; part++) {
		bool escaped =
			part[0] == '[' && part[1] && strchr(WILDCARDS, part[1]) && part[2] == ']';

		if (!escaped && strchr(WILDCARDS, *part))
			return NULL;
		*out++ = part[escaped];
		part += escaped ? 2 : 0;
	}
	return SBX_TAKE(name);
}

static void add_escaped(struct sbx_strings *parts, const char *path)
{
	SBX_AUTO(sbx_buffer) glob = { 0 };

	for (; *path; path++)
		sbx_buffer_addf(&glob, strchr(WILDCARDS, *path) ? "[%c]" : "%c", *path);
	sbx_strings_split(parts, glob.data, '/');
}

void sbx_path_globs_add(struct path_globs *globs, const char *folder, const char *glob,
                        struct cause cause)
{
	SBX_AUTO(sbx_strings) parts = { 0 };
	SBX_AUTO_FREE char *base = sbx_strdup(folder);
	struct path_glob *added = SBX_PUSH(globs);
	size_t first = 0, end;

	sbx_strings_split(&parts, glob, '/');
	/* A rule on a folder holds for all below it anyway. */
	for (end = parts.count; end && sbx_equal(parts.items[end - 1], "**");)
		end--;
	for (char *name; first < end && (name = plain_name(parts.items[first])); first++) {
		sbx_replace(&base, sbx_path_join(base, name));
		free(name);
	}
	added->cause = cause;
	sbx_route_trace(base, &added->base);
	if (first < end)
		add_escaped(&added->parts, added->base.end);
	while (first < end)
		sbx_strings_add(&added->parts, parts.items[first++]);
}

static struct sbx_globs *make_filter(const struct path_globs *globs)
{
	SBX_AUTO(sbx_strings) patterns = { 0 };

	SBX_EACH(glob, globs) {
		SBX_AUTO_FREE char *joined = sbx_strings_join(&glob->parts, "/");

		if (glob->parts.count)
			sbx_strings_addf(&patterns, "./%s", joined);
	}
	return sbx_globs_new(&patterns);
}

static const struct path_glob *match_wildcards(struct path_globs *globs, const char *path)
{
	if (!globs->filter)
		globs->filter = make_filter(globs);
	if (sbx_globs_match(globs->filter, path + 1) < 0)
		return NULL;
	SBX_EACH(glob, globs)
		if (glob->parts.count && sbx_glob_match_parts(&glob->parts, path + 1, 0))
			return glob;
	return NULL;
}

const struct path_glob *sbx_path_globs_match(struct path_globs *globs, const char *path)
{
	bool has_wildcards = false;

	SBX_EACH(glob, globs) {
		if (!glob->parts.count && sbx_equal(glob->base.end, path))
			return glob;
		has_wildcards |= glob->parts.count > 0;
	}
	return has_wildcards ? match_wildcards(globs, path) : NULL;
}

const struct path_glob *sbx_path_globs_cover(struct path_globs *globs, const char *path)
{
	SBX_AUTO_FREE char *above = sbx_strdup(path);
	const struct path_glob *glob;

	while (!(glob = sbx_path_globs_match(globs, above)) && above[1])
		sbx_replace(&above, sbx_path_parent(above));
	return glob;
}

void sbx_path_globs_release(struct path_globs *globs)
{
	SBX_EACH(glob, globs) {
		sbx_route_release(&glob->base);
		sbx_strings_release(&glob->parts);
	}
	free(globs->items);
	sbx_globs_free(globs->filter);
}

static bool reaches_below(const struct sbx_strings *parts, const struct sbx_strings *names)
{
	for (size_t i = 0; i < parts->count; i++) {
		if (i == names->count || sbx_equal(parts->items[i], "**"))
			return true;
		if (fnmatch(parts->items[i], names->items[i], FNM_NOESCAPE) != 0)
			return false;
	}
	return false;
}

static bool may_hold_match(const struct path_globs *globs, const char *folder)
{
	SBX_AUTO(sbx_strings) names = { 0 };

	sbx_strings_split(&names, folder, '/');
	SBX_EACH(glob, globs)
		if (reaches_below(&glob->parts, &names))
			return true;
	return false;
}

/* Returns -1 if the folder cannot be read to its end. */
static int scan(struct search *search, const char *folder, struct sbx_strings *subfolders)
{
	SBX_AUTO_FD int fd = open(folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	DIR *listing = fd < 0 ? NULL : fdopendir(fd);

	if (!listing)
		return errno == ENOENT || errno == ENOTDIR || errno == ELOOP ? 0 : -1;
	sbx_take_fd(&fd);
	for (const struct dirent *entry; (errno = 0, entry = readdir(listing));) {
		SBX_AUTO_FREE char *path = sbx_path_join(folder, entry->d_name);

		if (!sbx_path_is_plain(entry->d_name))
			continue;
		if (match_wildcards(search->globs, path))
			*SBX_PUSH(&search->matches) = SBX_TAKE(path);
		else if (entry->d_type == DT_DIR || entry->d_type == DT_UNKNOWN)
			*SBX_PUSH(subfolders) = SBX_TAKE(path);
	}

	int result = errno ? -1 : 0;

	closedir(listing);
	return result;
}

void sbx_search_below(struct search *search, const char *folder)
{
	SBX_AUTO(sbx_strings) subfolders = { 0 };

	if (!may_hold_match(search->globs, folder))
		return;
	if (scan(search, folder, &subfolders) < 0)
		sbx_strings_add(&search->unlisted, folder);
	SBX_EACH(subfolder, &subfolders)
		if (!search->bounds || !sbx_scene_at(search->bounds, *subfolder))
			sbx_search_below(search, *subfolder);
}

void sbx_search_release(struct search *search)
{
	sbx_strings_release(&search->matches);
	sbx_strings_release(&search->unlisted);
}

void sbx_route_expand(const char *folder, const char *glob, struct routes *routes)
{
	SBX_AUTO(path_globs) globs = { 0 };
	SBX_AUTO(search) search = { &globs };

	sbx_path_globs_add(&globs, folder, glob, (struct cause){ 0 });

	const struct sbx_route *base = &globs.items[0].base;

	if (!globs.items[0].parts.count) {
		*SBX_PUSH(routes) = *base;
		globs.items[0].base = (struct sbx_route){ 0 };
		return;
	}
	sbx_search_below(&search, base->end);
	SBX_EACH(match, &search.matches) {
		struct sbx_route *route = SBX_PUSH(routes);

		sbx_route_trace(*match, route);
		sbx_strings_add_all(&route->links, &base->links);
		sbx_strings_add_all(&route->texts, &base->texts);
	}
}

void sbx_routes_release(struct routes *routes)
{
	SBX_EACH(route, routes)
		sbx_route_release(route);
	free(routes->items);
}

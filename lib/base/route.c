#include "base/route.h"

#include "base/error.h"
#include "base/path.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/openat2.h>
#include <sys/syscall.h>

#define MAX_LINKS 40 /* as in the kernel */

/* Takes one name. If that is a link, returns what it says, and stays in the link's folder. */
static const char *step(struct sbx_route *route, const char *name, bool *is_dead_end)
{
	SBX_AUTO_FREE char *next = sbx_path_join(route->end, name);
	char text[PATH_MAX];
	ssize_t length = *is_dead_end ? -1 : readlink(next, text, sizeof(text) - 1);

	if (length < 0 || route->links.count == MAX_LINKS) {
		*is_dead_end = *is_dead_end || length >= 0 || sbx_errno_is_absence(errno);
		route->exists = route->exists && !*is_dead_end && errno == EINVAL;
		sbx_replace(&route->end, SBX_TAKE(next));
		return NULL;
	}
	text[length] = '\0';
	sbx_strings_add(&route->links, next);
	sbx_strings_add(&route->texts, text);
	return route->texts.items[route->texts.count - 1];
}

static void advance(struct sbx_route *route, const char *path, bool *is_dead_end)
{
	SBX_AUTO(sbx_strings) names = { 0 };

	if (*path == '/')
		sbx_replace(&route->end, sbx_strdup("/"));
	sbx_strings_split(&names, path, '/');
	SBX_EACH(name, &names) {
		const char *link = NULL;

		if (sbx_equal(*name, "..")) {
			sbx_strings_add(&route->detours, route->end);
			sbx_replace(&route->end, sbx_path_parent(route->end));
			*is_dead_end = false;
		} else if (!sbx_equal(*name, ".")) {
			link = step(route, *name, is_dead_end);
		}
		if (link)
			advance(route, link, is_dead_end);
	}
}

/* Most paths hold no link, and one call tells so. */
static bool is_direct(const char *path, bool *exists)
{
	struct open_how how = { O_PATH | O_CLOEXEC, .resolve = RESOLVE_NO_SYMLINKS };

	if (*path != '/' || !sbx_path_is_plain(path + 1))
		return false;

	SBX_AUTO_FD int end = (int)syscall(SYS_openat2, AT_FDCWD, path, &how, sizeof(how));

	*exists = end >= 0;
	return *exists || errno == ENOENT;
}

void sbx_route_trace(const char *path, struct sbx_route *route)
{
	*route = (struct sbx_route){ 0 };
	if (is_direct(path, &route->exists)) {
		route->end = sbx_strdup(path);
		return;
	}
	*route = (struct sbx_route){ .end = sbx_strdup("/"), .exists = true };
	advance(route, path, &(bool){ false });
}

void sbx_route_release(struct sbx_route *route)
{
	sbx_free_at(&route->end);
	sbx_strings_release(&route->links);
	sbx_strings_release(&route->texts);
	sbx_strings_release(&route->detours);
}

static bool has_any_below(const struct sbx_strings *paths, const char *folder)
{
	SBX_EACH(path, paths)
		if (sbx_path_within(*path, folder) && !sbx_equal(*path, folder))
			return true;
	return false;
}

bool sbx_path_leads_through(const char *path, const char *folder)
{
	SBX_AUTO(sbx_route) route = { 0 };

	sbx_route_trace(path, &route);
	/* A route that was given up on could lead anywhere. */
	return route.links.count == MAX_LINKS || has_any_below(&route.links, folder) ||
	       has_any_below(&route.detours, folder) ||
	       has_any_below(&(struct sbx_strings){ &route.end, 1 }, folder);
}

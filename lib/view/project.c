/* Folders that must not be a project. */
#include "base/path.h"
#include "base/places.h"
#include "view/scene.h"

/* Nothing in these is a project, but for the exceptions. */
static const char *const system_folders[] = {
	"/bin", "/boot", "/dev", "/etc",  "/lib", "/lib32", "/lib64",
	"/nix", "/proc", "/run", "/sbin", "/sys", "/usr",
};
static const char *const exceptions[] = {
	"/run/media", "/dev/shm", "/usr/src", "/usr/local/src", "/usr/share/nginx",
};

static bool is_system(const char *project)
{
	for (size_t i = 0; i < SBX_COUNT(exceptions); i++)
		if (sbx_path_within(project, exceptions[i]) && !sbx_equal(project, exceptions[i]))
			return false;
	for (size_t i = 0; i < SBX_COUNT(system_folders); i++)
		if (sbx_path_within(project, system_folders[i]))
			return true;
	return false;
}

static bool overlaps(const char *project, enum sbx_place place)
{
	SBX_AUTO_FREE char *path = sbx_place(place, "");
	SBX_AUTO(sbx_route) route = { 0 };

	sbx_route_trace(path, &route);
	SBX_EACH(link, &route.links)
		if (sbx_path_within(*link, project))
			return true;
	return sbx_path_within(route.end, project) || sbx_path_within(project, route.end);
}

static const char *objection(const struct sbx_catalog *catalog, const char *project)
{
	if (sbx_equal(project, catalog->home))
		return "is your home folder";
	if (sbx_path_within(catalog->home, project))
		return "holds your home folder";
	if (overlaps(project, SBX_PLACE_CONFIG))
		return "overlaps the configuration of sandbox";
	if (overlaps(project, SBX_PLACE_STATE))
		return "overlaps the state of sandbox";
	if (sbx_path_holder(&catalog->secrets, project))
		return "holds credentials";
	if (is_system(project) || sbx_catalog_is_shared(catalog, project))
		return "is a system folder";
	return NULL;
}

int sbx_project_check(const char *project, struct sbx_error *err)
{
	const struct sbx_catalog *catalog = sbx_catalog(err);
	const char *reason = catalog ? objection(catalog, project) : NULL;

	if (!reason)
		return catalog ? 0 : -1;
	sbx_fail(err, "bad_project", "%s %s, so it cannot be a project", project, reason);
	return sbx_hint(err, "change to the folder of one project, and run the command there");
}

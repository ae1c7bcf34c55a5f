#include "base/places.h"

#include "base/path.h"

#include <limits.h>

#define LIBEXEC "libexec/sandbox"

/* The XDG specification has a relative value ignored. */
static const char *absolute_variable(const char *name)
{
	const char *value = getenv(name);

	return value && *value == '/' ? value : NULL;
}

static const char *home(void)
{
	static _Thread_local char resolved[PATH_MAX];
	const char *value = absolute_variable("HOME");

	if (!*resolved && (!value || !realpath(value, resolved)))
		snprintf(resolved, sizeof(resolved), "%s", value ? value : "/nonexistent");
	return resolved;
}

static char *xdg_folder(const char *variable, const char *usual)
{
	const char *chosen = absolute_variable(variable);

	if (chosen)
		return sbx_path_join(chosen, "sandbox");
	return sbx_format("%s/%s/sandbox", home(), usual);
}

static char *installed(const char *below)
{
	static char prefix[PATH_MAX];

	if (!*prefix) {
		if (readlink("/proc/self/exe", prefix, sizeof(prefix) - 1) < 0)
			sbx_bug("/proc is not mounted");
		/* Every program is two folders down, bar the dispatcher in bin. */
		int levels = strstr(prefix, "/" LIBEXEC "/") ? 3 : 2;

		for (char *slash; levels-- && (slash = strrchr(prefix, '/'));)
			slash[slash == prefix] = '\0';
	}
	return sbx_path_join(prefix, below);
}

static char *folder_of(enum sbx_place place)
{
	switch (place) {
	case SBX_PLACE_HOME:
		return sbx_strdup(home());
	case SBX_PLACE_CONFIG:
		return xdg_folder("XDG_CONFIG_HOME", ".config");
	case SBX_PLACE_STATE:
		return xdg_folder("XDG_STATE_HOME", ".local/state");
	case SBX_PLACE_ADMIN:
		return sbx_strdup("/etc/sandbox");
	case SBX_PLACE_PREFIX:
		return installed("");
	case SBX_PLACE_LIBEXEC:
		return installed(LIBEXEC);
	case SBX_PLACE_PACKS:
		return installed("share/sandbox/packs");
	}
	sbx_bug("unknown place");
}

char *sbx_place(enum sbx_place place, const char *name)
{
	SBX_AUTO_FREE char *folder = folder_of(place);

	return sbx_path_join(folder, name);
}

char *sbx_place_shorten(const char *path)
{
	const char *folder = home();
	const char *rest = sbx_equal(folder, "/") ? NULL : sbx_path_within(path, folder);

	return rest ? sbx_path_join("~", rest) : sbx_format("%s", path);
}

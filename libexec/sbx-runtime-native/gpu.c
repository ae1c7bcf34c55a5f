/* The GPUs of NVIDIA, AMD, Intel and WSL2, and what their libraries read to find them. */
#include "tree.h"

#include <glob.h>

/* Of /dev/dri only the nodes that compute and render: the others drive the user's screen. */
#define DEVICES "/dev/{nvidia[0-9]*,nvidiactl,nvidia-uvm*,nvidia-caps/*,dri/renderD*,kfd,dxg}"
#define DESCRIPTIONS                                                                                   \
	"{/sys/{bus/pci,class/{drm,kfd},dev/char,devices/{pci*,virtual/kfd},module/{amdgpu,nvidia*}}," \
	"/etc/{OpenCL,glvnd,vulkan}}"

static int add_device(struct tree *tree, char *path, const struct stat *status,
                      struct sbx_error *err)
{
	SBX_AUTO_FD int device = source_open_device(tree, path, status->st_rdev);
	struct sbx_mount mount = { .kind = SBX_MOUNT_WRITABLE, .target = path };

	return device < 0 ? sbx_fail_errno(err, "mount %s", path)
	                  : tree_attach(tree, &mount, device, err);
}

/* Returns how many of the paths that match were of the type wanted, or -1. */
static int add_matches(struct tree *tree, const char *pattern, mode_t type, struct sbx_error *err)
{
	__attribute__((cleanup(globfree))) glob_t found = { 0 };
	int count = 0;

	glob(pattern, GLOB_BRACE, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		char *path = found.gl_pathv[i];
		struct sbx_mount folder = { .kind = SBX_MOUNT_READ_ONLY,
			                    .target = path,
			                    .source = path };
		struct stat status;

		if (lstat(path, &status) < 0 || (status.st_mode & S_IFMT) != type)
			continue;
		if (type == S_IFCHR ? add_device(tree, path, &status, err) < 0
		                    : tree_add(tree, &folder, err) < 0)
			return -1;
		count++;
	}
	return count;
}

int gpu_add(struct tree *tree, struct sbx_strings *warnings, struct sbx_error *err)
{
	int devices = add_matches(tree, DEVICES, S_IFCHR, err);

	if (devices == 0)
		sbx_strings_add(warnings,
		                "a GPU was asked for, but /dev has none; is its driver loaded?");
	return devices > 0 ? add_matches(tree, DESCRIPTIONS, S_IFDIR, err) : devices;
}

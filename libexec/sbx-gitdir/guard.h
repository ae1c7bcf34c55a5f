/* Protects what git on the host would run or take settings from, where that lies in the project. */
#pragma once

#include "config.h"
#include "runtime/mount.h"
#include "stamp.h"

struct guards {
	const char *project;
	const char *common;          /* a git directory that is covered already, or NULL */
	struct sbx_mounts *mounts;   /* gets covers for what exists; a layer's path is relative */
	struct landmarks *guarded;   /* gets all of it, present or not */
	struct sbx_strings *watched; /* gets the paths whose change would change the result */
};

/* Both take an absolute path, and follow its links. */
void guard_file(const struct guards *guards, const char *path);
void guard_hooks(const struct guards *guards, const char *folder);

/* Guards the hook folders and the monitor that `config` names for the working tree `top`. */
void guard_programs(const struct guards *guards, const struct config *config, const char *top);

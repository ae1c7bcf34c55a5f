#include "stamp.h"

#include "base/clock.h"
#include "base/digest.h"
#include "base/file.h"
#include "base/path.h"

/* Two changes this close may get the same time: a kernel tick, or on some disks two seconds. */
#define TICK_MS 10
#define COARSE_TICK_MS 2000

SBX_SHAPE(stamp, SBX_BYTES_LIST(stamp, paths), SBX_TEXT(stamp, digest));
SBX_SHAPE(landmark, SBX_BYTES(landmark, path, .required = true), SBX_BYTES(landmark, identity));

int stamp_add_tree(struct stamp *stamp, int at, const char *path, bool files_too,
                   struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) names = { 0 };

	sbx_strings_add(&stamp->paths, path);
	if (sbx_folder_list(at, path, &names, err) < 0)
		return err->number == ENOTDIR ? 0 : -1;
	SBX_EACH(name, &names) {
		SBX_AUTO_FREE char *child = sbx_path_join(path, *name);
		struct stat status;

		if (fstatat(at, child, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
		    (files_too || S_ISDIR(status.st_mode)) &&
		    stamp_add_tree(stamp, at, child, files_too, err) < 0)
			return -1;
	}
	return 0;
}

static bool is_recent(const struct timespec *changed, int64_t since_ms)
{
	return sbx_timespec_ms(*changed) + (changed->tv_nsec ? TICK_MS : COARSE_TICK_MS) >=
	       since_ms;
}

static char *digest(const struct stamp *stamp, int at, const char *context, int64_t read_at_ms)
{
	SBX_AUTO(sbx_buffer) facts = { 0 };

	sbx_buffer_add_text(&facts, context);
	SBX_EACH(path, &stamp->paths) {
		struct stat status;

		if (fstatat(at, *path, &status, 0) < 0) {
			sbx_buffer_add_text(&facts, "-");
			continue;
		}
		if (read_at_ms && is_recent(&status.st_ctim, read_at_ms))
			return NULL;

		const int64_t numbers[] = {
			(int64_t)status.st_ino, status.st_size,        status.st_mtim.tv_sec,
			status.st_mtim.tv_nsec, status.st_ctim.tv_sec, status.st_ctim.tv_nsec,
		};

		sbx_buffer_add(&facts, numbers, sizeof(numbers));
	}
	return sbx_digest_hex(facts.data, facts.length);
}

void stamp_seal(struct stamp *stamp, int at, const char *context, int64_t read_at_ms)
{
	sbx_strings_sort_unique(&stamp->paths);
	sbx_replace(&stamp->digest, digest(stamp, at, context, read_at_ms));
}

int stamp_backdate(int at, const char *path)
{
	return utimensat(at, path,
	                 (struct timespec[]){ { .tv_nsec = UTIME_OMIT }, { .tv_sec = 1 } }, 0);
}

bool stamp_holds(const struct stamp *stamp, int at, const char *context)
{
	SBX_AUTO_FREE char *now = stamp->digest ? digest(stamp, at, context, 0) : NULL;

	return now && sbx_equal(now, stamp->digest);
}

void landmarks_add(struct landmarks *landmarks, const char *project, const char *path)
{
	*SBX_PUSH(landmarks) = (struct landmark){
		.path = sbx_strdup(sbx_path_within(path, project)),
		.identity = sbx_file_identity(AT_FDCWD, path),
	};
}

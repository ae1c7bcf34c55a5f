#include "secret/masked.h"

#include "base/file.h"
#include "base/path.h"

#define ALL_MAX_BYTES (8 * SBX_MIB)
#define MAX_FILES 4096
#define MAX_DEPTH 8

struct reading {
	int project;
	sbx_masked_reader *learn;
	void *context;
	struct sbx_strings *skipped;
	size_t files, bytes;
};

/* What is not text, such as a key store, has no words to look for. */
static bool read_file(struct reading *reading, int file, size_t size_bytes, const char *path)
{
	SBX_AUTO(sbx_buffer) text = { 0 };
	size_t room_bytes = ALL_MAX_BYTES - reading->bytes;
	char start[4 * SBX_KIB];
	ssize_t length = pread(file, start, sizeof(start), 0);
	struct sbx_error ignored;

	if (length <= 0 || memchr(start, '\0', length))
		return length >= 0;
	if (size_bytes > room_bytes || sbx_buffer_read_all(&text, file, room_bytes, &ignored) < 0)
		return false;
	reading->bytes += text.length;
	return !text.length || memchr(text.data, '\0', text.length) ||
	       reading->learn(reading->context, path, &text);
}

/* A link could lead to any of the user's files, and refusals would then confirm guesses at it. */
static void read_entry(struct reading *reading, const char *path, int depth)
{
	SBX_AUTO_FD int entry = sbx_open_beneath(reading->project, path, O_RDONLY, 0);
	SBX_AUTO(sbx_strings) names = { 0 };
	bool fits = ++reading->files <= MAX_FILES && depth <= MAX_DEPTH;
	struct sbx_error ignored;
	struct stat status;

	if (entry < 0 || fstat(entry, &status) < 0 || sbx_equal(strrchr(path, '.'), ".pub") ||
	    sbx_equal(sbx_path_name(path), "known_hosts"))
		return;
	if (fits && S_ISREG(status.st_mode))
		fits = read_file(reading, entry, status.st_size, path);
	else if (fits && S_ISDIR(status.st_mode))
		fits = sbx_folder_list(entry, ".", &names, &ignored) == 0;
	if (!fits)
		sbx_strings_add(reading->skipped, path);
	SBX_EACH(name, &names) {
		SBX_AUTO_FREE char *below = sbx_path_join(path, *name);

		read_entry(reading, below, depth + 1);
	}
}

struct weighed {
	const char *path;
	off_t size_bytes;
};

static int by_size(const void *a, const void *b)
{
	const struct weighed *first = a, *second = b;

	return (first->size_bytes > second->size_bytes) - (first->size_bytes < second->size_bytes)
	               ?: strcmp(first->path, second->path);
}

/* Small files come first and folders last, so that a hidden data set takes no key's room. */
void sbx_masked_read(const char *project, const struct sbx_strings *masked,
                     sbx_masked_reader *learn, void *context, struct sbx_strings *skipped)
{
	SBX_AUTO_FD int folder = open(project, O_PATH | O_DIRECTORY | O_CLOEXEC);
	struct reading reading = { folder, learn, context, skipped };
	struct {
		SBX_LIST(struct weighed);
	} all = { 0 };

	SBX_EACH(path, masked) {
		struct stat status;
		bool is_file = fstatat(folder, *path, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
		               S_ISREG(status.st_mode);

		*SBX_PUSH(&all) = (struct weighed){ *path, is_file ? status.st_size : INT64_MAX };
	}
	SBX_SORT(&all, by_size);
	SBX_EACH(entry, &all)
		read_entry(&reading, entry->path, 0);
	free(all.items);
}
